export { checkFilter } from './check/check-filter.js';
export { compileFilter, type CompiledFilter } from './compile-filter.js';
export { compileMatcher } from './matcher/compile-matcher.js';
