import { setTimeout as delay } from 'node:timers/promises';
import { expect, measure, warmUp } from './support/bench';
import type { Holdfast, Peer } from './support/contenders';
import { interleave, median, p95, report } from './support/figures';
import { keysToFrames, paces } from './support/key-to-frame';
import type { RunningApp } from './support/running-app';
import { longestStall } from './support/stalls';
import { serveStreams, type Stream } from './support/streams';

type Client = Holdfast | Peer;

/** Under a stream the peer keeps both cores busy, and may not keep the keys' pace. Its figures show that. */
const mostStretch = { holdfast: 1.4, peer: Infinity };

/** The number in the last heading that the page shows. */
async function sectionShown(app: RunningApp, { transcript }: Client) {
  const headings = [...(await app.textOf(transcript)).matchAll(/Step (\d+):/g)];
  return Number(headings.at(-1)?.[1] ?? 0);
}

async function clickToClosed(app: RunningApp, client: Client, stream: Stream) {
  await app.pointAt(client.stop);
  stream.expectFlowing();
  const clickedAt = await app.watch(({ next }) => next('pointerdown'), null, app.click);
  const closedAt = await stream.closedAt;
  await app.inPage(({ frameWhen, find }, stop) => frameWhen(() => !find(stop)), client.stop);
  return closedAt - clickedAt;
}

measure('stream', async ({ ours, peers, model }) => {
  const start = serveStreams(model);
  const all = [ours, ...peers];
  await warmUp(all);
  const rounds = await interleave(all, 3, (client) =>
    client.visit(async (app) => {
      await app.settle();
      const stream = await start(app, client);
      await app.clickOn(client.composer);
      await delay(2000);

      const shownBefore = await sectionShown(app, client);
      const keys = await keysToFrames(app, client, paces.held, mostStretch[client.name]);
      const { memory } = app;
      const slowerKeys = await keysToFrames(app, client, paces.typed, mostStretch[client.name]);
      expect(await sectionShown(app, client), 'The page’s progress').toBeGreaterThan(shownBefore);

      // Stop gives way to Send in the peer while its Composer holds text.
      await client.clear(app);
      const stops = [await clickToClosed(app, client, stream)];
      while (stops.length < 3) {
        const another = await start(app, client);
        await delay(1500);
        stops.push(await clickToClosed(app, client, another));
      }
      return { keys, slowerKeys, memory, stops };
    }),
  );

  const compare = (figure: string, summary: typeof median) => {
    const of = (name: string) => summary(rounds[name]?.flatMap((round) => round[figure]));
    return { holdfast: of('holdfast'), reference: { name: 'peer', value: of('peer') } };
  };
  report({
    measure: 'Key to frame, p95, during a stream',
    unit: 'ms',
    ...compare('keys', p95),
  });
  report({ measure: 'The same, at half the pace', unit: 'ms', ...compare('slowerKeys', p95) });
  report({
    measure: 'Memory during a stream',
    unit: 'MB',
    ...compare('memory', median),
    target: { ratio: 0.4 },
  });
  report({
    measure: 'Stop click to the model’s connection closed',
    unit: 'ms',
    ...compare('stops', median),
    target: { ratio: 0.5 },
  });
});

measure('load', async ({ ours, model }) => {
  const start = serveStreams(model);
  await ours.visit(async (app) => {
    const streams: Stream[] = [];
    while (streams.length < 20) {
      streams.push(await start(app, ours));
      await app.press('ctrl+n');
      await app.inPage(({ frameWhen, find }, log) => frameWhen(() => !find(log)), ours.transcript);
    }

    await app.clickOn(ours.composer);
    const keys: number[] = [];
    const stall = await longestStall(app, 'inMain', async () => {
      keys.push(...(await keysToFrames(app, ours)), ...(await keysToFrames(app, ours)));
    });
    for (const stream of streams) stream.expectFlowing();

    // The app has kept up, rather than leaving the streams to wait in their sockets.
    const sent = streams.at(-1).section;
    await app.clickOn('nav a[href^="#"][aria-description*="Running"]');
    await app.shows(ours.transcript, 'Step ');
    await expect.poll(() => sectionShown(app, ours)).toBeGreaterThanOrEqual(sent);

    const under = 'with twenty sessions streaming';
    report({ measure: `Longest stall of the main process ${under}`, unit: 'ms', holdfast: stall });
    report({ measure: `Key to frame, p95, ${under}`, unit: 'ms', holdfast: p95(keys) });
  });
});
