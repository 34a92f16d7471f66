import { readFile } from 'node:fs/promises';
import { mergeQueries, serveEvents, type Tailrace } from '@tailrace/starter';
import type { Shop } from '../shop.js';
import type { Fleet } from './fleet.js';
import { refuse, type Route, type Routes } from './server.js';

interface RouteDependencies {
  readonly tailrace: Tailrace;
  readonly shop: Shop;
  readonly fleet: Fleet;
}

const ROWS = 10;
const LONGEST_NAME = 100;

export function routesOf({ tailrace, shop, fleet }: RouteDependencies): Routes {
  return new Map<string, Route>([
    ['GET /', file('index.html', 'text/html')],
    ['GET /page.css', file('page.css', 'text/css')],
    ['GET /page.js', file('page.js', 'text/javascript')],
    ['GET /events', (response) => serveEvents(response, openPageQuery(tailrace))],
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

/** The queries are merged into one stream, since a browser opens only six connections to a server for all its tabs. */
async function openPageQuery(tailrace: Tailrace) {
  const opening = [
    tailrace.liveQuery({ collection: 'orders', sort: { _id: -1 }, limit: ROWS }),
    // More summaries than orders, since a cancelled order's summary stays while its partition has no owner.
    tailrace.liveQuery({ collection: 'summaries', sort: { _id: -1 }, limit: 3 * ROWS }),
    tailrace.liveQuery({ collection: 'consumers' }),
  ];
  try {
    return mergeQueries(...(await Promise.all(opening)));
  } catch (error) {
    await Promise.allSettled(opening.map(async (query) => (await query).close()));
    throw error;
  }
}

function file(name: string, type: string): Route {
  return async (response) => {
    const content = await readFile(new URL(`../../public/${name}`, import.meta.url));
    response.writeHead(200, { 'Content-Type': `${type}; charset=utf-8` }).end(content);
  };
}
