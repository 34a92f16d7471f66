/**
 * The address that a published manifest gives as its `repository`, or `undefined` if the remote is a folder. A workflow's
 * own repository comes first, because the registry compares that one with the provenance.
 */
export function repositoryUrlOf(remote, { GITHUB_SERVER_URL, GITHUB_REPOSITORY }) {
  if (GITHUB_SERVER_URL && GITHUB_REPOSITORY) return `git+${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}.git`;
  // git also takes the form of scp: user@host:path.
  const url = URL.parse(remote.replace(/^([^/:]{2,}):(?!\/\/)\/?/, 'ssh://$1/'));
  if (!url?.hostname || url.protocol === 'file:') return undefined;
  // This leaves out the user and the password, which may be a token.
  const origin = /^https?:$/.test(url.protocol) ? url.origin : `https://${url.hostname}`;
  return `git+${origin}${url.pathname.replace(/(\.git)?\/?$/, '.git')}`;
}
