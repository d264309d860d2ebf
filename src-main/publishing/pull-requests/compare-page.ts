import { ownerIn } from './remote-address';

export interface Proposal {
  /** The remote that has the branch, and the remote that has its base. They differ for a fork. */
  readonly source: URL;
  readonly target: URL;
  readonly branch: string;
  readonly base: string;
}

/** Maps SSH-only host names to their web hosts. */
const webHosts: Readonly<Record<string, string>> = {
  'ssh.github.com': 'github.com',
  'altssh.gitlab.com': 'gitlab.com',
  'altssh.bitbucket.org': 'bitbucket.org',
};
const bitbucketServerSshPort = '7999';

/** Returns the page for a new pull request. Unknown hosts, such as Gitea, get GitHub's path. */
export function comparePage({ source, target, branch, base }: Proposal): string {
  const { site, path } = placeOf(source);
  const query = (values: Record<string, string>): string => new URLSearchParams(values).toString();

  const azure = azureRepository(source, path);
  if (azure) return `${azure}/pullrequestcreate?${query({ sourceRef: branch, targetRef: base })}`;
  const server = bitbucketServerRepository(source, path);
  if (server) {
    const refs = { sourceBranch: `refs/heads/${branch}`, targetBranch: `refs/heads/${base}` };
    return `${site}${server}/pull-requests?create&${query(refs)}`;
  }
  if (site.includes('bitbucket')) {
    return `${site}${path}/pull-requests/new?${query({ source: branch, dest: base })}`;
  }
  if (site.includes('gitlab')) {
    const refs = { 'merge_request[source_branch]': branch, 'merge_request[target_branch]': base };
    return `${site}${path}/-/merge_requests/new?${query(refs)}`;
  }

  const upstream = placeOf(target);
  const inPath = (name: string): string => name.split('/').map(encodeURIComponent).join('/');
  const fork = upstream.path === path ? '' : `${ownerIn(source)}:`;
  return `${upstream.site}${upstream.path}/compare/${inPath(base)}...${fork}${inPath(branch)}?expand=1`;
}

/** `URL.origin` drops any token in the URL. An SSH port is dropped because the web server does not use it. */
function placeOf(url: URL): { site: string; path: string } {
  const site = /^https?:$/.test(url.protocol)
    ? url.origin
    : `https://${webHosts[url.hostname] ?? url.hostname}`;
  return { site, path: url.pathname.replace(/(\.git)?\/*$/, '') };
}

function azureRepository(url: URL, path: string): string | null {
  const [, organization, project, name] = /^\/v3\/([^/]+)\/([^/]+)\/([^/]+)$/.exec(path) ?? [];
  if (name && /(dev\.azure|visualstudio)\.com$/.test(url.hostname)) {
    return `https://dev.azure.com/${organization}/${project}/_git/${name}`;
  }
  return path.includes('/_git/') ? placeOf(url).site + path : null;
}

/** Bitbucket Server's clone addresses have `/scm/`, or its own SSH port. `~name` is a user's own project. */
function bitbucketServerRepository(url: URL, path: string): string | null {
  const isOverSsh =
    url.port === bitbucketServerSshPort ||
    (url.protocol === 'ssh:' && /bitbucket(?!\.org$)/.test(url.hostname));
  const [, prefix = '', project = '', name] =
    (isOverSsh ? /^()\/([^/]+)\/([^/]+)$/ : /^(.*)\/scm\/([^/]+)\/([^/]+)$/).exec(path) ?? [];
  const owner = project.startsWith('~')
    ? `users/${project.slice(1)}`
    : `projects/${project.toUpperCase()}`;
  return name ? `${prefix}/${owner}/repos/${name}` : null;
}
