// Ends processes for `ProcessScope` and `ProcessLedger`, which decide what belongs to Holdfast. The reaper
// signals only what their `find` function returns, and calls `find` again after every round, because a dying
// process may start others. It never waits for ever: processes that survive SIGTERM and then SIGKILL
// are returned, for the caller to report.

import assert from 'node:assert';
import { setTimeout as delay } from 'node:timers/promises';
import type { Host, ProcessInfo } from '../host';
import { identityKey } from './process-family';

const killAfterMs = 500;
const giveUpAfterMs = 2500;
const pollMs = 20;

export async function reap(host: Host, find: () => Promise<ProcessInfo[]>): Promise<ProcessInfo[]> {
  const warned = new Set<string>();
  let targets = await find();
  const started = performance.now();
  let killed = false;

  while (targets.length > 0) {
    assert(
      targets.every(({ pid }) => pid > 1 && pid !== host.ownPid),
      'Never signal init or Holdfast itself.',
    );
    const elapsed = performance.now() - started;
    if (killed && elapsed > giveUpAfterMs) break;

    if (elapsed >= killAfterMs) {
      await host.signal(targets, 'SIGKILL');
      killed = true;
    } else {
      const unwarned = targets.filter((target) => !warned.has(identityKey(target)));
      for (const target of unwarned) warned.add(identityKey(target));
      await host.signal(unwarned, 'SIGTERM');
    }
    await delay(pollMs);
    targets = await find();
  }
  return targets;
}
