import { randomBytes } from 'node:crypto';

// Node's `URL` cannot parse this, because it refuses a list of hosts.
const MONGODB_URL = /^(?<origin>mongodb(?:\+srv)?:\/\/[^/?]+)(?:\/(?<path>[^?]*))?(?:\?(?<query>.*))?$/;

/**
 * The same URL with another database. A URL's database is also where its user is looked up, so that place is kept as
 * `authSource`. Pass `authSource` where the text does not imply it: a DNS record or an external mechanism decides it.
 */
export function withDatabase(url: string, database: string, authSource?: string): string {
  const { origin, path, query } = MONGODB_URL.exec(url)?.groups ?? {};
  if (!origin) throw new Error('Expected a URL that begins with mongodb:// or mongodb+srv://');

  const options = query ? query.split('&') : [];
  const source = authSource ?? (origin.includes('@') ? decodeURIComponent(path || 'admin') : undefined);
  if (source && !options.some((option) => /^authSource=/i.test(option))) {
    options.push(`authSource=${encodeURIComponent(source)}`);
  }
  return `${origin}/${encodeURIComponent(database)}${options.length > 0 ? `?${options.join('&')}` : ''}`;
}

export function uniqueName(prefix: string): string {
  return `${prefix}_${randomBytes(6).toString('hex')}`;
}
