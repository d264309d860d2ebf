// Finds the TCP ports on which some processes listen, on IPv4 or IPv6. Each system reports them its own way.
import fs from 'node:fs/promises';

const listening = '0A';

/** Reads Linux's /proc. Errors are ignored, because a process can exit while it is being inspected. */
export async function portsFromProc(pids: readonly number[]): Promise<number[]> {
  const handles = await Promise.all(
    pids.map(async (pid) => {
      const names = await fs.readdir(`/proc/${pid}/fd`).catch(() => []);
      return Promise.all(
        names.map((name) => fs.readlink(`/proc/${pid}/fd/${name}`).catch(() => '')),
      );
    }),
  );
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => fs.readFile(`/proc/net/${name}`, 'utf8').catch(() => '')),
  );
  return parsePorts([...handles.flat(), ...tables].join('\n'));
}

/** A POSIX script that prints what `parsePorts` reads. Without /proc, as on macOS, it asks `lsof`. */
export function portsScript(pids: readonly number[]): string {
  return `if [ -r /proc/net/tcp ]; then
      ls -l ${pids.map((pid) => `/proc/${pid}/fd/`).join(' ')}; cat /proc/net/tcp /proc/net/tcp6
    else
      PATH=$PATH:/usr/sbin lsof -nP -a -iTCP -sTCP:LISTEN -p ${pids.join()} -Fn
    fi 2>/dev/null; :`;
}

/** Reads the processes' open files followed by the kernel's TCP tables, or else the output of `lsof`. */
export function parsePorts(listing: string): number[] {
  const held = new Set(listing.match(/(?<=socket:\[)\d+/g));
  const fromProc = rowsOf(listing)
    .filter((fields) => fields[3] === listening && held.has(fields[9] ?? ''))
    .map(([, address = '']) => parseInt(address.slice(-4), 16));
  const fromLsof = [...listing.matchAll(/^n\S+:(\d+)$/gm)].map(([, port]) => Number(port));
  return sorted([...fromProc, ...fromLsof]);
}

/** Reads Windows' `netstat -ano`. It translates the word "listening", so look for a remote port of 0. */
export function parseNetstat(listing: string, pids: readonly number[]): number[] {
  const rows = rowsOf(listing).filter(
    (fields) =>
      fields[0] === 'TCP' && fields[2]?.endsWith(':0') && pids.includes(Number(fields.at(-1))),
  );
  return sorted(rows.map(([, address = '']) => Number(address.split(':').at(-1))));
}

function rowsOf(listing: string): string[][] {
  return listing.split('\n').map((row) => row.trim().split(/\s+/));
}

function sorted(ports: readonly number[]): number[] {
  return [...new Set(ports)].sort((a, b) => a - b);
}
