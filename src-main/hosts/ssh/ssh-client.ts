import { errorCode } from '../../base/error-code';
import type { Environment } from '../environment/variables';
import type { Child, Command } from '../host';
import { quoted } from '../shell-quote';
import { localSystem } from '../systems/local-system';
import type { SshAddress } from './ssh-address';
import { missingSsh } from './ssh-failure';

export interface SshTarget {
  readonly address: SshAddress;
  readonly args: () => readonly string[];
  readonly environment: Environment;
}

/** ssh uses the first value that it sees for an option, so these override the user's configuration. */
const required = [
  'BatchMode=yes',
  'StrictHostKeyChecking=yes',
  'NoHostAuthenticationForLocalhost=no',
  'ControlPersist=no',
  'RemoteCommand=none',
  'PermitLocalCommand=no',
  'ClearAllForwardings=yes',
  'LogLevel=ERROR',
];

/** These come after the user's arguments, so that the user can allow a slow link more time. */
const timeoutOptions = ['ConnectTimeout=10', 'ServerAliveInterval=2', 'ServerAliveCountMax=2'];

/**
 * The only command that the remote login shell sees, so it must also be valid in csh and fish. The script
 * arrives on stdin, which keeps it off command lines. `read` leaves the input after that line unread.
 */
const bootstrap = `exec /bin/sh -c 'IFS= read -r hf_line && eval "$hf_line"'`;

/** Encodes a multi-line script as a single line, for the remote `read`. */
export function scriptLine(script: string): string {
  if (script.includes('\0')) throw new Error('A path or an argument cannot hold a NUL character.');
  const newline = String.raw`hf_newline=$(printf '\n.'); hf_newline=${'${hf_newline%.}'}`;
  return `${newline}; eval ${quoted(script).replaceAll('\n', `'"$hf_newline"'`)}\n`;
}

/** Returns the ssh command that runs `remoteLine`. With `hasTty`, `~` is no escape character. */
export function sshCommand(
  { address, args, environment }: SshTarget,
  sharing: readonly string[],
  remoteLine: string,
  hasTty: boolean,
): Command & { readonly env: Environment } {
  const sshArguments = [
    ...sharing,
    ...required.flatMap((option) => ['-o', option]),
    ...(address.user === null ? [] : ['-l', address.user]),
    ...(address.port === null ? [] : ['-p', String(address.port)]),
    ...args(),
    ...timeoutOptions.flatMap((option) => ['-o', option]),
    ...(hasTty ? ['-tt', '-e', 'none'] : ['-T']),
    '--',
    address.host,
    remoteLine,
  ];
  // A jump host's ssh does not inherit BatchMode, so also stop it from opening a password dialog.
  const env = { ...environment, SSH_ASKPASS_REQUIRE: 'never' };
  return { command: 'ssh', args: sshArguments, env };
}

export async function startSsh(
  target: SshTarget,
  sharing: readonly string[],
  script: string,
): Promise<Child> {
  const line = scriptLine(script);
  const { spawn } = await localSystem();
  const child = await spawn(sshCommand(target, sharing, bootstrap, false), undefined).catch(
    (error: unknown) => {
      throw errorCode(error) === 'ENOENT' ? missingSsh(error) : error;
    },
  );
  child.stdin.write(line);
  // Use SIGKILL, because ssh can miss a SIGTERM that arrives just before it waits on the network.
  return { ...child, abandon: () => child.abandon('SIGKILL') };
}
