import { isDate, isUint8Array } from 'node:util/types';
import { hasFields } from './copy.js';

/** JSON in which every array begins with a tag. */
export type Tagged = null | boolean | string | number | [tag: string, ...content: unknown[]];

/** Turns stored values into JSON and back, without loss. */
export class Tagger {
  /**
   * Only the driver can make an instance of its classes. So instances are kept in this list, and the JSON holds their
   * indexes.
   */
  readonly #instances: unknown[] = [];
  readonly #numbers = new Map<unknown, number>();

  tag(value: unknown): Tagged {
    if (value === null || typeof value === 'boolean' || typeof value === 'string') return value;
    if (value === undefined) return ['undefined'];
    if (Object.is(value, -0)) return ['number', '-0'];
    if (typeof value === 'number') return Number.isFinite(value) ? value : ['number', String(value)];
    if (typeof value === 'bigint') return ['bigint', String(value)];
    if (isDate(value)) return ['date', String(value.getTime())];
    if (isUint8Array(value)) return ['bytes', Buffer.from(value).toString('base64')];
    if (Array.isArray(value)) return ['array', value.map((item) => this.tag(item))];
    if (hasFields(value)) return ['fields', Object.entries(value).map(([name, field]) => [name, this.tag(field)])];
    if (!this.#numbers.has(value)) this.#numbers.set(value, this.#instances.push(value) - 1);
    return ['instance', this.#numbers.get(value)];
  }

  untag(tagged: Tagged): unknown {
    if (!Array.isArray(tagged)) return tagged;
    const [tag, content] = tagged;
    switch (tag) {
      case 'undefined':
        return undefined;
      case 'number':
        return Number(content);
      case 'bigint':
        return BigInt(content as string);
      case 'date':
        return new Date(Number(content));
      case 'bytes':
        return Buffer.from(content as string, 'base64');
      case 'array':
        return (content as Tagged[]).map((item) => this.untag(item));
      case 'fields':
        return Object.fromEntries((content as [string, Tagged][]).map(([name, field]) => [name, this.untag(field)]));
      default:
        if (tag === 'instance' && Object.hasOwn(this.#instances, content as number)) {
          return this.#instances[content as number];
        }
        throw new RangeError('Unknown value');
    }
  }
}
