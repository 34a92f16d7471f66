// KEYS[1] is a hash of the records. KEYS[2] is a sorted set of their keys, in which a prefix is a range. A script that
// fails halfway is not undone, so the set gains a key first and loses it last.
import { createHash } from 'node:crypto';

export interface Script {
  readonly text: string;
  readonly digest: string;
}

function script(text: string): Script {
  return { text, digest: createHash('sha1').update(text).digest('hex') };
}

/**
 * ARGV[1] is the key, and ARGV[2] is what its entry must begin with, or empty if it must have none. A replica's answer
 * would be no proof of a conflict, so a write that changes nothing makes it throw: no UTF-8 key has the byte 255.
 */
const COMPARE = `
local entry = redis.call('HGET', KEYS[1], ARGV[1])
local matches = not entry
if ARGV[2] ~= '' then matches = entry and string.sub(entry, 1, #ARGV[2]) == ARGV[2] end
if not matches then
  redis.call('HDEL', KEYS[1], '\\255')
  return 0
end`;

/** A script, because a client with `scaleReads` would send a plain read to a replica. */
export const GET = script(`return redis.call('HGET', KEYS[1], ARGV[1])`);

export const PUT = script(`${COMPARE}
redis.call('ZADD', KEYS[2], 0, ARGV[1])
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
return 1`);

export const DELETE = script(`${COMPARE}
redis.call('HDEL', KEYS[1], ARGV[1])
redis.call('ZREM', KEYS[2], ARGV[1])
return 1`);

/** Up to ARGV[3] pairs of key and entry, from the bound ARGV[2] to the end of the prefix ARGV[1]. */
export const LIST = script(`
local page = {}
for index, key in ipairs(redis.call('ZRANGEBYLEX', KEYS[2], ARGV[2], '(' .. ARGV[1] .. '\\255', 'LIMIT', 0, ARGV[3])) do
  page[index] = { key, redis.call('HGET', KEYS[1], key) or '' }
end
return page`);
