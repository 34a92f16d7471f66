// With MONGODB-OIDC, the driver passes on whatever the application's token callback throws, as the error of the command
// that needed the token. Nothing tells that error from a handler's own, and no event reports it when a token is renewed.

const MARK = Symbol.for('tailrace.mongodb.token-failure');

interface Provider {
  auth?(...args: unknown[]): Promise<void>;
}

interface Client {
  readonly options?: { readonly credentials?: { readonly mechanism?: string; readonly mechanismProperties?: unknown } };
  readonly s?: { readonly authProviders?: { getOrCreateProvider?(name: string, properties: unknown): Provider } };
}

/**
 * Has `classifyMongoError` take the failures of this MongoClient's token callback for transient. The application still
 * gets the same errors. This uses the driver's internals, and does nothing if a later driver lacks them.
 */
export function markTokenFailures(client: object): void {
  const { options, s } = client as Client;
  const { mechanism, mechanismProperties } = options?.credentials ?? {};
  if (mechanism !== 'MONGODB-OIDC') return;
  const provider = s?.authProviders?.getOrCreateProvider?.(mechanism, mechanismProperties);
  const auth = provider?.auth?.bind(provider);
  if (!provider || !auth || MARK in provider) return;
  Object.assign(provider, { [MARK]: true, auth: (...args: unknown[]) => auth(...args).catch(markAndRethrow) });
}

export function isTokenFailure(error: object): boolean {
  return MARK in error;
}

function markAndRethrow(error: unknown): never {
  // An error of the driver, such as the server's refusal of the token, says itself what it is.
  const isDrivers = typeof error !== 'object' || error === null || 'errorLabels' in error;
  if (!isDrivers) Reflect.defineProperty(error, MARK, { value: true });
  throw error;
}
