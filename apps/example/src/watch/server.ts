import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '@tailrace/core/internal';

export type Route = (response: ServerResponse, parameters: URLSearchParams) => void | Promise<void>;
/** By method and path, as in `'GET /'`. */
export type Routes = ReadonlyMap<string, Route>;

const LOOPBACK = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

/** Listens on a free loopback port. Disposal waits for the requests in flight. */
export async function listen(routes: Routes): Promise<{ url: string } & AsyncDisposable> {
  const inFlight = new Set<Promise<unknown>>();
  const server = createServer((request, response) => {
    const answered = answer(routes, request, response)
      .catch((error: unknown) => {
        console.error(`A request failed: ${messageOf(error)}`);
        if (response.headersSent) response.destroy();
        else refuse(response, 500, 'That failed. The terminal says why.');
      })
      .finally(() => inFlight.delete(answered));
    inFlight.add(answered);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    async [Symbol.asyncDispose]() {
      server.close().closeAllConnections();
      await Promise.all(inFlight);
    },
  };
}

export function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { 'Content-Type': 'text/plain; charset=utf-8' }).end(reason);
}

async function answer(routes: Routes, request: IncomingMessage, response: ServerResponse): Promise<void> {
  response.setHeader('Content-Security-Policy', "default-src 'self'; img-src data:; frame-ancestors 'none'");
  response.setHeader('X-Content-Type-Options', 'nosniff');
  if (isForeign(request)) return refuse(response, 403, 'This server answers only its own page, on loopback.');
  const [path, ...search] = request.url!.split('?');
  const route = routes.get(`${request.method} ${path}`);
  if (!route) return refuse(response, 404, 'There is no such route.');
  await route(response, new URLSearchParams(search.join('?')));
}

/** Any site that is open in the browser can send a request to loopback, or point its own host name there. */
function isForeign({ headers: { host = '', origin } }: IncomingMessage): boolean {
  return !LOOPBACK.test(host) || (origin !== undefined && origin !== `http://${host}`);
}
