// Compiled by the docs test, and never run.
import { reactiveModel } from '@tailrace/reactive';
import { createTailrace } from '@tailrace/starter';

type Item = { _id: number; total: number };
const tailrace = await createTailrace();
const job = { id: 'job', collection: 'items' };

await tailrace.subscribe<Item>({
  ...job,
  handler(change) {
    change.id satisfies number;
    // @ts-expect-error -- a removed change may have no document
    change.document satisfies Item;
    if (!change.removed) change.document satisfies Item;
    if (change.type === 'insert' || change.type === 'replace') change.document satisfies Item;
    if (change.type === 'update') change.update.removedFields satisfies readonly string[];
  },
});

await tailrace.subscribe<Item>({
  ...job,
  filter: { operations: ['insert'] },
  handler: (change) => change.document.total,
});

await tailrace.subscribe<Item>({
  ...job,
  images: 'none',
  // @ts-expect-error -- without images an update has no document
  handler: (change) => change.removed || change.document.total,
});

await tailrace.subscribe({ ...job, batchHandler: (changes) => changes.map((change) => change.document?.anything) });

// @ts-expect-error -- one handler, not two
await tailrace.subscribe({ ...job, handler() {}, batchHandler() {} });

const { changes$ } = await tailrace.use(reactiveModel).open<Item>({ ...job, filter: { operations: ['insert'] } });
changes$.subscribe(({ change }) => change.document.total);
