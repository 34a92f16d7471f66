export interface QueryResult {
  readonly rows: unknown[];
  readonly rowCount: number | null;
}

/** A `pg` `Pool` or `Client`, by its shape, so that one from another copy of `pg` fits. */
export interface PostgresLike {
  query(text: string, values?: string[]): Promise<QueryResult>;
}

export type Query = PostgresLike['query'];

/** A single client is given one query at a time: `pg` has deprecated its own queue. */
export function queryOn(database: PostgresLike): Query {
  if (!('connectionParameters' in database)) return (text, values) => database.query(text, values);
  let last: Promise<unknown> = Promise.resolve();
  return (text, values) => {
    const result = last.then(() => database.query(text, values));
    last = result.catch(() => {});
    return result;
  };
}
