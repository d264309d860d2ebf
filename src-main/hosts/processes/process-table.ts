import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { markerVariable, type ProcessInfo } from '../host';
import { LinuxProcessTable } from './process-table-linux';

export interface ProcessTable {
  read(): Promise<ProcessInfo[]>;
  /** A last look before a signal, where the system makes one cheap. */
  isCurrent(process: ProcessInfo): boolean;
}

export function processTable(platform: NodeJS.Platform): ProcessTable {
  if (platform === 'linux') return new LinuxProcessTable();
  return { read: platform === 'win32' ? readWindows : readMac, isCurrent: () => true };
}

async function output(command: string, args: string[]): Promise<string> {
  const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
  const options = { env, maxBuffer: 256 * 1024 * 1024, windowsHide: true };
  return (await promisify(execFile)(command, args, options)).stdout;
}

async function readMac(): Promise<ProcessInfo[]> {
  const columns = ['-axww', '-o', 'pid=,ppid=,pgid=,state=,lstart=,command='];
  const [plain, withEnvironment] = await Promise.all([
    output('/bin/ps', columns),
    output('/bin/ps', ['-E', ...columns]),
  ]);
  return parseMacProcesses(plain, withEnvironment);
}

/**
 * `ps -E` appends the environment to the command line with nothing between them. The plain
 * listing shows where that is, so an argument that merely quotes the marker proves nothing.
 * macOS does not reveal process sessions; the process group stands in for one.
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

async function readWindows(): Promise<ProcessInfo[]> {
  const script =
    '[Console]::OutputEncoding = [Text.Encoding]::UTF8; Get-CimInstance Win32_Process | ' +
    'Select-Object ProcessId, ParentProcessId, Name, CommandLine, ' +
    "@{n='Birth'; e={[string]$_.CreationDate.ToFileTimeUtc()}} | ConvertTo-Json -Compress";
  return parseWindowsProcesses(await output('powershell.exe', ['-NoProfile', '-Command', script]));
}

interface WindowsProcess {
  ProcessId: number;
  ParentProcessId: number;
  Name: string;
  CommandLine: string | null;
  Birth: string | null;
}

/** Windows shows no environments and has no process sessions, so only ancestry is known. */
export function parseWindowsProcesses(json: string): ProcessInfo[] {
  const rows = [JSON.parse(json.trim()) as WindowsProcess | WindowsProcess[]].flat();
  const births = new Map(rows.map((row) => [row.ProcessId, row.Birth]));
  return rows.map((row) => {
    // An orphan keeps its dead parent's pid, which a younger process may since have been given.
    const parentBirth = births.get(row.ParentProcessId);
    const isTrueParent = parentBirth && row.Birth && BigInt(parentBirth) <= BigInt(row.Birth);
    return {
      pid: row.ProcessId,
      parent: isTrueParent ? row.ParentProcessId : 0,
      leader: null,
      birth: row.Birth || null,
      marker: null,
      command: row.CommandLine ?? row.Name,
    };
  });
}
