import { setTimeout as delay } from 'node:timers/promises';
import type { Services } from '../api/services';
import { backUpIfDue } from '../database/backups';
import { preloadAgent } from '../runtimes/start-agent';
import { freeSpace } from './free-space';

const firstAfterMs = 10_000;
const againAfterMs = 60 * 60_000;

/** The work that typing does not need. Call it once the first page has what it needs. */
export async function keepHouse(services: Services): Promise<void> {
  const { hosts, agents, index, log, dataFolder } = services;
  const attempt = (what: string, work: Promise<unknown>): Promise<unknown> =>
    work.catch((error: unknown) => log(`Could not ${what}`, error));

  agents.findSoon();
  await attempt('end what the last launch left', services.cleanHost(hosts.local));
  await attempt('load the agent’s code', preloadAgent(services, agents.defaults().agent));
  for (let waitMs = firstAfterMs; ; waitMs = againAfterMs) {
    await delay(waitMs, null, { ref: false });
    await attempt('back up the database', backUpIfDue(dataFolder));
    await attempt('free space', freeSpace(services));
    await index.catchUp();
  }
}
