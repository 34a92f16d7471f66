// Error text can quote users' documents, so each pattern here must run in time linear in its input.

const WORD = /\S+/g;
const USER_OR_HOST = /:\/\/[^\s:/@]*:/;
const SECRET_PARAMETER = /([?&](?:\w*password|authMechanismProperties)=)[^\s&]*/gi;

/** Hides the passwords of any connection strings in the text. */
export function redact(text: string): string {
  return (text.includes('@') ? text.replace(WORD, hidePassword) : text).replace(SECRET_PARAMETER, '$1***');
}

/** Hides everything up to the last "@", because people paste passwords with "@", "/" and ":" unescaped. */
function hidePassword(word: string): string {
  const end = word.lastIndexOf('@');
  return end < 0 ? word : hideRest(word.slice(0, end)) + word.slice(end);
}

function hideRest(word: string): string {
  const found = USER_OR_HOST.exec(word);
  return found ? `${word.slice(0, found.index + found[0].length)}***` : word;
}

/**
 * Truncates a long text. The cut may separate a password from the "@" that identifies it, so a password in the last
 * word is hidden too.
 */
export function shorten(text: string, longest: number): string {
  if (text.length <= longest) return text;
  const head = text.slice(0, longest);
  return `${head.replace(WORD, (word, at: number) => (at + word.length === longest ? hideRest(word) : word))}…`;
}
