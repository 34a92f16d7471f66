export type JsonValue = string | number | boolean | null | readonly JsonValue[] | JsonDocument;

export interface JsonDocument {
  readonly [field: string]: JsonValue;
}

/** The type that a value of type `T` has in the browser, after `serveEvents` has written it as JSON. */
export type Json<T> = unknown extends T
  ? T
  : T extends JsonValue | undefined
    ? T
    : T extends bigint | RegExp | Uint8Array
      ? string
      : T extends { readonly _bsontype: infer Name extends keyof BsonAsJson }
        ? BsonAsJson[Name]
        : T extends { toJSON(): infer Written }
          ? Written
          : { readonly [Field in keyof T]: Json<T[Field]> };

/** The BSON types that `serveEvents` does not write with their `toJSON`. They are matched by name, without the driver. */
interface BsonAsJson {
  /** The driver decodes a `Long` of up to 2⁵³ as a number. */
  Long: number | string;
  Decimal128: string;
  BSONRegExp: string;
  Timestamp: { readonly t: number; readonly i: number };
  MinKey: { readonly $minKey: 1 };
  MaxKey: { readonly $maxKey: 1 };
}
