import { test } from '../../support/app';
import { ModelServer } from '../../../testing/model-server';
import { Floor, Holdfast, Peer, type Contender } from './contenders';

interface Fixtures {
  model: ModelServer;
  /** Removes a contender at the end of the measure. */
  enter: <One extends Contender>(contender: One) => One;
  ours: Holdfast;
  floor: Floor;
  /** The peer, or nothing if it is left out. */
  peers: Peer[];
}

export const measure = test.extend<Fixtures>({
  model: async ({}, use) => {
    const model = await ModelServer.start();
    await use(model);
    model.stop();
  },
  enter: async ({}, use) => {
    const entered: Contender[] = [];
    await use((contender) => (entered.push(contender), contender));
    for (const contender of entered) await contender.remove();
  },
  ours: ({ enter, display, model }, use) => use(enter(new Holdfast(display, model))),
  floor: ({ enter, display }, use) => use(enter(new Floor(display))),
  peers: ({ enter, display, model }, use) =>
    use(process.env.BENCH_NO_PEER ? [] : [enter(new Peer(display, model))]),
});

/** A first launch makes a database and fills caches, which no later one does. */
export async function warmUp(contenders: Contender[]) {
  for (const contender of contenders) await contender.visit((app) => contender.tryComposer(app));
}

export { expect } from '@playwright/test';
