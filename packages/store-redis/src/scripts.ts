// KEYS[1] is a hash of the records. KEYS[2] is a sorted set of their keys, in which a prefix is a range. Redis does not
// undo a script that fails halfway, so a key is added to the set first and removed from it last.
import { createHash } from 'node:crypto';

export interface Script {
  readonly text: string;
  readonly digest: string;
}

function script(text: string): Script {
  return { text, digest: createHash('sha1').update(text).digest('hex') };
}

/**
 * `header` is what the key's entry must begin with, or empty if it must not exist. A replica may be stale, so its answer
 * does not prove a conflict. The HDEL makes a replica throw instead, and it deletes nothing on a primary, because no
 * UTF-8 key contains the byte 255.
 */
const MATCHES = `
local function matches(key, header)
  local entry = redis.call('HGET', KEYS[1], key)
  local matched = not entry
  if header ~= '' then matched = entry and string.sub(entry, 1, #header) == header end
  if not matched then redis.call('HDEL', KEYS[1], '\\255') end
  return matched
end`;

/** A script, because a client with `scaleReads` would send a plain read to a replica. */
export const GET = script(`return redis.call('HGET', KEYS[1], ARGV[1])`);

/** Takes a key, a header and a new entry for each write. Returns a list with 1 for each write, or 0 for a conflict. */
export const PUT = script(`${MATCHES}
local answers = {}
for at = 1, #ARGV, 3 do
  local matched = matches(ARGV[at], ARGV[at + 1])
  if matched then
    redis.call('ZADD', KEYS[2], 0, ARGV[at])
    redis.call('HSET', KEYS[1], ARGV[at], ARGV[at + 2])
  end
  answers[#answers + 1] = matched and 1 or 0
end
return answers`);

/** Takes a key and a header. Returns 0 on a conflict. */
export const DELETE = script(`${MATCHES}
if not matches(ARGV[1], ARGV[2]) then return 0 end
redis.call('HDEL', KEYS[1], ARGV[1])
redis.call('ZREM', KEYS[2], ARGV[1])
return 1`);

/**
 * Redis can evict the set and keep the hash. So a set that is smaller than the hash is built again. If the user lacks
 * the permission to count them, the script goes on with the set as it is.
 */
const REPAIR = `
local indexed, stored = redis.pcall('ZCARD', KEYS[2]), redis.pcall('HLEN', KEYS[1])
if type(indexed) == 'number' and type(stored) == 'number' and indexed < stored then
  for _, key in ipairs(redis.call('HKEYS', KEYS[1])) do redis.call('ZADD', KEYS[2], 0, key) end
end`;

/** Redis does nothing else while a script runs, and a value may be 256 KiB. */
const PAGE_SIZE = 128;

/**
 * Reads a page of keys, from the bound ARGV[2] to the end of the prefix ARGV[1]. For each key that ends in ARGV[3], the
 * script returns the key and `part` of its entry. It also returns the page's last key if more may follow. It removes
 * from the set each key whose record is lost, if the user may write.
 */
function listing(part: string): Script {
  return script(`${REPAIR}
local keys = redis.call('ZRANGEBYLEX', KEYS[2], ARGV[2], '(' .. ARGV[1] .. '\\255', 'LIMIT', 0, ${PAGE_SIZE})
local page = {}
for _, key in ipairs(keys) do
  if ARGV[3] == '' or string.sub(key, -#ARGV[3]) == ARGV[3] then
    local entry = redis.call('HGET', KEYS[1], key)
    if entry then page[#page + 1] = { key, ${part} } else redis.pcall('ZREM', KEYS[2], key) end
  end
end
return { page, keys[${PAGE_SIZE}] }`);
}

export type Page = [entries: [key: string, entry: string][], last?: string];

export const LIST = listing('entry');

/** Each entry is cut after its revision. */
export const LIST_KEYS = listing(`string.sub(entry, 1, string.find(entry, '\\n', 1, true) or 0)`);
