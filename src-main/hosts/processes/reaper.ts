import { setTimeout as delay } from 'node:timers/promises';
import type { Host, ProcessInfo } from '../host';
import { identityKey } from './process-family';

const killAfterMs = 500;
const giveUpAfterMs = 2500;
const pollMs = 20;

/**
 * Ends whatever `find` returns: TERM, then KILL. It asks again until there is nothing, because a
 * dying process may start others. Returns the survivors.
 */
export async function reap(host: Host, find: () => Promise<ProcessInfo[]>): Promise<ProcessInfo[]> {
  const warned = new Set<string>();
  let targets = await find();
  const started = performance.now();
  let killed = false;

  while (targets.length > 0) {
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
