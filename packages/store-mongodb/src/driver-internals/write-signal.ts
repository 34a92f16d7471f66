// The driver waits for ever on a command that it writes just as the socket closes, whatever `socketTimeoutMS` says.
// Only an abort signal ends that wait. The driver documents `signal` for reads and commands, but it also honours it on
// writes.

import type { ClientSession } from 'mongodb';

/** The options that make a write end when the signal is aborted. The driver's types for writes lack this field. */
export function writeSignal(signal: AbortSignal): object {
  return { signal };
}

/**
 * Wraps a `Db` or a `Collection` for a handler, which passes no signal of its own. Each call whose options name
 * `session` gets a signal from `nextSignal`, unless those options have one.
 */
export function withSignals<T extends object>(target: T, session: ClientSession, nextSignal: () => AbortSignal): T {
  const addSignal = (argument: unknown) =>
    (argument as { session?: unknown } | undefined)?.session === session
      ? { signal: nextSignal(), ...(argument as object) }
      : argument;
  return new Proxy(target, {
    get(_, property) {
      const member: unknown = Reflect.get(target, property);
      if (typeof member !== 'function' || property === 'constructor') return member;
      return (...args: unknown[]): unknown => {
        const result = member.apply(target, args.map(addSignal)) as object;
        return property === 'collection' ? withSignals(result, session, nextSignal) : result;
      };
    },
  });
}
