import { createTailrace, type Tailrace, type TailraceOptions } from '@tailrace/starter';
import { closeInTime } from './connection.js';
import { openStore, type StoreRequest } from './open-store.js';

export interface Opened extends AsyncDisposable {
  readonly tailrace: Tailrace;
}

type Options = Pick<TailraceOptions, 'stopTimeout' | 'onNotice' | 'onFatal'> & { readonly create: boolean };

export async function openTailrace(request: StoreRequest, { create, ...options }: Options): Promise<Opened> {
  const isDefault = request.store.url === undefined && request.store.name === undefined;
  const connection = isDefault ? undefined : await openStore(request, { create });
  const closeStore = async () => connection && closeInTime(connection);
  try {
    const tailrace = await createTailrace({ ...options, url: request.url, store: connection?.store, logger: false });
    // The store closes last, since a stop saves the position.
    return { tailrace, [Symbol.asyncDispose]: () => tailrace.close().finally(closeStore) };
  } catch (error) {
    await closeStore();
    throw error;
  }
}
