/** In BSON, a command's `lsid: { id: UUID }` up to the bytes of that UUID. */
const LSID = Buffer.from('\x03lsid\0\x1e\0\0\0\x05id\0\x10\0\0\0\x04', 'latin1');
const UUID_BYTES = 16;

/** Which process has used which session. The server gives an idle cursor's session, but not its application. */
export class Sessions {
  readonly #owners = new Map<string, string>();

  /** `id` is the session's UUID in hex. */
  ownerOf(id: string): string | undefined {
    return this.#owners.get(id);
  }

  /** Returns a function that takes all that `owner` sends on one connection. */
  listenTo(owner: string): (chunk: Buffer) => void {
    let tail = Buffer.alloc(0);
    return (chunk) => {
      const bytes = Buffer.concat([tail, chunk]);
      for (let at = bytes.indexOf(LSID); at >= 0; at = bytes.indexOf(LSID, at + 1)) {
        const id = bytes.subarray(at + LSID.length, at + LSID.length + UUID_BYTES);
        if (id.length === UUID_BYTES) this.#owners.set(id.toString('hex'), owner);
      }
      tail = bytes.subarray(-(LSID.length + UUID_BYTES));
    };
  }
}
