import type { Update } from '../../runtimes/runtime';

/**
 * Converts an update that came while the user or Holdfast was stopping the turn. Runtimes report the work
 * that was cut off as a failure.
 */
export function asStopped(update: Update): Update {
  if (update.type === 'task' && update.patch.status === 'failed') {
    return { ...update, patch: { ...update.patch, status: 'stopped' } };
  }
  if (update.type !== 'tool' && update.type !== 'shell') return update;
  const hasFailed = update.patch.status === 'failed' || !!update.patch.exitCode;
  return hasFailed ? { ...update, patch: { ...update.patch, status: 'stopped' } } : update;
}
