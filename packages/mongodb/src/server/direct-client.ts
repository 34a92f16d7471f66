import { markTokenFailures } from '@tailrace/core/internal';
import type { MongoClient, MongoClientOptions } from 'mongodb';

const CONNECT_MS = 2000;
/** The options that are copied, so that the direct client connects the way the user's client does. */
const INHERITED = [
  ['tls', 'tlsCAFile', 'tlsCRLFile', 'tlsCertificateKeyFile', 'ca', 'cert', 'key', 'crl', 'pfx', 'passphrase'],
  ['secureContext', 'rejectUnauthorized', 'checkServerIdentity', 'servername', 'ciphers', 'ecdhCurve'],
  ['proxyHost', 'proxyPort', 'proxyUsername', 'proxyPassword', 'lookup', 'family'],
  ['appName', 'compressors', 'serverApi'],
].flat();

/** Makes a client that connects to one host, which a read preference cannot do. The caller must close it. */
export function directClient(client: MongoClient, host: string): MongoClient {
  const { credentials } = client.options;
  const inherited = INHERITED.map((name) => [name, client.options[name as keyof typeof client.options]]);
  const options: MongoClientOptions = {
    ...Object.fromEntries(inherited.filter(([, value]) => value !== undefined)),
    ...(credentials && {
      auth: { username: credentials.username, password: credentials.password },
      authSource: credentials.source,
      authMechanism: credentials.mechanism,
      authMechanismProperties: credentials.mechanismProperties,
    }),
    directConnection: true,
    serverSelectionTimeoutMS: CONNECT_MS,
    // Closing a client does not end a handshake with a frozen member, which would keep the process alive.
    connectTimeoutMS: CONNECT_MS,
    // The caller retries a failed query itself, on whichever member is a secondary by then.
    retryReads: false,
  };
  // Use the user's copy of the driver, since the options hold its classes.
  const direct = new (client.constructor as typeof MongoClient)(`mongodb://${host}`, options);
  markTokenFailures(direct);
  return direct;
}
