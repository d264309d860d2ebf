import type { Update } from '../../runtimes/runtime';

/** Converts an update that came after Stop. Runtimes report the work that Stop cut off as a failure. */
export function afterStop(update: Update): Update {
  if (update.type === 'task' && update.patch.status === 'failed') {
    return { ...update, patch: { ...update.patch, status: 'stopped' } };
  }
  if (update.type !== 'tool' && update.type !== 'shell') return update;
  const hasFailed = update.patch.status === 'failed' || !!update.patch.exitCode;
  return hasFailed ? { ...update, patch: { ...update.patch, status: 'stopped' } } : update;
}
