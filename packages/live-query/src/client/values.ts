export type Fields = Readonly<Record<PropertyKey, unknown>>;

export function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null;
}

function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return Array.isArray(value) || prototype === null || prototype === Object.prototype;
}

/**
 * Whether two parsed values are certain to be equal. The order of fields is ignored, as it is on the server. A wrong
 * `false` costs one render, whereas a wrong `true` would show a stale row.
 */
export function isSameValue(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (!isObject(a) || !isObject(b) || Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
  const names = Reflect.ownKeys(a);
  if (names.length !== Reflect.ownKeys(b).length) return false;
  if (!names.every((name) => Object.hasOwn(b, name) && isSameValue(a[name], b[name]))) return false;
  if (isPlain(a)) return true;
  // A `parse` option can make instances, such as a Date or a Map, whose state is not in their properties.
  if (a instanceof RegExp) return b instanceof RegExp && a.source === b.source && a.flags === b.flags;
  return typeof a.toJSON === 'function' ? JSON.stringify(a) === JSON.stringify(b) : names.length > 0;
}

/** Freezes plain objects and arrays deeply, since every snapshot that has a row shares its document. */
export function deepFreeze<T>(value: T): T {
  if (isObject(value) && isPlain(value) && !Object.isFrozen(value)) {
    for (const each of Object.values(Object.freeze(value))) deepFreeze(each);
  }
  return value;
}
