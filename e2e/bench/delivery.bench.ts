import fs from 'node:fs';
import type { ModelServer } from '../../testing/model-server';
import { expect, measure, warmUp } from './support/bench';
import { now } from './support/clock';
import { Holdfast, type Peer } from './support/contenders';
import { interleave, median, report } from './support/figures';
import type { RunningApp } from './support/running-app';
import { cloneSourceTree } from './support/source-tree';

/** Echoes every message. Returns the times at which they arrive, without side requests such as a title's. */
function serveEchoes(model: ModelServer): number[] {
  const arrivals: number[] = [];
  model.reply(function answer(writer, request) {
    model.reply(answer);
    if (!request.body.tools?.length) return writer.text('Orchard work');
    arrivals.push(now());
    writer.text(`echo: ${request.messages.at(-1).text}`);
  });
  return arrivals;
}

/** Types a message, sends it and waits for the end of its turn. Returns when Enter went down. */
async function converse(app: RunningApp, client: Holdfast | Peer, text: string) {
  await app.clickOn(client.composer);
  await app.type(text, 70);
  const pressedAt = await app.watch(
    ({ next }) => next('keydown'),
    null,
    () => app.press('Return'),
  );
  await app.shows(client.transcript, `echo: ${text}`);
  await app.inPage(({ frameWhen, find }, stop) => frameWhen(() => !find(stop)), client.stop);
  return pressedAt;
}

const firstMessage = 'please tell me why the parser drops a line';

measure('send', async ({ ours, model, enter, display }) => {
  const scripted = enter(new Holdfast(display, model, 'scripted'));
  const { agent } = scripted.scratch;
  scripted.scratch.settings({});
  agent.plan({ startMs: 600 });
  const arrivals = serveEchoes(model);

  async function enterToArrival(app: RunningApp, client: Holdfast, text: string) {
    const pressedAt = await converse(app, client, text);
    return (client === ours ? arrivals.at(-1) : agent.prompts.at(-1).at) - pressedAt;
  }

  await warmUp([ours, scripted]);
  const rounds = await interleave([ours, scripted], 3, (client) =>
    client.visit(async (app) => {
      const first = await enterToArrival(app, client, firstMessage);
      return { first, next: await enterToArrival(app, client, 'and then') };
    }),
  );
  for (const [name, kind] of [
    ['holdfast', 'the built-in agent’s model'],
    ['scripted', 'an ACP agent'],
  ]) {
    report({
      measure: `First Send to its arrival at ${kind}`,
      unit: 'ms',
      holdfast: median(rounds[name].map(({ first }) => first)),
      beside: { 'a follow-up': median(rounds[name].map(({ next }) => next)) },
    });
  }
});

measure('large project', async ({ ours, peers, model }) => {
  const arrivals = serveEchoes(model);
  const all = [ours, ...peers];
  const [names] = all.map(({ scratch }) => cloneSourceTree(scratch, 30_000));
  await warmUp(all);
  let sent = 0;
  const rounds = await interleave(all, 3, (client) =>
    client.visit(async (app) => {
      const sends = [];
      for (const state of ['opened', 'same', 'changed', 'same', 'changed', 'same', 'changed']) {
        const file = `${client.scratch.project}/${names[++sent * 100]}`;
        if (state === 'changed') fs.appendFileSync(file, '\n');
        await app.settle();
        const pressedAt = await converse(app, client, `${firstMessage} ${sent}`);
        sends.push({ state, ms: arrivals.at(-1) - pressedAt });
      }
      return sends;
    }),
  );
  for (const peer of peers) expect(peer.snapshots, 'The peer’s snapshots').not.toEqual([]);

  for (const [state, title] of Object.entries({
    same: 'Send to the model’s request, checkpoint included, on 30,000 files',
    changed: 'The same with one file changed',
    opened: 'The same for the first Send of a launch',
  })) {
    const of = (name: string) =>
      median(rounds[name]?.filter((one) => one.state === state).map(({ ms }) => ms));
    report({
      measure: title,
      unit: 'ms',
      holdfast: of('holdfast'),
      reference: { name: 'peer', value: of('peer') },
      target: { ratio: 0.5 },
    });
  }
});
