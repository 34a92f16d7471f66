// Since 7.6 the driver loads `node:os` with `import()`, which Jest refuses in CommonJS. The client then describes itself to
// the server with an empty document, and never connects. The driver's option `runtimeAdapters` avoids that, but older drivers
// refuse it, and a borrowed client has been made already.
//
// So this file relies on these internals: `options.runtime` is the promise of that import, and `appendMetadata` makes the
// description again from it. The root's test/install-jest.services.test.ts fails if a driver changes them.

import * as nodeOs from 'node:os';

interface Client {
  readonly options?: { runtime?: unknown };
  appendMetadata?(driverInfo: { name: string }): void;
}

/** Call it before the client connects. It touches only a client whose import has failed. */
export async function supplyOsModule(client: object): Promise<void> {
  const { options = {} } = client as Client;
  try {
    await options.runtime;
  } catch {
    options.runtime = Promise.resolve({ os: nodeOs });
    (client as Client).appendMetadata?.({ name: 'tailrace' });
  }
}
