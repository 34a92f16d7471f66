import type { ChangeType, Document } from './change.js';

/** Which changes a subscription wants, and how much of each. */
export interface Filter {
  /** The types of change. All by default. */
  readonly operations?: readonly ChangeType[] | undefined;
  /** A MongoDB query on the document. */
  readonly where?: Document | undefined;
  /** Field paths. An update passes if it touches one, its parent or its child. */
  readonly changed?: readonly string[] | undefined;
  /** Fields to keep (`1`) or to leave out (`0`), as in `find`. */
  readonly project?: Document | undefined;
  /** How `where` compares text. The collection's own by default. */
  readonly collation?: Collation | undefined;
  /** Further stages, run by the server on the raw change events. */
  readonly pipeline?: readonly Document[] | undefined;
}

export interface Collation {
  readonly locale: string;
  readonly caseLevel?: boolean;
  readonly caseFirst?: string;
  readonly strength?: number;
  readonly numericOrdering?: boolean;
  readonly alternate?: string;
  readonly maxVariable?: string;
  readonly backwards?: boolean;
  readonly normalization?: boolean;
}

/** What comes with an update: pre- and post-images, the document as it is when read, or nothing. */
export type Images = 'exact' | 'latest' | 'none';
