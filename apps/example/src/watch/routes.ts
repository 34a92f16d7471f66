import { readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { serveEvents, type Tailrace } from '@tailrace/starter';
import type { Shop } from '../shop.js';
import type { Fleet } from './fleet.js';
import { LAST_PAGE, openAll, openOrders, openProgress, pageOf } from './queries.js';
import { refuse, type Route, type Routes } from './server.js';

interface RouteDependencies {
  readonly tailrace: Tailrace;
  readonly shop: Shop;
  readonly fleet: Fleet;
}

const PUBLIC = new URL('../../public/', import.meta.url);
/** The client is plain ES modules, so the page loads it as it is published, with no build. */
const CLIENT = new URL('.', import.meta.resolve('@tailrace/live-query/client'));
const LONGEST_NAME = 100;

export function routesOf({ tailrace, shop, fleet }: RouteDependencies): Routes {
  return new Map<string, Route>([
    ['GET /', file(PUBLIC, 'index.html', 'text/html')],
    ['GET /page.css', file(PUBLIC, 'page.css', 'text/css')],
    ['GET /page.js', file(PUBLIC, 'page.js', 'text/javascript')],
    ...readdirSync(CLIENT)
      .filter((name) => name.endsWith('.js'))
      .map((name) => [`GET /client/${name}`, file(CLIENT, name, 'text/javascript')] as const),
    ['GET /orders', paged((response, page) => serveEvents(response, openOrders(tailrace, page)))],
    ['GET /progress', paged((response, page) => serveEvents(response, openProgress(tailrace, page)))],
    ['GET /events', (response) => serveEvents(response, openAll(tailrace))],
    [
      'POST /orders',
      async (response, parameters) => {
        const customer = parameters.get('customer')?.trim() ?? '';
        if (customer.length > LONGEST_NAME)
          return refuse(response, 400, `A name has at most ${LONGEST_NAME} characters.`);
        await shop.place(customer || undefined);
        response.writeHead(204).end();
      },
    ],
    [
      'POST /kill',
      (response, parameters) => {
        if (fleet.kill(parameters.get('consumer') ?? '')) response.writeHead(204).end();
        else refuse(response, 404, 'No consumer of that name is running.');
      },
    ],
  ]);
}

function paged(serve: (response: ServerResponse, page: number) => Promise<void>): Route {
  return (response, parameters) => {
    const page = pageOf(parameters);
    return page ? serve(response, page) : refuse(response, 400, `A page is a whole number from 1 to ${LAST_PAGE}.`);
  };
}

function file(folder: URL, name: string, type: string): Route {
  return async (response) => {
    const content = await readFile(new URL(name, folder));
    response.writeHead(200, { 'Content-Type': `${type}; charset=utf-8` }).end(content);
  };
}
