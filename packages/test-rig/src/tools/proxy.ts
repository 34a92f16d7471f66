import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import type { Transform } from 'node:stream';
import { BandwidthLimiter } from './bandwidth-limiter.js';

/** Clients need `directConnection=true`, or they learn the server's own address and go round the proxy. */
export interface TcpProxy extends AsyncDisposable {
  readonly port: number;
  /** Destroys the present connections. */
  cut(): void;
  /** Resets each new connection until `accept`. The present ones stay: call `cut` too for a whole outage. */
  refuse(): void;
  accept(): void;
  /** The present connections stay open and pass nothing any more, as behind a firewall that has forgotten them. */
  silence(): void;
  /** Accepts each new connection and silences it, until `accept`. */
  swallow(): void;
  /** Shares this many bytes a second between all replies. `Infinity` lifts the limit. */
  limit(bytesPerSecond: number): void;
  stop(): Promise<void>;
}

export async function startProxy(targetPort: number): Promise<TcpProxy> {
  const sockets = new Set<Socket>();
  const silent = new WeakSet<Socket>();
  let mode: 'accept' | 'refuse' | 'swallow' = 'accept';

  const limiter = new BandwidthLimiter();

  function forward(from: Socket, to: Socket, through?: Transform): void {
    sockets.add(from);
    from.on('close', () => sockets.delete(from));
    from.on('error', () => silent.has(to) || to.destroy());
    (through ? from.pipe(through) : from).pipe(to);
  }

  // The proxy goes on listening while it refuses connections, so that nothing else can take the port.
  const server = createServer({ noDelay: true }, (client) => {
    if (mode === 'refuse') {
      client.on('error', () => {}).resetAndDestroy();
      return;
    }
    const target = connect({ host: '127.0.0.1', port: targetPort, noDelay: true });
    forward(client, target);
    forward(target, client, limiter.stream());
    if (mode === 'swallow') silence([client, target]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  function silence(some: Iterable<Socket>): void {
    for (const socket of some) {
      silent.add(socket);
      socket.unpipe().resume();
    }
  }

  function cut(): void {
    for (const socket of sockets) socket.destroy();
  }

  function stop(): Promise<void> {
    return new Promise((resolve) => {
      server.close(() => resolve());
      cut();
    });
  }

  return {
    port: (server.address() as AddressInfo).port,
    cut,
    silence: () => silence(sockets),
    swallow: () => void (mode = 'swallow'),
    refuse: () => void (mode = 'refuse'),
    accept: () => void (mode = 'accept'),
    limit: (bytesPerSecond) => limiter.limit(bytesPerSecond),
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
