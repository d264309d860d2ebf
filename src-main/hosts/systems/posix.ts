import { spawn as spawnChild } from 'node:child_process';
import which from 'which';
import { adoptChild, isolatedPipes } from '../child';
import { readLogin, type RunningScript } from '../environment/login-shell';
import type { Environment } from '../environment/variables';
import { inShell, posixShellOf } from '../shells';
import type { ProcessTable, System } from './system';

const spawn: System['spawn'] = ({ command, args, env }, cwd) =>
  adoptChild(spawnChild(command, args, { cwd, env, detached: true, stdio: isolatedPipes() }));

export function posix(table: ProcessTable): System {
  return {
    table,
    spawn,
    isInstalled: async (command, { PATH }) =>
      (await which(command, { path: PATH, nothrow: true })) !== null,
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
