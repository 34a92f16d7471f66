// Greedy up to the last "@", because people paste passwords with "@", "/" and ":" unescaped.
const URL_PASSWORD = /(:\/\/[^\s:/@]*:)\S*@/g;
const SECRET_PARAMETER = /([?&](?:\w*password|authMechanismProperties)=)[^\s&]*/gi;

/** Hides the passwords of any connection strings in the text. */
export function redact(text: string): string {
  return text.replace(URL_PASSWORD, '$1***@').replace(SECRET_PARAMETER, '$1***');
}
