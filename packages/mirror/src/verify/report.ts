import { keyDocument, type Key } from '../bson/key.js';
import type { Driver } from '../pair/driver.js';

const SAMPLE_SIZE = 100;
const SAMPLE_BYTES = 1024 * 1024;

/** `missing` from the target, `extra` in it, or `different` on the two sides. */
export type DifferenceKind = 'missing' | 'extra' | 'different';

/** `unknown` means that no `id` was given, or that nothing differed and so the mirror was never waited for. */
export type MirrorState = 'running' | 'not-running' | 'unknown';

export interface Difference {
  readonly kind: DifferenceKind;
  /** The `_id`, decoded as the driver's defaults do. */
  readonly id: unknown;
  /** `{ _id }` as BSON, with nothing rounded. */
  readonly key: Uint8Array;
}

export interface Report extends Readonly<Record<DifferenceKind, number>> {
  /** No difference is left, except in changing documents that a running mirror is about to write. */
  readonly equal: boolean;
  /** How many documents of the source were compared. */
  readonly checked: number;
  /** How many documents differed while they were being written. They are not counted as missing, extra or different. */
  readonly changing: number;
  /** How many of the missing, extra and different ones are now right. */
  readonly repaired: number;
  /** The first 100 differences that were found, or fewer once their ids take 1 MB. */
  readonly sample: readonly Difference[];
  readonly mirror: MirrorState;
  /** Why a repair has left a difference. It names a unique index of the target, and the rows that violate it. */
  readonly conflict?: string;
}

/** Collects the counts and the sample for a report. */
export class ReportBuilder {
  checked = 0;
  changing = 0;
  repaired = 0;
  conflict: string | undefined;
  #sampleBytes = 0;
  readonly #found = { missing: 0, extra: 0, different: 0 };
  readonly #sample: Difference[] = [];
  readonly #driver: Driver;

  constructor(driver: Driver) {
    this.#driver = driver;
  }

  add(kind: DifferenceKind, found: Key): void {
    this.#found[kind]++;
    if (this.#sample.length >= SAMPLE_SIZE || this.#sampleBytes >= SAMPLE_BYTES) return;
    this.#sampleBytes += found.length;
    const key = keyDocument(found);
    this.#sample.push({ kind, id: this.#driver.deserialize(key, { bsonRegExp: true })._id, key });
  }

  report(mirror: MirrorState): Report {
    const { checked, changing, repaired, conflict } = this;
    const { missing, extra, different } = this.#found;
    const equal = missing + extra + different === repaired && (changing === 0 || mirror === 'running');
    const report = { equal, checked, missing, extra, different, changing, repaired, sample: this.#sample, mirror };
    return conflict && !equal ? { ...report, conflict } : report;
  }
}
