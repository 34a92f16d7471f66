import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

// This range lies below the ephemeral ports, so that no outgoing connection takes a killed server's port before it
// restarts. It also lies below MongoDB's usual ports.
const LOWEST = 10_000;
const HIGHEST = 27_000;

/** Finds ports that are free now. Another process may still take one, so the caller must be ready to try again. */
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
