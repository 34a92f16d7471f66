import type { Document, FindPage } from '@tailrace/core';

const TEXT_SCORE = { $meta: 'textScore' } as const;

export interface RawPage {
  readonly rows: Buffer[];
  readonly total: number | undefined;
}

/** The fields of a `find` command that the driver's `find` takes as options too. */
export function findArguments({ projection, sort, collation, textScoreAs }: FindPage) {
  const fields: Document | undefined = textScoreAs ? { ...projection, [textScoreAs]: TEXT_SCORE } : projection;
  return {
    sort: new Map(sort.map(([path, direction]) => [path, path === textScoreAs ? TEXT_SCORE : direction])),
    ...(fields && { projection: fields }),
    ...(collation && { collation }),
  };
}

export const countPipeline = ({ where }: FindPage): Document[] => [{ $match: where }, { $count: 'total' }];

/** The number of matches, if the rows show where they end. The server then need not count. */
export function totalFromRows({ skip, limit }: FindPage, rows: number): number | undefined {
  return rows < limit && (rows > 0 || skip === 0) ? skip + rows : undefined;
}
