import type { Document, Filter, Images } from '@tailrace/core';
import { equalitiesOf, type EqualityCondition } from '../live/equalities.js';
import { compileMatcher } from '../matcher/compile-matcher.js';
import { isDecidable } from '../matcher/decidable.js';
import { parseProjection, type Projection } from '../projection/parse-projection.js';
import { projectImages } from '../projection/project-bytes.js';
import type { Paths } from '../query/paths-read.js';
import { planOf, type Plan } from '../stream/plan.js';
import { isDocument } from '../values/kind.js';
import { valueText } from '../values/value-text.js';
import { lacksImage, select, type ImageField, type ImageTest, type Selected } from './select.js';

/** A filter that this process applies, to events that the server has not filtered or has filtered too little. */
export interface LocalFilter {
  /** Equal for filters that give the same changes. */
  readonly text: string;
  /** Equal for filters that differ only in their projection, and in the values and operators of `where`. */
  readonly shape: string;
  readonly plan: Plan;
  readonly projection: Projection | undefined;
  /** At most one for each path, in the order of the paths. */
  readonly equalities: readonly EqualityCondition[];
  /** Whether it needs to ask the server only about odd documents. */
  readonly isDecidable: boolean;
  /** Whether another collation could change what it selects. */
  readonly dependsOnCollation: boolean;
  /** Set `isLossy` if the event could not be decoded exactly. */
  select(event: Document, isLossy: boolean): Selected;
  /** Selects an `'ask'` event, once the server has said which of its images match. */
  settle(event: Document, matches: Partial<Record<ImageField, boolean>>): Selected;
  /** Whether the filter uses exact images, and the event lacks one. `select` cannot be trusted then. */
  lacksImage(event: Document): boolean;
  /** The bytes of an event with its images projected. It is `undefined` if there is no projection. */
  readonly project: ((event: Buffer) => Buffer) | undefined;
}

/** Takes a checked filter. Gives `undefined` if it has a `pipeline`, which only the server can run. */
export function compileLocalFilter(filter: Filter, images: Images): LocalFilter | undefined {
  if (filter.pipeline?.length) return undefined;
  const plan = planOf(filter, images);
  const { where = {}, reads, wanted } = plan;
  const { collation, changed } = filter;
  const collated = collation !== undefined && collation.locale !== 'simple';
  const projection = filter.project && parseProjection(filter.project);
  const byPath = new Map(equalitiesOf(where, collated).map((equality) => [equality.path, equality]));
  const paths = [...byPath.keys()].sort();
  const shape = JSON.stringify([images, [...wanted].sort(), changed, plan.where && reads, paths]);

  const matches = compileMatcher(where, collation);
  const test: ImageTest = (event, field) => matches(event[field]);
  const testLossy: ImageTest = (event, field) => (mayBeAltered(event[field], reads) ? undefined : test(event, field));
  return {
    text: shape + valueText([where, collation, projection?.keeps, projection?.paths]),
    shape,
    plan,
    projection,
    equalities: paths.map((path) => byPath.get(path)!),
    isDecidable: isDecidable(where, collated),
    dependsOnCollation: !isDecidable(where, true),
    select: (event, isLossy) => select(plan, event, isLossy ? testLossy : test),
    settle: (event, answers) => select(plan, event, (_, field) => answers[field]),
    lacksImage: (event) => lacksImage(plan, event),
    project: projection && ((event) => projectImages(projection, event)),
  };
}

/** Whether a lossy decoding may have replaced invalid UTF-8 in the fields that `where` reads. */
function mayBeAltered(image: unknown, reads: Paths): boolean {
  if (!isDocument(image) || reads === 'all') return true;
  return reads.some((path) => valueText(image[path.split('.')[0]!]).includes('\ufffd'));
}
