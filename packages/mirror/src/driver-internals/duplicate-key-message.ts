// The driver's errors for the statements of a bulk write lack the server's `keyPattern`. Only the text of the message
// says which index has refused a row, and that text is not documented.

/** Whether the message of a duplicate key error is about the index with this name. */
export function namesIndex(message: string | undefined, name: string): boolean {
  return message?.includes(` index: ${name} `) ?? false;
}
