import { firstLineOf, git } from '../../git/git';
import type { HostFolder } from '../../hosts/host';

/** Parses a remote's URL, or git's `host:path` form. Null for a local folder, including `C:\\folder`. */
export function parseRemote(remote: string): URL | null {
  const url = URL.parse(remote.replace(/^([^/:]{2,}):(?!\/\/)\/?/, 'ssh://$1/'));
  return url?.hostname ? url : null;
}

/** A rule such as `insteadOf` may send git to a local mirror, in which case the configured URL names the host. */
export async function remoteAddress(folder: HostFolder, remote: string): Promise<URL | null> {
  const read = async (...args: string[]): Promise<URL | null> =>
    parseRemote(firstLineOf(await git(folder, args, { accepts: () => true })));
  return (
    (await read('remote', 'get-url', '--', remote)) ??
    read('config', '--get', `remote.${remote}.url`)
  );
}

/** The host in an SSH address may be an alias from the user's SSH configuration, which a browser does not know. */
export async function withRealHost({ host, cwd }: HostFolder, url: URL): Promise<URL> {
  if (/^https?:$/.test(url.protocol)) return url;
  const asked = await host
    .run({ command: 'ssh', args: ['-G', '--', url.hostname] }, cwd)
    .catch(() => null);
  const real = new URL(url);
  real.hostname = /^hostname (.+)$/m.exec(String(asked?.output))?.[1] ?? url.hostname;
  return real;
}

/** The first folder in the address, which on most hosts is the account that owns the repository. */
export function ownerIn({ pathname }: URL): string {
  return pathname.split('/')[1] ?? '';
}
