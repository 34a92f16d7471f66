import { TailraceError, type CheckpointStore } from '@tailrace/core';
import { abortable, AbortScope, fieldOf, messageOf } from '@tailrace/core/internal';

export const CONNECT_MS = 5000;
/** Closing talks to the server, which may be gone. */
const CLOSE_MS = 1000;
const UNTRUSTED = /SELF_SIGNED_CERT|^UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)/;

export interface StoreConnection {
  readonly store: CheckpointStore;
  readonly close: () => Promise<unknown>;
}

export async function connectInTime<T>(connecting: Promise<T>): Promise<T> {
  using patience = new AbortScope().abortAfter(CONNECT_MS, () => new Error(`no answer in ${CONNECT_MS / 1000} s`));
  return await abortable(connecting, patience.signal);
}

export async function closeInTime({ close }: StoreConnection): Promise<void> {
  using patience = new AbortScope().abortAfter(CLOSE_MS);
  await abortable(close(), patience.signal).catch(() => {});
}

export function connectError(server: string, url: string, cause: unknown, refused: boolean): TailraceError {
  const place = `--store: ${server} at ${new URL(url).host || 'its default address'}`;
  // A host with several addresses fails with a code and no message.
  const said = (messageOf(cause) || String((cause as { code?: unknown }).code)).replace(/\.$/, '');
  if (refused) {
    return new TailraceError(
      'UNAUTHORIZED',
      `${place} refused the credentials: ${said}. Check the user and the password.`,
    );
  }
  const advice = UNTRUSTED.test(String(fieldOf(cause, 'code')))
    ? 'Its TLS certificate is not trusted: set NODE_EXTRA_CA_CERTS to the PEM file of the CA that signed it.'
    : 'Check the URL, and that the server runs.';
  return new TailraceError('UNREACHABLE', `${place} cannot be used: ${said}. ${advice}`);
}
