import type { Credentials } from './deployment.js';

interface UrlOptions {
  database?: string;
  credentials?: Credentials;
  options?: Record<string, string>;
}

export function address(port: number): string {
  return `127.0.0.1:${port}`;
}

export function serverUrl(ports: number[], { database = '', credentials, options }: UrlOptions = {}): string {
  const login = credentials && `${encodeURIComponent(credentials.user)}:${encodeURIComponent(credentials.password)}@`;
  const query = new URLSearchParams(options);
  if (credentials?.authSource) query.set('authSource', credentials.authSource);
  const base = `mongodb://${login ?? ''}${ports.map(address).join(',')}/${encodeURIComponent(database)}`;
  return query.size > 0 ? `${base}?${query.toString()}` : base;
}
