import { codeOf, troubleOf } from './failure.js';

/** Awaits a read that needs more than the role `read`. Returns `undefined` if the server refuses it. */
export async function ifAllowed<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (Number.isNaN(codeOf(error)) || troubleOf(error) === 'transient') throw error;
    return undefined;
  }
}
