// Reads the process table, and kills an agent. It sees only processes that have the test's scratch home.
import fs from 'node:fs';
import type { Scratch } from '../../testing/scratch';

export interface Process {
  readonly pid: number;
  readonly parent: number;
  readonly command: string;
}

export function listProcesses(scratch: Scratch): Process[] {
  return scratch.processes().flatMap((pid) => {
    try {
      const parent = Number(
        /^PPid:\s+(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1],
      );
      const command = fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim();
      return { pid, parent, command };
    } catch (error) {
      if (!['ENOENT', 'ESRCH'].includes(error.code)) throw error;
      return [];
    }
  });
}

function withDescendants(root: Process, all: Process[]): Process[] {
  const children = all.filter(({ parent }) => parent === root.pid);
  return [root, ...children.flatMap((child) => withDescendants(child, all))];
}

/**
 * Kills the agent that runs a tool, which is the tool's ancestor that the app started. Its descendants are
 * left for Holdfast to end. Returns the agent and those descendants.
 */
export function killAgentOf(toolPid: number, appPid: number, scratch: Scratch): Process[] {
  const all = listProcesses(scratch);
  const family = all
    .filter(({ parent }) => parent === appPid)
    .map((child) => withDescendants(child, all))
    .find((members) => members.some(({ pid }) => pid === toolPid));
  if (!family) throw new Error(`No agent of the app runs the process ${toolPid}.`);
  process.kill(family[0].pid, 'SIGKILL');
  return family;
}
