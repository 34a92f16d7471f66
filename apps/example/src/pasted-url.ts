/** Env files and secret stores often leave quotes or a line end around a value. Nothing inside counts as unset. */
export function pastedUrl(value = ''): string | undefined {
  const unquoted = value.trim().replace(/^(["'])(.*)\1$/s, '$2');
  return unquoted.trim() || undefined;
}
