import { connect } from './client/index.js';

const PAGE_SIZE = 10;
/** What the badge says for each status of a store. The first that applies to either store wins. */
const BADGES = {
  failed: 'offline',
  closed: 'offline',
  offline: 'reconnecting',
  connecting: 'connecting',
  live: 'connected',
};

const money = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });
const $ = (selector, within = document) => within.querySelector(selector);

let page = 1;
/** The page's orders with their total, and the merged summaries and consumers. */
let stores = [];
let shownError;

showPage(1);
$('#newer').onclick = () => showPage(page - 1);
$('#older').onclick = () => showPage(page + 1);
// A browser opens only six connections to a server for all its tabs, so a hidden tab gives its two up.
document.onvisibilitychange = () => (document.hidden ? closeStores() : showPage(page));

$('#add').onsubmit = async (event) => {
  event.preventDefault();
  const form = event.target;
  if (!(await post('orders', { customer: form.customer.value }))) return;
  form.reset();
  if (page !== 1) showPage(1);
};

function showPage(number) {
  closeStores();
  page = number;
  if (document.hidden) return;
  stores = [connect(`orders?page=${page}`), connect(`progress?page=${page}`)];
  for (const store of stores) store.subscribe(render);
  render();
}

function closeStores() {
  for (const store of stores.splice(0)) store.close();
}

async function post(path, parameters) {
  const response = await fetch(`${path}?${new URLSearchParams(parameters)}`, { method: 'POST' }).catch(() => {});
  complain(response ? await response.text() : 'The example is not running.');
  return response?.ok;
}

function complain(text) {
  $('#problem').textContent = text;
  $('#problem').hidden = !text;
}

function render() {
  if (stores.length === 0) return;
  const snapshots = stores.map((store) => store.getSnapshot());
  const [orders, progress] = snapshots;
  renderConnection(snapshots);
  renderPager(orders.total);
  // The previous page stays until this one has loaded, so that the table does not flash empty.
  if (!orders.loaded || !progress.loaded) return;
  const [summaries, consumers] = ['summaries', 'consumers'].map((name) =>
    documentsOf(progress.rows.filter(({ collection }) => collection === name)),
  );
  consumers.sort((a, b) => a._id.localeCompare(b._id));
  list($('#orders'), '#order', documentsOf(orders.rows), (row, order) => fillOrder(row, order, summaries));
  list($('#consumers'), '#consumer', consumers, fillConsumer);
}

function documentsOf(rows) {
  return rows.map((row) => row.document);
}

function renderConnection(snapshots) {
  const status = Object.keys(BADGES).find((each) => snapshots.some((snapshot) => snapshot.status === each));
  label($('#connection'), BADGES[status]);
  $('main').classList.toggle('stale', status !== 'live');
  const error = snapshots.find((snapshot) => snapshot.error)?.error;
  if (error !== shownError) complain(error?.message ?? '');
  shownError = error;
}

function renderPager(total) {
  $('#newer').disabled = page === 1;
  if (total === undefined) return;
  const pages = Math.max(1, Math.ceil(total / PAGE_SIZE));
  write($('#total'), `${total} ${total === 1 ? 'order' : 'orders'}`);
  write($('#page'), `Page ${page} of ${pages}`);
  $('#older').disabled = page >= pages;
}

function fillOrder(row, { _id, customer, status, items }, summaries) {
  const totalCents = Array.isArray(items) ? items.reduce((sum, item) => sum + item?.cents * item?.quantity, 0) : 0;
  const summary = summaries.find((one) => one._id === _id);
  write($('.id', row), `#${_id}`);
  write($('.customer', row), customer);
  label($('.status', row), status);
  write($('.total', row), money.format(totalCents / 100));
  label($('.summary', row), summary?.status === status && summary?.totalCents === totalCents ? 'current' : 'waiting');
}

function fillConsumer(card, { _id, pid, state, partitions }) {
  write($('.name', card), `Consumer ${_id}`);
  label($('.state', card), state);
  write($('.note', card), pid ? `Partitions and their lag · pid ${pid}` : 'Killed. It comes back in a few seconds.');
  $('.kill', card).disabled = !pid;
  $('.kill', card).onclick = () => post('kill', { consumer: _id });
  const owned = partitions.map(({ index, lagMs }) => ({ _id: index, lagMs })).sort((a, b) => a._id - b._id);
  list($('.partitions', card), '#partition', owned, (tile, { _id, lagMs }) => {
    write($('.index', tile), _id);
    write($('.lag', tile), lagMs < 1000 ? `${Math.round(lagMs)} ms` : `${(lagMs / 1000).toFixed(1)} s`);
  });
}

/** Keeps each item's element, so that a button does not vanish under a click and only new rows are animated. */
function list(parent, template, items, fill) {
  const ids = items.map(({ _id }) => JSON.stringify(_id));
  for (const child of Array.from(parent.children)) if (!ids.includes(child.dataset.id)) child.remove();
  for (const [at, id] of ids.entries()) {
    const known = Array.from(parent.children).find((child) => child.dataset.id === id);
    const element = known ?? $(template).content.firstElementChild.cloneNode(true);
    element.dataset.id = id;
    fill(element, items[at]);
    if (parent.children[at] !== element) parent.insertBefore(element, parent.children[at] ?? null);
  }
}

/** Text that the style sheet colours by its value. */
function label(element, text) {
  write(element, text);
  element.dataset.is = element.textContent;
}

/** All text from a document goes through this function, so it is never read as HTML. */
function write(element, value = '') {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  if (element.textContent !== text) element.textContent = text;
}
