import { blockingModel, type BlockingModel } from '@tailrace/blocking';
import { catchUp } from '@tailrace/catch-up';
import { competing } from '@tailrace/competing';
import type { CheckpointStore, Feed, ModelOptions, TransactionalStore, TransactionOf } from '@tailrace/core';
import { invalidOption, Supervisor } from '@tailrace/core/internal';
import { durable } from '@tailrace/durable';
import { liveQueries, type LiveQueriesWithTotal } from '@tailrace/live-query';
import { mongoFeed } from '@tailrace/mongodb';
import { mongoStore, type MongoTransaction } from '@tailrace/store-mongodb';
import { pino } from 'pino';
import { connect } from './connect.js';
import { logNotice } from './log-notices.js';
import { checkOptions, type TailraceOptions } from './options.js';

/** `Tx` is what its store gives a transactional handler. */
export interface Tailrace<Tx = unknown> extends BlockingModel<Tx>, LiveQueriesWithTotal {
  /** Another model on the same stack, such as `reactiveModel`. It shares the ids, the status and `close`. */
  use<M>(model: (feed: Feed<Tx>, options: ModelOptions) => M): M;
}

/** Connects, and wires the source, the store and the async-handler model. */
export function createTailrace<Store extends CheckpointStore = TransactionalStore<MongoTransaction>>(
  options?: TailraceOptions<Store>,
): Promise<Tailrace<TransactionOf<Store>>>;
export async function createTailrace(options: TailraceOptions = {}): Promise<Tailrace> {
  checkOptions(options);
  const { streams, records, close } = await connect(options);
  const { store = mongoStore(records), checkpoint, lease, logger = pino({ name: 'tailrace' }) } = options;
  const { watchdog, memory, stopTimeout, autoStart, onFatal, onNotice } = options;

  const source = mongoFeed(streams, { watchdog, memory });
  const feed = competing(durable(catchUp(source), { store, checkpoint }), { store, lease });
  const supervisor = new Supervisor(feed, { stopTimeout, autoStart, onFatal, onNotice }, close);
  if (logger) supervisor.listen((notice) => logNotice(logger, notice));

  return {
    ...blockingModel(feed, { supervisor }),
    liveQuery: liveQueries(feed, { supervisor }).liveQuery,
    use(model) {
      if (typeof model !== 'function') throw invalidOption("use()'s argument", 'a model such as reactiveModel', model);
      return model(feed, { supervisor });
    },
  };
}
