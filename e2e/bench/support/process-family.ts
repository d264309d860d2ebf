import fs from 'node:fs';

/** Empty if the process has ended meanwhile. */
function read(pid: number, name: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ESRCH'].includes(error.code)) return '';
    throw error;
  }
}

/** Some processes, and all that descend from them. */
function familyOf(roots: number[]) {
  const pids = fs.readdirSync('/proc').map(Number).filter(Boolean);
  const all = pids.map((pid) => {
    const fields = read(pid, 'stat').split(') ').at(-1).split(' ').map(Number);
    return { pid, parent: fields[1], ticks: fields[11] + fields[12] };
  });
  const family = all.filter(({ pid }) => roots.includes(pid));
  for (const { pid } of family) family.push(...all.filter(({ parent }) => parent === pid));
  return family;
}

const sum = (numbers: number[]) => numbers.reduce((total, one) => total + one, 0);

export const processorMsOf = (roots: number[]) =>
  sum(familyOf(roots).map(({ ticks }) => ticks)) * 10;

/** The proportional set size, in megabytes. */
export function memoryOf(roots: number[]): number {
  const sizes = familyOf(roots).map(({ pid }) => /^Pss: +(\d+)/m.exec(read(pid, 'smaps_rollup')));
  const kilobytes = sizes.filter(Boolean).map(([, size]) => Number(size));
  if (kilobytes.length < 3) throw new Error('Too few processes were found for an Electron app.');
  return sum(kilobytes) / 1024;
}
