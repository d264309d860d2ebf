import fs from 'node:fs/promises';

const listening = '0A';

/** Returns the TCP ports that these local processes listen on. Outside Linux the list is empty. */
export async function listeningPorts(pids: readonly number[]): Promise<number[]> {
  // Errors are ignored, because a process can exit or close a file while it is being inspected.
  const handles = await Promise.all(
    pids.map(async (pid) => {
      const names = await fs.readdir(`/proc/${pid}/fd`).catch(() => []);
      return Promise.all(
        names.map((name) => fs.readlink(`/proc/${pid}/fd/${name}`).catch(() => '')),
      );
    }),
  );
  const held = new Set(handles.flat());
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => fs.readFile(`/proc/net/${name}`, 'utf8').catch(() => '')),
  );
  const ports = tables
    .flatMap((table) => table.split('\n'))
    .map((row) => row.trim().split(/\s+/))
    .filter((fields) => fields[3] === listening && held.has(`socket:[${fields[9]}]`))
    .map(([, address = '']) => parseInt(address.slice(-4), 16));
  return [...new Set(ports)].sort((a, b) => a - b);
}
