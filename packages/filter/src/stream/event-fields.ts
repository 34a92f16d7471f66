export const POST_IMAGE = 'fullDocument';
export const PRE_IMAGE = 'fullDocumentBeforeChange';

/** Holds a copy of what `where` reads while other stages reshape the event. It is null if the lookup found nothing. */
export const SUBJECT = 'tailraceSubject';

/** A field for the source's own use. The source sets it before a filter's stages, and reads it after them. */
export const SOURCE_NOTE = 'tailraceNote';

/** Holds a whole update whose lookup found nothing, until the source has looked its document up again. */
export const DEFERRED_EVENT = 'tailraceEvent';
export const DEFERRED_TYPE = 'tailraceDeferred';

/** The fields that positions, keys and drops are read from. No stage may remove or alter them. */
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
  DEFERRED_EVENT,
];
/** These name an event's transaction. They stay unless a stage names them. */
export const TRANSACTION_FIELDS = ['lsid', 'txnNumber'];
export const KEPT_VALUES = Object.fromEntries(
  [...KEPT_FIELDS, ...TRANSACTION_FIELDS].map((field) => [field, `$${field}`]),
);

// These events must pass every stage. If a stage hid one, the cursor would still close, with nothing to say why.
const CONTROL_TYPES = ['drop', 'rename', 'dropDatabase', 'invalidate'];
const PASSED_TYPES = [...CONTROL_TYPES, DEFERRED_TYPE];
export const CONTROL_QUERY = { operationType: { $in: PASSED_TYPES } };
export const IS_CONTROL = { $in: ['$$ROOT.operationType', PASSED_TYPES] };
