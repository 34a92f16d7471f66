export const HEX = '65f1c0ffee0ddba11ad0beef';

/** A value of each of a BSON library's classes. */
export const everyClass = (bson) => ({
  oid: new bson.ObjectId(HEX),
  long: bson.Long.fromString('-9007199254740993'),
  int: new bson.Int32(1),
  double: new bson.Double(1),
  decimal: bson.Decimal128.fromString('1.10'),
  stamp: new bson.Timestamp({ t: 4_000_000_000, i: 4_000_000_001 }),
  binary: new bson.Binary(Buffer.from('abc'), 0x80),
  oldBinary: new bson.Binary(Buffer.from('abc'), 2),
  uuid: new bson.UUID('00112233-4455-6677-8899-aabbccddeeff'),
  pattern: new bson.BSONRegExp('a b', 'isx'),
  symbol: new bson.BSONSymbol('s'),
  code: new bson.Code('f()'),
  scoped: new bson.Code('f()', { x: new bson.Double(2) }),
  reference: new bson.DBRef('users', new bson.ObjectId(HEX), 'auth', { note: new bson.Double(3) }),
  min: new bson.MinKey(),
  max: new bson.MaxKey(),
});
