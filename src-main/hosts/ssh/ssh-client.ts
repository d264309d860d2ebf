import { errorCode } from '../../base/error-code';
import type { Environment } from '../environment/variables';
import type { Child } from '../host';
import { quoted } from '../shell-quote';
import { localSystem } from '../systems/local-system';
import type { SshAddress } from './ssh-address';
import { missingSsh } from './ssh-failure';

export interface SshTarget {
  readonly address: SshAddress;
  readonly args: () => readonly string[];
  readonly environment: Environment;
}

/** ssh keeps the first value that it sees, so these hold whatever the user has configured. */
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

/** These follow the user's arguments, so that a slow link can be given more time. */
const patience = ['ConnectTimeout=10', 'ServerAliveInterval=2', 'ServerAliveCountMax=2'];

/**
 * All that the login shell sees, in words that csh and fish also read. The script comes over stdin,
 * which keeps it off command lines, and `read` takes no byte of the input that follows it.
 */
const bootstrap = `exec /bin/sh -c 'IFS= read -r hf_line && eval "$hf_line"'`;

/** A script of any number of lines as one line, for the remote `read`. */
export function scriptLine(script: string): string {
  if (script.includes('\0')) throw new Error('A path or an argument cannot hold a NUL character.');
  const newline = String.raw`hf_newline=$(printf '\n.'); hf_newline=${'${hf_newline%.}'}`;
  return `${newline}; eval ${quoted(script).replaceAll('\n', `'"$hf_newline"'`)}\n`;
}

/** Starts the system's ssh, and has the remote sh run a script. */
export async function startSsh(
  { address, args, environment }: SshTarget,
  sharing: readonly string[],
  script: string,
): Promise<Child> {
  const line = scriptLine(script);
  const sshArguments = [
    ...required.flatMap((option) => ['-o', option]),
    ...sharing,
    ...(address.user === null ? [] : ['-l', address.user]),
    ...(address.port === null ? [] : ['-p', String(address.port)]),
    ...args(),
    ...patience.flatMap((option) => ['-o', option]),
    '-T',
    '--',
    address.host,
    bootstrap,
  ];
  // A jump host's ssh does not inherit BatchMode, so it gets no terminal and no dialog to ask in.
  const env = { ...environment, SSH_ASKPASS_REQUIRE: 'never' };
  const { spawn } = await localSystem();
  const child = await spawn({ command: 'ssh', args: sshArguments, env }, undefined).catch(
    (error: unknown) => {
      throw errorCode(error) === 'ENOENT' ? missingSsh(error) : error;
    },
  );
  child.stdin.write(line);
  // Not TERM: ssh can miss one that comes just before it waits for the network.
  return { ...child, abandon: () => child.abandon('SIGKILL') };
}
