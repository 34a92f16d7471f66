/** Gives a whole number from 0 up to, and not including, `limit`. */
export type Random = (limit: number) => number;

/** A counter put through MurmurHash3's last step, so that neighbouring seeds share nothing. */
export function seeded(seed: number): Random {
  let counter = seed;
  return (limit) => {
    let bits = (counter = (counter + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) % limit;
  };
}
