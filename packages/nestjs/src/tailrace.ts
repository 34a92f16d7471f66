// oxlint-disable typescript/no-unsafe-declaration-merging -- the class is only a token, and is never constructed
import type { MongoTransaction, Tailrace as Instance } from '@tailrace/starter';

/** What `createTailrace` gives. `Tx` is what the store gives a transactional handler. */
export interface Tailrace<Tx = MongoTransaction> extends Instance<Tx> {}

// A class, because Nest finds a constructor's argument by its type, and an interface leaves nothing at run time.
export abstract class Tailrace {}
