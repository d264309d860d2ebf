import type { RunningScript } from '../environment/login-shell';
import type { Environment } from '../environment/variables';
import {
  markerVariable,
  MissingCommandError,
  MissingFolderError,
  type Child,
  type Command,
} from '../host';
import { quoted } from '../shell-quote';
import type { Connection } from './connection';
import { quotedPath } from './file-scripts';
import { RemoteProcessTable } from './remote-process-table';

const refusals = { noSession: 124, noFolder: 125, notExecutable: 126, missing: 127 };

/** Finds a program and sets `hf_path`. `command -v` would also match shell built-ins. */
const findProgram = `hf_find() {
  case $1 in */*)
    case $1 in /*) hf_path=$1 ;; *) hf_path=./$1 ;; esac
    [ -e "$hf_path" ] || return ${refusals.missing}
    [ -f "$hf_path" ] && [ -x "$hf_path" ] && return 0
    return ${refusals.notExecutable}
  esac
  hf_rest=$PATH:
  while [ -n "$hf_rest" ]; do
    hf_path=\${hf_rest%%:*}
    hf_path=\${hf_path:-.}/$1
    hf_rest=\${hf_rest#*:}
    [ -f "$hf_path" ] && [ -x "$hf_path" ] && return 0
  done
  return ${refusals.missing}
}`;

/**
 * POSIX has no utility that starts a process session, so this needs setsid or perl. Without its own session,
 * ending the program would also end the unrelated processes in ssh's session.
 */
const runInOwnSession = `
  if [ -n "$hf_setsid" ]; then exec "$hf_setsid" "$@"; fi
  if [ -n "$hf_perl" ]; then exec "$hf_perl" -MPOSIX -e 'setsid; exec @ARGV' "$@"; fi
  exit ${refusals.noSession}`;

/** Uses the control shell, because checking every agent at once would exhaust the SSH sessions. */
export async function isInstalledOn(connection: Connection, login: Environment, command: string) {
  const script = `${exportsOf({ PATH: login.PATH })}\n${findProgram}\nhf_find ${quoted(command)} && printf found`;
  return (await connection.ask(script)) === 'found';
}

export async function spawnOn(
  connection: Connection,
  login: Environment,
  { command, args, env = {}, excludedEnv = [] }: Command,
  cwd: string,
): Promise<Child> {
  // Export the marker last, so that no marked process is ever in the process session of ssh's own shell.
  const { [markerVariable]: marker, ...variables } = env;
  const mark = marker === undefined ? ':' : exportOf([markerVariable, marker]);
  const unset = excludedEnv.length > 0 ? `unset ${excludedEnv.map(quoted).join(' ')}` : ':';
  const exports = Object.entries(variables).map(exportOf).join('\n');
  // Some shells' `exec` reads a leading dash as an option.
  const program = command.startsWith('-') ? '"$hf_path"' : quoted(command);
  const words = [program, ...args.map(quoted)].join(' ');
  const { channel, stdin } = await connection.start(
    ({ tellPid }) => `${findProgram}
      hf_find setsid && hf_setsid=$hf_path
      hf_find perl && hf_perl=$hf_path
      ${exportsOf(login)}
      cd ${quotedPath(cwd)} || exit ${refusals.noFolder}
      ${unset}
      ${exports}
      hf_find ${quoted(command)} || exit
      set -- /bin/sh -c ${quoted(`${mark}; ${tellPid}; exec "$@"`)} sh ${words}
      ${runInOwnSession}`,
  );

  const { stdout, stderr, exited } = channel;
  const pid = await channel.pid;
  if (pid !== null) {
    return { pid, stdin, stdout, stderr, exited, abandon: abandoner(connection, pid, exited) };
  }

  const { code, disconnected } = await exited;
  if (disconnected) throw connection.lost();
  if (code === refusals.missing) throw new MissingCommandError(command);
  if (code === refusals.noFolder) throw new MissingFolderError(cwd);
  if (code === refusals.noSession) {
    throw new Error('Holdfast needs “setsid” or “perl” on the host. Install one, then try again.');
  }
  const reason = String(stderr.read() ?? '').trim();
  if (code === refusals.notExecutable && !reason) {
    throw new Error(`“${command}” is not an executable file.`);
  }
  throw new Error(`“${command}” could not be started. ${reason}`);
}

/**
 * Returns the remote command line that starts a program on a tty. The tty is the program's input, so the
 * script cannot arrive there. It waits in a private temporary file instead, which it deletes as it starts.
 * The script holds the login environment, so `cleanUp` deletes it in case it never started.
 */
export async function terminalLineOn(
  connection: Connection,
  login: Environment,
  { command, args, env = {}, excludedEnv = [] }: Command,
  cwd: string,
): Promise<{ line: string; cleanUp: () => void }> {
  // The login environment was read without a terminal, so its SSH_TTY and GPG_TTY would be wrong.
  const script = `rm -f "$0"
    ${exportsOf(login)}
    cd ${quotedPath(cwd)} || exit
    unset hf_none ${excludedEnv.map(quoted).join(' ')}
    ${Object.entries(env).map(exportOf).join('\n')}
    SSH_TTY=$(tty); export SSH_TTY GPG_TTY="$SSH_TTY"
    exec ${[command, ...args].map(quoted).join(' ')}`;
  const file = quoted(await connection.writeTemporary(script));
  // This fails only if the connection is lost, and then the host removes the file by itself.
  const cleanUp = (): void => void connection.ask(`rm -f ${file}`).catch(() => undefined);
  return { line: `exec /bin/sh ${file}`, cleanUp };
}

export async function startScriptOn(
  connection: Connection,
  script: string,
): Promise<RunningScript> {
  const { channel, stdin, hangUp } = await connection.start(() => script);
  stdin.end();
  channel.stderr.resume();
  const ended = channel.exited.then(({ disconnected }) => {
    if (disconnected) throw connection.lost();
  });
  return { stdout: channel.stdout, ended, hangUp };
}

/** Exports go through `command`, so that assigning a read-only variable does not exit the shell. */
function exportsOf(login: Environment): string {
  const set = Object.entries(login).filter(
    ([name, value]) => value !== undefined && !/^\d/.test(name),
  );
  return [
    ':',
    ...set.map((entry) => `command ${exportOf(entry)} 2>/dev/null`),
    `unset ${markerVariable}`,
  ].join('\n');
}

function exportOf([name, value]: [string, string | undefined]): string {
  if (/^[A-Za-z_]\w*$/.test(name)) {
    return value === undefined ? `unset ${name}` : `export ${name}=${quoted(value)}`;
  }
  throw new Error(`“${name}” cannot be the name of an environment variable on a remote host.`);
}

/** Closing an SSH session does not signal the remote process, so it has to be sent SIGTERM explicitly. */
function abandoner(connection: Connection, pid: number, exited: Promise<unknown>): () => void {
  let state: 'running' | 'abandoned' | 'ended' = 'running';
  void exited.then(() => (state = 'ended'));

  const end = async (): Promise<void> => {
    const table = new RemoteProcessTable(connection);
    const session = (await table.read()).filter(({ leader }) => leader === pid);
    // The pid cannot be reused until our own child has exited.
    if (state !== 'ended') await table.signal(session, 'SIGTERM');
  };
  return () => {
    if (state !== 'running') return;
    state = 'abandoned';
    // Errors are ignored. `exited` reports a lost connection, but not a failure to list the processes.
    end().catch(() => undefined);
  };
}
