import { spawn as spawnChild } from 'node:child_process';
import path from 'node:path';
import which from 'which';
import { adoptChild, isolatedPipes } from '../child';
import { readLogin, type RunningScript } from '../environment/login-shell';
import type { Environment } from '../environment/variables';
import { MissingCommandError } from '../host';
import { parsePorts, portsFromProc, portsScript } from '../processes/listening-ports';
import { inShell, loginShell, posixShellOf } from '../shells';
import type { ProcessTable, System } from './system';

const spawn: System['spawn'] = ({ command, args, env }, cwd) =>
  adoptChild(spawnChild(command, args, { cwd, env, detached: true, stdio: isolatedPipes() }));

const isInstalled: System['isInstalled'] = async (command, { PATH }) =>
  (await which(command, { path: PATH, nothrow: true })) !== null;

const inTerminal: System['inTerminal'] = async (program) => {
  const { command, cwd, env } = program;
  if (!(await isInstalled(command.includes('/') ? path.resolve(cwd, command) : command, env))) {
    throw new MissingCommandError(command);
  }
  // An app that was started from the desktop may have no locale, and programs would then reject Unicode.
  const LANG = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
  return { program: { ...program, env: { LANG, ...env } }, onStarted: () => undefined };
};

const listeningPorts: System['listeningPorts'] = async (host, pids) => {
  if (process.platform === 'linux') return portsFromProc(pids);
  return parsePorts(String((await host.run(inShell('/bin/sh', portsScript(pids)), '/')).output));
};

export function posix(table: ProcessTable): System {
  return {
    table,
    spawn,
    isInstalled,
    inTerminal,
    listeningPorts,
    interactiveShell: (_, env) => Promise.resolve(loginShell(env)),
    userShell: (_, { SHELL }) => Promise.resolve((line) => inShell(SHELL || '/bin/sh', line)),
    modelShell: posixShellOf,
    readLogin: (own, ...rest) => readLogin((script) => startScript(script, own), ...rest),
  };
}

/** In Holdfast's own process session, an interactive shell would suspend an app started with `&`. */
async function startScript(script: string, env: Environment): Promise<RunningScript> {
  const { pid, stdin, stdout, stderr, exited } = await spawn(
    { command: '/bin/sh', args: ['-c', script], env },
    '/',
  );
  stdin.end();
  stderr.resume();
  const hangUp = (): void => {
    try {
      // An interactive shell ignores TERM.
      process.kill(-pid, 'SIGKILL');
    } catch {
      // The shell has already exited.
    }
  };
  return { stdout, ended: exited, hangUp };
}
