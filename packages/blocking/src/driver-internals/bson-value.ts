// BSON has no public way to copy a value of any of its classes, short of serialising it, which is slow and can change
// its type. This relies on each class keeping all its state in its own enumerable fields, and not in private ones.
// test/driver-internals.test.ts fails if a new version of BSON changes that.

/** A shallow copy of a value such as a `Binary`, a `Long` or a `Decimal128`, of the same class as the original. */
export function shallowCopyOfBsonValue<T extends object>(value: T): T {
  return Object.assign(Object.create(Object.getPrototypeOf(value)), value);
}
