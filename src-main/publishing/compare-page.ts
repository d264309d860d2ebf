/** Pull request pages, by a word in the host's name. Other hosts, such as Gitea, get GitHub's path. */
const otherPages: Readonly<Record<string, (branch: string) => string>> = {
  gitlab: (branch) =>
    `-/merge_requests/new?merge_request%5Bsource_branch%5D=${encodeURIComponent(branch)}`,
  bitbucket: (branch) => `pull-requests/new?source=${encodeURIComponent(branch)}`,
};

/** Returns the URL for opening a pull request from a branch, or null if the remote is a local folder. */
export function comparePage(remote: string, branch: string): string | null {
  const url = urlOf(remote);
  if (!url?.hostname) return null;
  // `origin` drops any token in the URL. An SSH URL's port is dropped because the web server does not use it.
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

/** Also parses git's `host:path` SSH addresses. A single letter before the colon is a Windows drive. */
function urlOf(remote: string): URL | null {
  return URL.parse(remote.replace(/^([^/:]{2,}):(?!\/\/)\/?/, 'ssh://$1/'));
}
