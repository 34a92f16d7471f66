import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createTailrace, serveEvents } from '@tailrace/starter';
import type { Order } from './order.js';

const tailrace = await createTailrace({ url: process.env.MONGODB_URI ?? 'mongodb://localhost/shop' });
const script = readFileSync(new URL('main.js', import.meta.url));
const html = '<!doctype html><meta charset="utf-8"><body><script type="module" src="/main.js"></script>';

const server = createServer((request, response) => {
  const [path, search] = (request.url ?? '').split('?');
  if (path === '/') return void response.writeHead(200, { 'Content-Type': 'text/html' }).end(html);
  if (path === '/main.js') return void response.writeHead(200, { 'Content-Type': 'text/javascript' }).end(script);
  if (path !== '/orders') return void response.writeHead(404).end();

  const page = new URLSearchParams(search).get('page') ?? '1';
  if (!/^[1-9]\d{0,3}$/.test(page)) return void response.writeHead(400).end('A page is a number from 1 to 9999.');
  const query = tailrace.liveQuery<Order>({
    collection: 'orders',
    sort: { placedAt: -1 },
    skip: (Number(page) - 1) * 10,
    limit: 10,
    total: true,
  });
  void serveEvents(response, query);
});
server.listen(Number(process.env.PORT ?? 3000), '127.0.0.1', () => console.log('Listening at %j', server.address()));
