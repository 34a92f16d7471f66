// Every type is read off the model's own methods, and none is imported from Mongoose. Its majors name their types
// differently, and the copy that this package would import need not be the one that made the model.

import type { ConnectionLike } from '@tailrace/core';

/** The shape of a Mongoose model. */
export interface ModelLike {
  readonly modelName: string;
  readonly db: ConnectionLike;
  hydrate(...args: never[]): unknown;
  exists(...args: never[]): unknown;
  findOne(...args: never[]): unknown;
  startSession(...args: never[]): unknown;
}

/**
 * `Parameters` and `ReturnType` read the last overload of a method. This reads the first of up to eight: TypeScript pairs
 * two lists of signatures from their ends, and gives the first signature to all that are left over.
 */
type FirstOverload<Method> = Method extends {
  (...args: infer Args): infer Result;
  (...args: never): unknown;
  (...args: never): unknown;
  (...args: never): unknown;
  (...args: never): unknown;
  (...args: never): unknown;
  (...args: never): unknown;
  (...args: never): unknown;
}
  ? { args: Args; result: Result }
  : never;

type Found<Query> = Query extends { exec(): Promise<infer Result> } ? NonNullable<Result> : never;
type LeanCall<M extends ModelLike> =
  ReturnType<M['findOne']> extends { lean: infer Lean } ? FirstOverload<Lean> : never;

/**
 * A document as `Model.findOne().lean()` gives it. In the early releases of Mongoose 8, `lean` has one generic signature,
 * and the first overload of `findOne` is the one with `{ lean: true }`.
 */
export type LeanOf<M extends ModelLike> = Found<
  (LeanCall<M>['args'] extends [] ? LeanCall<M> : FirstOverload<M['findOne']>)['result']
>;

/** A document as `Model.findOne()` gives it. */
export type HydratedOf<M extends ModelLike> = ReturnType<M['hydrate']>;

/** A query as `Model.find()` takes it. */
export type WhereOf<M extends ModelLike> = FirstOverload<M['exists']>['args'][0];

/** A session as the model's calls take it. */
export type SessionOf<M extends ModelLike> = Awaited<ReturnType<M['startSession']>>;

export type DocumentOf<M extends ModelLike, Hydrate extends boolean> = Hydrate extends true ? HydratedOf<M> : LeanOf<M>;
