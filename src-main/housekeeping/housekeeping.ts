import { setTimeout as delay } from 'node:timers/promises';
import type { LibraryParts } from '../library/library-parts';
import { backUpIfDue } from '../database/backups';
import type { AgentDirectory } from '../runtimes/agent-directory';
import type { AgentStarter } from '../runtimes/agent-starter';

const firstAfterMs = 10_000;
const againAfterMs = 60 * 60_000;

interface HousekeepingParts extends Pick<
  LibraryParts,
  'hosts' | 'ledger' | 'checkpointer' | 'index' | 'log'
> {
  readonly dataFolder: string;
  readonly agents: AgentDirectory;
  readonly starter: AgentStarter;
}

/**
 * Runs the background work that start-up postpones, and then cleans up every hour. Call it once the first
 * window has loaded, so that it does not delay typing.
 */
export async function runHousekeeping(
  parts: HousekeepingParts,
  freeSpace: () => Promise<void>,
): Promise<void> {
  const { hosts, ledger, agents, starter, index, log, dataFolder } = parts;
  const attempt = (what: string, work: Promise<unknown>): Promise<unknown> =>
    work.catch((error: unknown) => log(`Could not ${what}`, error));

  agents.findSoon();
  await attempt('end what the last launch left', ledger.clean(hosts.local));
  await attempt(
    'close the turns that it left open',
    Promise.try(() => parts.checkpointer.recover(hosts.local)),
  );
  await attempt('load the agent’s code', starter.preload(agents.defaults().agent));
  for (let waitMs = firstAfterMs; ; waitMs = againAfterMs) {
    await delay(waitMs, null, { ref: false });
    await attempt('back up the database', backUpIfDue(dataFolder));
    await attempt('free space', freeSpace());
    await index.catchUp();
  }
}
