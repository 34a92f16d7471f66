import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

// Below the range that systems hand out by themselves, so that no outgoing connection takes a killed server's port
// before it restarts. MongoDB's usual ports are above it.
const LOWEST = 10_000;
const HIGHEST = 27_000;

/** Free a moment ago. Another process may still be first, so the caller must be ready to try again. */
export async function freePorts(count: number): Promise<number[]> {
  const ports = new Set<number>();
  while (ports.size < count) {
    const port = randomInt(LOWEST, HIGHEST);
    if (await isFree(port)) ports.add(port);
  }
  return [...ports];
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const server = createServer();
    server.on('error', (error: NodeJS.ErrnoException) =>
      error.code === 'EADDRINUSE' ? resolve(false) : reject(error),
    );
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}
