import { LinuxProcessTable } from './linux-processes';
import { macProcessTable } from './mac-processes';
import type { System } from './system';

let loading: Promise<System> | undefined;

/** The Windows code is imported lazily, because its native library does not ship on other systems. */
export function localSystem(): Promise<System> {
  return (loading ??= load());
}

async function load(): Promise<System> {
  if (process.platform === 'win32') return (await import('./windows')).windows;
  const { posix } = await import('./posix');
  return posix(process.platform === 'linux' ? new LinuxProcessTable() : macProcessTable());
}
