import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

export interface RoutingProxy extends AsyncDisposable {
  readonly port: number;
}

export interface Route {
  readonly port: number;
  /** Gets all that the client sends. */
  readonly onData?: (chunk: Buffer) => void;
}

/**
 * Listens on the address under which clients know a member or a router. It chooses each connection's target from the
 * application's name in its handshake, so that a fault can hit one consumer's sockets and spare replication and the writer.
 */
export async function startRoutingProxy(routeOf: (handshake: Buffer) => Route): Promise<RoutingProxy> {
  const sockets = new Set<Socket>();

  function track(socket: Socket): Socket {
    sockets.add(socket);
    return socket.on('error', () => {}).on('close', () => sockets.delete(socket));
  }

  const server = createServer({ noDelay: true }, (client) => {
    track(client).once('data', (handshake: Buffer) => {
      const { port, onData } = routeOf(handshake);
      const target = track(connect({ host: '127.0.0.1', port, noDelay: true }));
      target.write(handshake);
      client.on('close', () => target.destroy()).pipe(target);
      if (onData) client.on('data', onData);
      target.on('error', () => client.destroy()).pipe(client);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    port: (server.address() as AddressInfo).port,
    async [Symbol.asyncDispose]() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
