import type { ChangeType, Document, Filter, Images, UpdateDescription } from '@tailrace/core';
import { checkFilter } from './check/check-filter.js';
import { parseProjection } from './projection/parse-projection.js';
import { projectUpdate } from './projection/project-update.js';
import { ambiguousTypes, classifier } from './stream/classifier.js';
import { POST_IMAGE, SUBJECT } from './stream/event-fields.js';
import { guardPipeline } from './stream/guard-pipeline.js';
import {
  deferEmptyLookup,
  dependsOnImage,
  keepSubject,
  projectionStage,
  restoreEmptyLookup,
} from './stream/image-stages.js';
import { planOf } from './stream/plan.js';
import { selectionStages } from './stream/selection.js';

export interface CompiledFilter {
  /** Stages for a change stream that is opened with the filter's collation. Empty for an empty filter. */
  readonly stages: readonly Document[];
  /** With `repeatsLookups`: the stages to run on an update once its document has been looked up again. */
  readonly lookupStages: readonly Document[];
  /**
   * Whether `lookupStages` include the user's pipeline. If so, an update whose lookup found nothing passes `stages`
   * unaltered, inside the field `DEFERRED_EVENT`.
   */
  readonly defersLookups: boolean;
  /** Whether updates need `fullDocument`. */
  readonly needsPostImage: boolean;
  /** Whether pre-images are of any use. */
  readonly needsPreImage: boolean;
  /**
   * Gives the type of change for an insert, update, replace or delete event that has passed `stages`. The event must be
   * decoded with the driver's defaults. `'ask'` means that only the server knows whether the document still matches.
   */
  classify(event: Document): ChangeType | 'drop' | 'ask';
  /** For an `'ask'` event: its top-level field with the document that the server must test against `where`. */
  readonly subjectField: string;
  /** Gives the type of change for an `'ask'` event, once the server has said whether its document matches. */
  settle(event: Document, matches: boolean): ChangeType | 'drop';
  /** An update's description without the fields that `project` leaves out. */
  projectUpdate(update: UpdateDescription): UpdateDescription;
}

/** Set `repeatsLookups` if the source looks a document up again when the server's own lookup has found nothing. */
export function compileFilter(
  filter: Filter,
  { images, repeatsLookups }: { images: Images; repeatsLookups?: boolean },
): CompiledFilter {
  checkFilter(filter, images);
  const plan = planOf(filter, images);
  const wantsAny = (...types: ChangeType[]) => types.some((type) => plan.wanted.has(type));
  const needsPostImage = images !== 'none' && wantsAny('update', 'leave');

  const projection = filter.project && parseProjection(filter.project);
  const pipeline = guardPipeline(filter.pipeline ?? []);
  const pipelineReshapes = pipeline.some((stage) => !('$match' in stage));
  const ambiguous = ambiguousTypes(plan);
  const copiesSubject = ambiguous.length > 0 && (pipelineReshapes || projection !== undefined);
  const losesNull = images === 'latest' && needsPostImage && (pipelineReshapes || projection?.keeps === true);
  const subjectField = copiesSubject ? SUBJECT : POST_IMAGE;

  const selection = selectionStages(plan);
  const shaping = (own: Document[]) => [
    ...(copiesSubject || losesNull ? [keepSubject(ambiguous, plan.reads)] : []),
    ...own,
    ...(projection ? [projectionStage(projection)] : []),
    ...(losesNull ? [restoreEmptyLookup()] : []),
  ];
  const looksUpAgain = repeatsLookups === true && images === 'latest' && needsPostImage;
  const defers = looksUpAgain && dependsOnImage(filter.pipeline ?? []);
  const filtersAgain = defers || (looksUpAgain && (plan.where !== undefined || projection !== undefined));

  return {
    stages: [...selection, ...(defers ? [deferEmptyLookup()] : []), ...shaping(pipeline)],
    lookupStages: filtersAgain ? [...selection, ...shaping(defers ? pipeline : [])] : [],
    defersLookups: defers,
    needsPostImage,
    needsPreImage: images === 'exact' && wantsAny('update', 'replace', 'delete', 'leave'),
    classify: classifier(plan, { subjectField, collation: filter.collation, trustsUpdate: !pipelineReshapes }),
    subjectField,
    settle: (event, matches) => (matches ? event.operationType : 'leave'),
    projectUpdate: projection ? (update) => projectUpdate(projection, update) : (update) => update,
  };
}
