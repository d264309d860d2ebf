import { measure, warmUp } from './support/bench';
import { now } from './support/clock';
import { Holdfast } from './support/contenders';
import { interleave, median, report } from './support/figures';
import type { RunningApp } from './support/running-app';

measure('send', async ({ ours, model, enter, display }) => {
  const scripted = enter(new Holdfast(display, model, 'scripted'));
  const { agent } = scripted.scratch;
  scripted.scratch.settings({});
  agent.plan({ startMs: 600 });
  const arrivals: number[] = [];
  model.reply(function answer(writer, request) {
    model.reply(answer);
    if (request.body.tools?.length) arrivals.push(now());
    writer.text(`echo: ${request.messages.at(-1).text}`);
  });

  async function enterToArrival(app: RunningApp, client: Holdfast, text: string) {
    await app.type(text, 70);
    const pressedAt = await app.watch(
      ({ next }) => next('keydown'),
      null,
      () => app.press('Return'),
    );
    await app.shows(client.transcript, `echo: ${text}`);
    await app.shows(client.status, 'Idle');
    return (client === ours ? arrivals.at(-1) : agent.prompts.at(-1).at) - pressedAt;
  }

  await warmUp([ours, scripted]);
  const rounds = await interleave([ours, scripted], 3, (client) =>
    client.visit(async (app) => {
      await app.clickOn(client.composer);
      const first = await enterToArrival(app, client, 'please tell me why the parser drops a line');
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
