/** By a word in the host's name. Any other host is taken to have GitHub's pages, as Gitea has. */
const otherPages: Readonly<Record<string, (branch: string) => string>> = {
  gitlab: (branch) =>
    `-/merge_requests/new?merge_request%5Bsource_branch%5D=${encodeURIComponent(branch)}`,
  bitbucket: (branch) => `pull-requests/new?source=${encodeURIComponent(branch)}`,
};

/** The page on which a pull request for a branch is made. Null for a remote that is a folder. */
export function comparePage(remote: string, branch: string): string | null {
  const url = urlOf(remote);
  if (!url?.hostname) return null;
  // The origin leaves out a token in the address, and an SSH port is not the web server's.
  const site = /^https?:$/.test(url.protocol) ? url.origin : `https://${url.hostname}`;
  const project = url.pathname.replace(/(\.git)?\/*$/, '');
  const inPath = branch.split('/').map(encodeURIComponent).join('/');
  return `${site}${project}/${otherPageOf(url)?.(branch) ?? `compare/${inPath}?expand=1`}`;
}

export function isForGh(remote: string): boolean {
  const url = urlOf(remote);
  return !url || !otherPageOf(url);
}

function otherPageOf({ hostname }: URL): ((branch: string) => string) | undefined {
  return Object.entries(otherPages).find(([word]) => hostname.includes(word))?.[1];
}

/** Git also takes `host:path` for an SSH address. One letter before the colon is a drive. */
function urlOf(remote: string): URL | null {
  return URL.parse(remote.replace(/^([^/:]{2,}):(?!\/\/)\/?/, 'ssh://$1/'));
}
