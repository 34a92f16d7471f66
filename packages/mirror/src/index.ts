export { mirror, type Mirror } from './mirror.js';
export type { CompareOptions, Host, MirrorOptions, Target, VerifyOptions } from './options.js';
export { missingIndexes, requireSource } from './preflight.js';
export type { Difference, DifferenceKind, Report } from './verify/report.js';
export { repair, verify } from './verify/standalone.js';
