export const POST_IMAGE = 'fullDocument';
export const PRE_IMAGE = 'fullDocumentBeforeChange';

/** Holds what `where` reads while other stages reshape the event, or null if the lookup found nothing. */
export const SUBJECT = 'tailraceSubject';

/** For the source's own use: it is set before a filter's stages, and read after them. */
export const SOURCE_NOTE = 'tailraceNote';

/** What positions, keys and drops are read from. No stage may remove or alter these. */
export const KEPT_FIELDS = [
  '_id',
  'operationType',
  'ns',
  'to',
  'documentKey',
  'clusterTime',
  'wallTime',
  SUBJECT,
  SOURCE_NOTE,
];

// A stage can hide one of these and the cursor still closes, with nothing to say why.
const CONTROL_TYPES = ['drop', 'rename', 'dropDatabase', 'invalidate'];
export const CONTROL_QUERY = { operationType: { $in: CONTROL_TYPES } };
export const IS_CONTROL = { $in: ['$$ROOT.operationType', CONTROL_TYPES] };
