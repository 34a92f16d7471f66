// With MONGODB-OIDC, whatever the application's token callback throws becomes the error of the command that needed the
// token. Nothing distinguishes that error from a handler's own, and no event reports it when a token is renewed.
//
// So this file relies on these internals: it finds the client's auth provider through `client.s.authProviders`, and
// wraps its `auth` method to mark the errors. The root's test/passing-errors.test.ts fails if a driver changes them.

const MARK = Symbol.for('tailrace.mongodb.token-failure');

interface Provider {
  auth?(...args: unknown[]): Promise<void>;
}

interface Client {
  readonly options?: { readonly credentials?: { readonly mechanism?: string; readonly mechanismProperties?: unknown } };
  readonly s?: { readonly authProviders?: { getOrCreateProvider?(name: string, properties: unknown): Provider } };
}

/**
 * Makes `classifyMongoError` treat the failures of this MongoClient's token callback as transient. The application
 * still gets the same errors. It does nothing if a later driver lacks the internals.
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
  // The driver's own errors, such as the server's refusal of the token, are classified by their code, so leave them
  // unmarked.
  const isDrivers = typeof error !== 'object' || error === null || 'errorLabels' in error;
  if (!isDrivers) Reflect.defineProperty(error, MARK, { value: true });
  throw error;
}
