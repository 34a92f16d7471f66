export const BsonType = { double: 1, document: 3, array: 4, undefined: 6, date: 9, int32: 16, int64: 18 } as const;

/** One field of a BSON document, as views of its bytes. */
export interface Element {
  readonly type: number;
  readonly name: string;
  /** Type, name and value. */
  readonly bytes: Buffer;
  readonly value: Buffer;
}

/**
 * The top-level fields of a BSON document, with their values undecoded. It does not validate the document, which must
 * come from the server.
 */
export function elementsOf(document: Uint8Array): Element[] {
  const buffer = Buffer.from(document.buffer, document.byteOffset, document.byteLength);
  const elements: Element[] = [];
  for (let start = 4; start < buffer.length - 1;) {
    const type = buffer[start]!;
    const valueAt = startOfValue(buffer, start);
    const end = valueAt + sizeOf(type, buffer, valueAt);
    const name = buffer.toString('utf8', start + 1, valueAt - 1);
    elements.push({ type, name, bytes: buffer.subarray(start, end), value: buffer.subarray(valueAt, end) });
    start = end;
  }
  return elements;
}

/** Views of the values of a BSON array or document. It costs less than `elementsOf`, which also reads the names. */
export function valuesOf(buffer: Buffer): Buffer[] {
  const values: Buffer[] = [];
  for (let start = 4; start < buffer.length - 1;) {
    const valueAt = startOfValue(buffer, start);
    start = valueAt + sizeOf(buffer[start]!, buffer, valueAt);
    values.push(buffer.subarray(valueAt, start));
  }
  return values;
}

export function documentOf(elements: readonly Pick<Element, 'bytes'>[]): Buffer {
  const document = Buffer.concat([Buffer.alloc(4), ...elements.map(({ bytes }) => bytes), Buffer.alloc(1)]);
  document.writeInt32LE(document.length);
  return document;
}

/** A field that holds these bytes, as a document unless another type is given. */
export function embedded(name: string, value: Buffer, type: number = BsonType.document): Element {
  return {
    type,
    name,
    value,
    get bytes() {
      return Buffer.concat([Buffer.from([type]), Buffer.from(`${name}\0`), value]);
    },
  };
}

/** The bytes of a field that holds a document. */
export function subdocument(elements: readonly Element[], name: string): Buffer | undefined {
  return elements.find((element) => element.name === name && element.type === BsonType.document)?.value;
}

/** Where the element that begins at `start` ends. */
export function endOfElement(buffer: Buffer, start: number): number {
  const valueAt = startOfValue(buffer, start);
  return valueAt + sizeOf(buffer[start]!, buffer, valueAt);
}

/** Skips an element's type and name. */
function startOfValue(buffer: Buffer, start: number): number {
  let at = start + 1;
  while (buffer[at++]! > 0);
  return at;
}

function sizeOf(type: number, buffer: Buffer, at: number): number {
  switch (type) {
    case 0x06: // undefined
    case 0x0a: // null
    case 0x7f: // MaxKey
    case 0xff: // MinKey
      return 0;
    case 0x08: // boolean
      return 1;
    case 0x10: // int32
      return 4;
    case 0x01: // double
    case 0x09: // date
    case 0x11: // timestamp
    case 0x12: // int64
      return 8;
    case 0x07: // ObjectId
      return 12;
    case 0x13: // Decimal128
      return 16;
    case 0x03: // document
    case 0x04: // array
    case 0x0f: // code with scope
      return buffer.readUInt32LE(at);
    case 0x02: // string
    case 0x0d: // code
    case 0x0e: // symbol
      return 4 + buffer.readUInt32LE(at);
    case 0x05: // binary
      return 5 + buffer.readUInt32LE(at);
    case 0x0c: // DBPointer
      return 16 + buffer.readUInt32LE(at);
    case 0x0b: // regular expression: two C strings
      return buffer.indexOf(0, buffer.indexOf(0, at) + 1) + 1 - at;
    default:
      throw new RangeError(`Unknown BSON type ${type}`);
  }
}
