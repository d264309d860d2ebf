import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { agentDefinitions } from '../../src-main/agents/agent-definitions';
import { configurations, type AgentId } from '../agents/support/configurations';
import { installAgent } from '../agents/support/install-agent';
import { ModelServer } from '../agents/support/model-server';
import { BareClient } from './support/bare-client';
import { measure as base } from './support/bench';
import type { Holdfast } from './support/contenders';
import { interleave, median, report } from './support/figures';
import type { RunningApp } from './support/running-app';

const frameMs = 1000 / 60;

/** How long a reply streams before it is stopped. */
const streamMs = 300;

const stops = 8;

const measure = base.extend<{ dialects: ModelServer }>({
  dialects: async ({}, use) => {
    const server = await ModelServer.start();
    await use(server);
    await server.stop();
  },
});

async function clickToStopped(
  app: RunningApp,
  ours: Holdfast,
  message: string,
  opening: string,
  waitMs: number,
) {
  await ours.send(app, message);
  await app.shows(ours.transcript, `${opening} word0`);
  await Promise.all([app.pointAt(ours.stop), delay(streamMs)]);
  await app.shows(ours.status, 'Running');
  return app.watch(
    async ({ next, frameWhen, textOf }, status) => {
      const clickedAt = await next('pointerdown');
      return (await frameWhen(() => textOf(status) === 'Stopped')) - clickedAt;
    },
    ours.status,
    () => delay(waitMs).then(app.click),
  );
}

for (const { id, name, command, args } of agentDefinitions({ agents: {} })) {
  if (!(id in configurations)) continue;

  measure(`cancel ${id}`, async ({ ours, scratch, dialects }) => {
    installAgent(id as AgentId, ours.scratch.home, dialects.origin);
    ours.scratch.settings({ defaultAgent: id });
    const bin = installAgent(id as AgentId, scratch.home, dialects.origin);
    const bare = new BareClient(path.join(bin, command), args, scratch);
    await bare.open();

    let turns = 0;
    let clicks = 0;
    const times = await ours.visit((app) =>
      interleave([{ name: 'bare' }, ours], 1 + stops, (client) => {
        const [message, opening] = [`count ${++turns} up`, `Reply ${turns}`];
        dialects.on(message, { stream: opening });
        // The click follows a frame, so without a wait each would fall at one point between two.
        return client === ours
          ? clickToStopped(app, ours, message, opening, (clicks++ * frameMs) / stops)
          : bare.timeCancel(message, streamMs);
      }),
    );
    await bare.close();

    // An agent's first cancel runs cold code.
    report({
      measure: `Stop click to Stopped, ${name}`,
      unit: 'ms',
      holdfast: median(times.holdfast.slice(1)),
      reference: { name: 'bare client', value: median(times.bare.slice(1)) },
    });
  });
}
