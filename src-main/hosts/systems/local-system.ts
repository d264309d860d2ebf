import type { System } from './system';

let loading: Promise<System> | undefined;

/** No system loads another's code. */
export function localSystem(): Promise<System> {
  return (loading ??= load());
}

async function load(): Promise<System> {
  if (process.platform === 'win32') return (await import('./windows')).windows;
  const { posix } = await import('./posix');
  return process.platform === 'linux'
    ? posix(new (await import('./linux-processes')).LinuxProcessTable())
    : posix((await import('./mac-processes')).macProcessTable());
}
