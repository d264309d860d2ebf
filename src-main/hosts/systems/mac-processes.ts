import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { markerVariable, type ProcessInfo } from '../host';
import type { ProcessTable } from './system';

const columns = ['-A', '-ww', '-o', 'pid=,ppid=,pgid=,state=,lstart=,command='];

/** `ps` hides the environment of Apple's own programs, such as `sleep`, so they appear to have no marker. */
export function macProcessTable(ps = '/bin/ps'): ProcessTable {
  const list = async (...flags: string[]): Promise<string> => {
    const options = { env: { LC_ALL: 'C', TZ: 'UTC' }, maxBuffer: 256 * 1024 * 1024 };
    return (await promisify(execFile)(ps, [...flags, ...columns], options)).stdout;
  };
  return {
    read: async () => parseMacProcesses(...(await Promise.all([list(), list('-E')]))),
    isCurrent: () => true,
  };
}

/**
 * `ps -E` appends the environment to the command line with no separator. The plain listing shows where the
 * arguments end, so an argument that only quotes the marker is ignored. macOS does not reveal process
 * sessions, so the process group is used instead.
 */
export function parseMacProcesses(plain: string, withEnvironment: string): ProcessInfo[] {
  const marker = new RegExp(` ${markerVariable}=(\\S+)`);
  const extended = new Map(parsePs(withEnvironment).map((found) => [found.pid, found]));
  return parsePs(plain).map((found) => {
    const long = extended.get(found.pid);
    const environment = long?.birth === found.birth ? long.command.slice(found.command.length) : '';
    return { ...found, marker: marker.exec(environment)?.[1] ?? null };
  });
}

function parsePs(listing: string): ProcessInfo[] {
  const row = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(\w{3} \w{3} +\d+ [\d:]{8} \d{4})\s+(.*)$/;
  return listing.split('\n').flatMap((line) => {
    const [, pid, parent, group, state, birth = null, command = ''] = row.exec(line) ?? [];
    if (!state || state.startsWith('Z')) return [];
    const numbers = { pid: Number(pid), parent: Number(parent), leader: Number(group) };
    return [{ ...numbers, birth, command, marker: null }];
  });
}
