// Finds the processes that are still running in a worktree's folder.
import type { Occupant } from '#contract/worktree';
import { isWindowsPath, placeOf } from '../../base/path-rules';
import type { Controllers } from '../../controller/controllers';
import type { HostFolder } from '../../hosts/host';
import { familyOf } from '../../hosts/processes/process-family';
import type { Terminals } from '../../terminals/terminals';

/** Prints `p` and a process id, and then `n` and that process's working directory, as `lsof` does. */
const listWorkingDirectories = String.raw`
  if [ -d /proc/self ]; then
    ls -ld /proc/[0-9]*/cwd | sed -n 's|.* /proc/\([0-9]*\)/cwd -> |p\1\nn|p'
  else
    lsof -d cwd -F pn
  fi`;

export async function terminalsIn(terminals: Terminals, folderId: string): Promise<Occupant[]> {
  return (await terminals.busy(folderId)).map(({ id, command }) => ({
    id: `terminal ${id}`,
    command: `Terminal: ${command}`,
    isOwned: true,
  }));
}

/** Lists these sessions' background tools, and other processes that are working inside the folder. */
export async function occupantsOf(
  controllers: Controllers,
  sessionIds: readonly string[],
  root: HostFolder,
): Promise<Occupant[]> {
  const live = sessionIds.flatMap((id) => controllers.find(id) ?? []);
  await Promise.all(live.map((controller) => controller.refreshProcesses()));
  const tools = live
    .flatMap(({ activity }) => activity.processes)
    .map(({ id, command }) => ({ id: `process ${id}`, command, isOwned: true }));
  const ofOtherSessions = controllers
    .backgroundProcesses()
    .filter(({ id }) => !tools.some((tool) => tool.id === `process ${id}`));
  return [
    ...tools,
    ...(await othersIn(
      root,
      ofOtherSessions.map(({ pid }) => pid),
    )),
  ];
}

/** Skips Holdfast's own processes unless they are in `tools`, because the rest are agents and git. */
async function othersIn({ host, cwd }: HostFolder, tools: readonly number[]): Promise<Occupant[]> {
  // Windows does not expose working directories, but it refuses to rename a folder that is in use.
  if (isWindowsPath(cwd)) return [];
  const command = {
    command: 'sh',
    args: ['-c', listWorkingDirectories],
    env: { QUOTING_STYLE: 'literal' },
  };
  const listing = String((await host.runOwned(command, '/', {})).output);
  const pids = [...listing.matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)$/gm)].flatMap(
    ([, pid, folder = '']) => (placeOf(folder, cwd) === null ? [] : Number(pid)),
  );
  if (pids.length === 0) return [];
  const table = await host.processes();
  // Codex (codex-acp 2.14) does not pass the marker on to its MCP servers, so descendants count as marked.
  const marked = table.filter(({ marker }) => marker !== null);
  const own = new Set(familyOf(marked, table, new Set(table.map(({ leader }) => leader))));
  return table
    .filter((one) => pids.includes(one.pid) && (!own.has(one) || tools.includes(one.pid)))
    .map(({ pid, birth, command }) => ({ id: `process ${pid} ${birth}`, command, isOwned: false }));
}
