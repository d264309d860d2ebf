import { isIPv6 } from 'node:net';
import { posix } from 'node:path';

export interface SshAddress {
  /** A null user or port means that the user's ssh configuration decides. */
  readonly user: string | null;
  /** A name, an alias or an IP address, without brackets. */
  readonly host: string;
  readonly port: number | null;
}

const scheme = 'ssh://';
const authorityForm = /^(?:(.*)@)?(?:\[(.*)\]|([^:]*))(?::(.*))?$/s;

// ssh pastes the host and user into a ProxyCommand unquoted, so shell metacharacters are not allowed.
const hostForm = /^\w[\w.-]*$/;
const userForm = /^\w[\w.@+-]*$/;

/** Returns null unless the text starts with `ssh://`. The path is not percent-decoded. */
export function parseSshLocation(text: string): { address: SshAddress; path: string } | null {
  if (!text.startsWith(scheme)) return null;
  const malformed = (problem: string): Error =>
    new Error(`“${text}” ${problem}. Write it as ssh://user@host:port/path.`);

  const slash = text.indexOf('/', scheme.length);
  if (slash < 0) throw malformed('names no folder');
  const authority = text.slice(scheme.length, slash);
  const [, user, bracketed, name = '', port] = authorityForm.exec(authority) ?? [];

  const isHost =
    bracketed === undefined ? hostForm.test(name) : isIPv6(bracketed) && !bracketed.includes('%');
  if (!isHost) throw malformed('has no valid host name');
  if (user !== undefined && !userForm.test(user)) throw malformed('has no valid user name');
  if (port !== undefined && !isPort(port)) throw malformed('has no valid port');
  if (text.includes('\0')) throw malformed('has no valid path');

  const host = bracketed?.toLowerCase() ?? name;
  const address = { user: user ?? null, host, port: port === undefined ? null : Number(port) };
  return { address, path: canonicalPath(text.slice(slash)) };
}

export function formatSshLocation(address: SshAddress, path: string): string {
  return scheme + formatAuthority(address) + canonicalPath(path);
}

/** An explicit port 22 is kept, because the user's ssh configuration may default to another port. */
export function formatAuthority({ user, host, port }: SshAddress): string {
  const name = host.includes(':') ? `[${host}]` : host;
  return (user === null ? '' : `${user}@`) + name + (port === null ? '' : `:${port}`);
}

function isPort(text: string): boolean {
  return /^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 65535;
}

/** ".." is kept, because only the host knows whether the segment before it is a symlink. */
function canonicalPath(path: string): string {
  const names = path.split(posix.sep).filter((name) => name !== '' && name !== '.');
  return posix.sep + names.join(posix.sep);
}
