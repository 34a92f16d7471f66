/** The client's own codes. Any other code is the one that the server has sent, such as `RESULT_TOO_LARGE`. */
export type ClientErrorCode =
  | 'DISCONNECTED'
  | 'TIMED_OUT'
  | 'BROWSER_OFFLINE'
  | 'HTTP_ERROR'
  | 'NOT_EVENT_STREAM'
  | 'INVALID_EVENT'
  | 'INVALID_OPTIONS'
  | (string & {});

export class ClientError extends Error {
  override readonly name = 'ClientError';
  readonly code: ClientErrorCode;
  /** The status of the response, if the response was not an event stream. */
  readonly httpStatus: number | undefined;

  constructor(code: ClientErrorCode, message: string, options?: { cause?: unknown; httpStatus?: number }) {
    super(`${code}: ${message}`, options);
    this.code = code;
    this.httpStatus = options?.httpStatus;
  }
}
