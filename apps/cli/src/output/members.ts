/**
 * The members of an object that `toExtendedJson` wrote, each value still as text. Parsing it would turn `1.0` into `1`
 * and reorder numeric keys.
 */
export function membersOf(json: string): Map<string, string> {
  const members = new Map<string, string>();
  let depth = 0;
  let start = 1;
  let colon = 0;
  for (let at = 1; at < json.length; at++) {
    const character = json[at];
    if (character === '"') {
      for (at++; at < json.length && json[at] !== '"'; at++) if (json[at] === '\\') at++;
    } else if (character === '{' || character === '[') {
      depth++;
    } else if (depth > 0) {
      if (character === '}' || character === ']') depth--;
    } else if (character === ':') {
      colon = at;
    } else if ((character === ',' || character === '}') && at > start) {
      members.set(JSON.parse(json.slice(start, colon)) as string, json.slice(colon + 1, at));
      start = at + 1;
    }
  }
  return members;
}
