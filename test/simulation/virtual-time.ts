const realImmediate = setImmediate;
const nextTurn = () => new Promise((resolve) => realImmediate(resolve));

/** Replaces timers, clocks and randomness with seeded ones, until it is disposed. */
export function virtualTime(seed) {
  const real = {
    setTimeout,
    clearTimeout,
    now: performance.now.bind(performance),
    date: Date.now,
    random: Math.random,
  };
  const { stackTraceLimit } = Error;
  const timers = new Map();
  let state = seed;
  const time = {
    now: 0,
    /** Added to the wall clock. */
    skew: 0,
    random: () => {
      state = (state + 0x6d2b79f5) | 0;
      const mixed = Math.imul(state ^ (state >>> 15), state | 1);
      const more = mixed ^ (mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61));
      return ((more ^ (more >>> 14)) >>> 0) / 2 ** 32;
    },
    sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),

    async advance(ms) {
      await nextTurn();
      for (const end = time.now + ms; time.now < end;) {
        const due = timers.get(++time.now);
        if (!due) continue;
        for (const timer of due) timer.fire();
        timers.delete(time.now);
        await nextTurn();
      }
    },

    [Symbol.dispose]() {
      Object.assign(globalThis, { setTimeout: real.setTimeout, clearTimeout: real.clearTimeout });
      setClocks(real);
      Error.stackTraceLimit = stackTraceLimit;
    },
  };

  Object.assign(globalThis, {
    setTimeout(callback, ms) {
      const timer = { at: time.now + Math.max(1, Math.ceil(ms)), fire: callback, unref: () => timer };
      timers.set(timer.at, (timers.get(timer.at) ?? new Set()).add(timer));
      return timer;
    },
    clearTimeout: (timer) => timers.get(timer?.at)?.delete(timer),
  });
  setClocks({ now: () => time.now, date: () => 1e12 + time.now + time.skew, random: time.random });
  // Each abort makes an error, and its stack is most of what that costs.
  Error.stackTraceLimit = 0;
  return time;
}

function setClocks({ now, date, random }) {
  performance.now = now;
  Date.now = date;
  Math.random = random;
}
