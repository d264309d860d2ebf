import path from 'node:path';
import crossSpawn from 'cross-spawn';
import { adoptChild } from '../child';
import type { Environment } from '../environment/variables';
import { markerVariable } from '../host';
import { kindOf } from '../local-files';
import { powerShellOf } from '../shells';
import type { System } from './system';
import { userEnvironment } from './windows-api';
import { JobTable } from './windows-jobs';

const extensions = ['.com', '.exe', '.bat', '.cmd'];
const jobs = new JobTable();

export const windows: System = {
  table: jobs,

  async spawn({ command, args, env: given, outlivesApp }, cwd) {
    const program = await find(command, given, cwd);
    // For a missing program or folder, cross-spawn would start cmd.exe and report the failure only later.
    if (!program || (cwd && !(await kindOf(cwd)))) {
      throw Object.assign(new Error(`spawn ${command} ENOENT`), { code: 'ENOENT' });
    }
    // Without it, the batch files that npm installs would run a `node` that lies in the project.
    const isBatch = /\.(bat|cmd)$/i.test(program);
    const env = withOneSpelling({
      ...given,
      ...(isBatch && { NoDefaultCurrentDirectoryInExePath: '1' }),
    });
    // Node ends its children when it exits, unless they are detached. What a batch file starts lives on anyway.
    const detached = outlivesApp && !isBatch;
    const child = crossSpawn.spawn(program, args, {
      cwd,
      env,
      detached,
      windowsHide: !detached,
      stdio: 'pipe',
    });
    const [adopted, marker] = [adoptChild(child), given[markerVariable]];
    try {
      if (child.pid && marker) jobs.enrol(child.pid, marker);
    } catch (error) {
      child.kill();
      throw error;
    }
    return adopted;
  },

  isInstalled: async (command, env) => (await find(command, env)) !== undefined,
  userShell: async (host) => (await powerShellOf(host)).command,
  modelShell: powerShellOf,
  readLogin: (own, folder) => Promise.resolve(folder ? null : { ...own, ...userEnvironment() }),
};

/** A bare name is looked up on the PATH alone. Windows itself would look in the project first. */
async function find(command: string, env: Environment, cwd = ''): Promise<string | undefined> {
  const onPath = Object.entries(env).findLast(([name]) => /^path$/i.test(name))?.[1] ?? '';
  const folders = onPath
    .replaceAll('"', '')
    .split(';')
    .filter((folder) => path.isAbsolute(folder));
  const endings = extensions.includes(path.extname(command).toLowerCase()) ? [''] : extensions;
  for (const folder of /[\\/]/.test(command) ? [cwd] : folders) {
    for (const ending of endings) {
      const file = path.resolve(folder, command + ending);
      // The aliases of the Store's apps, pwsh among them, refuse a `stat` that follows them.
      const kind = await kindOf(file).catch(() => (/\\WindowsApps\\/i.test(file) ? 'file' : null));
      if (kind === 'file') return file;
    }
  }
  return undefined;
}

/** Names differ only in letter case here, and the last one holds. */
function withOneSpelling(env: Environment): Environment {
  const byName = new Map(Object.entries(env).map((entry) => [entry[0].toUpperCase(), entry]));
  return Object.fromEntries(byName.values());
}
