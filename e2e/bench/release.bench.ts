// Two everyday actions, against the release from before checkpoints, review and worktrees were added.
import { setTimeout as delay } from 'node:timers/promises';
import { measure, warmUp } from './support/bench';
import { Holdfast } from './support/contenders';
import { interleave, median, report } from './support/figures';
import { builtRelease } from './support/seeds';

const release = 'a5ffff8';

measure('against the release', async ({ ours, enter, display, model }) => {
  const released = enter(new Holdfast(display, model, release));
  released.checkout = await builtRelease(release);
  ours.scratch.settings({ projects: { [ours.project]: { checkpoints: false } } });
  released.scratch.settings({});
  await warmUp([ours, released, ours, released]);
  let sent = 0;

  const rounds = await interleave([ours, released], 7, (client) =>
    client.visit(async (app) => {
      const send = async () => {
        const text = `please tell me why the parser drops line ${++sent}.`;
        await app.press('ctrl+n');
        await app.settle();
        await app.type(text, 70);
        const pressedAt = await app.watch(
          ({ next }) => next('keydown'),
          null,
          () => app.press('Return'),
        );
        await app.shows(client.transcript, `echo: ${text}`);
        await app.shows(client.status, 'Idle');
        const link = await app.inPage(({ find }) =>
          find('nav a[aria-current]').getAttribute('href'),
        );
        return { text, link, ms: client.scratch.agent.prompts.at(-1).at - pressedAt };
      };
      const sessions = [await send(), await send()];
      await app.settle();

      const openings = [];
      for (const { text, link } of [...sessions, ...sessions]) {
        await app.pointAt(`nav a[href="${link}"]`);
        const elapsed = await app.watch(
          async ({ next, frameWhen, textOf }, [log, ending]) => {
            const clickedAt = await next('pointerdown');
            return (await frameWhen(() => textOf(log).includes(ending))) - clickedAt;
          },
          [client.transcript, `echo: ${text}`],
          app.click,
        );
        openings.push(elapsed);
        await delay(300);
      }
      return { sends: [sessions[0].ms], openings };
    }),
  );

  const titles = {
    sends: 'First Send to an ACP agent, with checkpoints off',
    openings: 'Opening a short session',
  };
  for (const [figure, title] of Object.entries(titles)) {
    const of = (name: string) => median(rounds[name].flatMap((round) => round[figure]));
    report({
      measure: title,
      unit: 'ms',
      holdfast: of('holdfast'),
      reference: { name: release, value: of(release) },
      target: { ratio: 1 },
    });
  }
});
