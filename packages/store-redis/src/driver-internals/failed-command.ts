// ioredis attaches the failed command to its error, as the undocumented field `command`. In ioredis 5 that includes the
// arguments of a login, and so the password.

import { fieldOf, messageOf } from '@tailrace/core/internal';

/** Returns a plain error in place of that of a failed login, so that no password reaches a log. */
export function withoutPassword(error: object): object {
  const command = fieldOf(fieldOf(error, 'command'), 'name');
  return command === 'auth' || command === 'hello' ? new Error(messageOf(error)) : error;
}
