const money = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });
const $ = (selector, within = document) => within.querySelector(selector);

/** The documents of each collection, by key. */
const shown = { orders: new Map(), summaries: new Map(), consumers: new Map() };
let ready = false;

const source = new EventSource('events');
on('reset', () => {
  ready = false;
  for (const documents of Object.values(shown)) documents.clear();
});
on('added', ({ collection, key, document }) => shown[collection].set(key, document));
on('changed', ({ collection, key, fields, cleared }) => {
  const document = { ...shown[collection].get(key), ...fields };
  for (const name of cleared) delete document[name];
  shown[collection].set(key, document);
});
on('removed', ({ collection, key }) => shown[collection].delete(key));
on('ready', () => {
  ready = true;
  label($('#connection'), 'connected');
  complain('');
});
on('failed', ({ code }) => complain(`The live query failed with ${code}.`));
source.onerror = () => label($('#connection'), source.readyState === EventSource.CLOSED ? 'offline' : 'reconnecting');

$('#add').onsubmit = async (event) => {
  event.preventDefault();
  const form = event.target;
  if (await post('orders', { customer: form.customer.value })) form.reset();
};

function on(type, apply) {
  source.addEventListener(type, ({ data }) => {
    apply(JSON.parse(data));
    // The last result stays on the page until `ready`, so that it does not flash empty on a reconnection.
    if (ready) render();
  });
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
  const [orders, summaries, consumers] = Object.values(shown).map((documents) => [...documents.values()]);
  orders.sort((a, b) => b._id - a._id);
  consumers.sort((a, b) => a._id.localeCompare(b._id));
  list($('#orders'), '#order', orders, (row, order) => fillOrder(row, order, summaries));
  list($('#consumers'), '#consumer', consumers, fillConsumer);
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
