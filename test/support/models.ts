import { reactiveModel } from '@tailrace/reactive';
import { defer } from 'rxjs';

/** `lift` turns a plain handler into one of that model. */
export const MODELS = [
  { name: 'blocking', modelOf: (tailrace) => tailrace, lift: (code) => code },
  {
    name: 'reactive',
    modelOf: (tailrace) => tailrace.use(reactiveModel),
    lift:
      (code) =>
      (...args) =>
        defer(async () => code(...args)),
  },
];
