import os from 'node:os';
import path from 'node:path';
import crossSpawn from 'cross-spawn';
import { adoptChild } from '../child';
import type { Environment } from '../environment/variables';
import { markerVariable, MissingCommandError } from '../host';
import { kindOf } from '../local-files';
import { parseNetstat } from '../processes/listening-ports';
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
    // With a missing program or folder, cross-spawn 7 would start cmd.exe and only report the failure later.
    if (!program || (cwd && !(await kindOf(cwd)))) {
      throw Object.assign(new Error(`spawn ${command} ENOENT`), { code: 'ENOENT' });
    }
    // Without this variable, npm's batch files would run a `node` found in the project folder.
    const isBatch = /\.(bat|cmd)$/i.test(program);
    const env = withoutDuplicateNames({
      ...given,
      ...(isBatch && { NoDefaultCurrentDirectoryInExePath: '1' }),
    });
    // Node ends its children on exit unless they are detached. A batch file's children survive either way.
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
      if (child.pid && marker) jobs.addJob(child.pid, marker);
    } catch (error) {
      child.kill();
      throw error;
    }
    return adopted;
  },

  async inTerminal(given) {
    const command = await find(given.command, given.env, given.cwd);
    if (!command) throw new MissingCommandError(given.command);
    const marker = given.env[markerVariable];
    return {
      program: { ...given, command, env: withoutDuplicateNames(given.env) },
      onStarted: (pid) => void (marker && jobs.addJob(pid, marker)),
    };
  },

  async listeningPorts(host, pids) {
    const { output } = await host.run({ command: 'netstat', args: ['-ano'] }, os.homedir());
    return parseNetstat(String(output), pids);
  },

  interactiveShell: async (host) => ({
    command: (await powerShellOf(host)).command('').command,
    args: ['-NoLogo'],
  }),
  isInstalled: async (command, env) => (await find(command, env)) !== undefined,
  userShell: async (host) => (await powerShellOf(host)).command,
  modelShell: powerShellOf,
  readLogin: (own, folder) => Promise.resolve(folder ? null : { ...own, ...userEnvironment() }),
};

/** Searches only PATH for a bare name. Windows itself would search the project folder first. */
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
      // `stat` fails on the aliases of Microsoft Store apps, such as pwsh.
      const kind = await kindOf(file).catch(() => (/\\WindowsApps\\/i.test(file) ? 'file' : null));
      if (kind === 'file') return file;
    }
  }
  return undefined;
}

/** Variable names are case-insensitive on Windows, so keep only the last spelling of each. */
function withoutDuplicateNames(env: Environment): Environment {
  const byName = new Map(Object.entries(env).map((entry) => [entry[0].toUpperCase(), entry]));
  return Object.fromEntries(byName.values());
}
