export type StreamItem = { readonly event: string; readonly data: string } | { readonly comment: string };

const LINE_END = /\r\n|\r|\n/;

/**
 * Parses `text/event-stream` as in section 9.2.6 of the HTML standard, from chunks that may end at any byte. It departs
 * from the standard in two ways: it returns comments, and it ignores `id` and `retry`, which `serveEvents` never sends.
 */
export class EventStreamParser {
  /** The decoder drops a leading byte order mark, as the standard requires. */
  readonly #decoder = new TextDecoder();
  #unfinishedLine = '';
  #endedWithCr = false;
  #event = '';
  #data: string[] = [];

  push(chunk: Uint8Array): StreamItem[] {
    const text = this.#decoder.decode(chunk, { stream: true });
    if (text === '') return [];
    // Only the new text is searched, so a long line costs no more when it comes in many chunks.
    const lines = text.slice(this.#endedWithCr && text.startsWith('\n') ? 1 : 0).split(LINE_END);
    this.#endedWithCr = text.endsWith('\r');
    lines[0] = this.#unfinishedLine + lines[0]!;
    this.#unfinishedLine = lines.pop()!;
    return lines.flatMap((line) => this.#readLine(line) ?? []);
  }

  #readLine(line: string): StreamItem | undefined {
    if (line === '') return this.#dispatch();
    const colon = line.indexOf(':');
    const field = colon < 0 ? line : line.slice(0, colon);
    const value = line.slice(field.length + (line[field.length + 1] === ' ' ? 2 : 1));
    if (field === '') return { comment: value };
    if (field === 'event') this.#event = value;
    if (field === 'data') this.#data.push(value);
    return undefined;
  }

  #dispatch(): StreamItem | undefined {
    const [event, data] = [this.#event || 'message', this.#data];
    [this.#event, this.#data] = ['', []];
    return data.length > 0 ? { event, data: data.join('\n') } : undefined;
  }
}
