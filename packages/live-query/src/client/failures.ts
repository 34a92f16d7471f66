import type { ClientError } from './client-error.js';

const TEMPORARY_CLIENT_ERRORS = new Set([408, 425, 429]);
const INTERRUPTIONS = new Set(['DISCONNECTED', 'TIMED_OUT', 'BROWSER_OFFLINE']);

/** Decides whether to try again (`offline`) or not. `hasBeenLive` says whether this URL has ever given a result. */
export function statusAfter({ httpStatus }: ClientError, hasBeenLive: boolean): 'offline' | 'failed' | 'closed' {
  if (httpStatus === undefined || httpStatus >= 500 || TEMPORARY_CLIENT_ERRORS.has(httpStatus)) return 'offline';
  // The HTML standard makes 204 the way to tell a client to stop reconnecting.
  if (httpStatus === 204) return 'closed';
  // At first these suggest a wrong URL. Later they come from a proxy without a backend, or from a captive portal.
  if (httpStatus === 404 || httpStatus < 400) return hasBeenLive ? 'offline' : 'failed';
  return 'failed';
}

/** Whether the network is to blame. Any other error may well recur after the next `ready`, and so keeps backing off. */
export function isInterruption({ code }: ClientError): boolean {
  return INTERRUPTIONS.has(code);
}
