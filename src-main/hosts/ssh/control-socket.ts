import { spawn } from 'node:child_process';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { adoptChild, collect, isolatedPipes } from '../child';
import type { Environment } from '../environment/variables';

export interface ControlSocket {
  readonly masterArguments: readonly string[];
  readonly clientArguments: readonly string[];
  /** Asks the master to start or end a local forward. Absent where ssh cannot share a connection. */
  readonly request?: (action: 'forward' | 'cancel', rule: string) => Promise<void>;
  readonly remove: () => Promise<unknown>;
}

/** A socket's path is limited to about 100 bytes, and ssh needs 17 of them for a temporary suffix. */
const longestParent = 50;

/** Closes the master and removes its socket when stdin closes, which happens even if Holdfast crashes. */
const janitorScript = `
  read -r _
  ssh -F /dev/null -S "$1/s" -O exit unused
  rm -f "$1/s"
  rmdir "$1"`;

export async function createControlSocket(environment: Environment): Promise<ControlSocket> {
  if (process.platform === 'win32') {
    const unshared = ['-o', 'ControlMaster=no', '-S', 'none'];
    return { masterArguments: unshared, clientArguments: unshared, remove: async () => {} };
  }

  // ssh expands "%" and "${" in the path.
  const isUsable = os.tmpdir().length <= longestParent && /^[\w./-]+$/.test(os.tmpdir());
  const folder = await fs.mkdtemp(path.join(isUsable ? os.tmpdir() : '/tmp', 'holdfast-ssh-'));
  const env = { PATH: `${environment.PATH ?? ''}:/usr/bin:/bin` };
  const janitor = await adoptChild(
    spawn('/bin/sh', ['-c', janitorScript, 'sh', folder], {
      env,
      detached: true,
      stdio: isolatedPipes(),
    }),
  );

  const socket = ['-S', path.join(folder, 's')];
  return {
    masterArguments: ['-o', 'ControlMaster=yes', ...socket],
    clientArguments: ['-o', 'ControlMaster=no', ...socket],
    request: async (action, rule) => {
      // Without the user's configuration, so that its own forwards are not started as well.
      const args = ['-F', '/dev/null', ...socket, '-O', action, '-L', rule, 'unused'];
      const ssh = await adoptChild(spawn('ssh', args, { env, stdio: isolatedPipes() }));
      const { code, errors } = await collect(ssh);
      if (code !== 0) throw new Error(`ssh could not ${action} the port. ${errors}`);
    },
    remove: () => {
      janitor.stdin.end();
      return janitor.exited;
    },
  };
}
