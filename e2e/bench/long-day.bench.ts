import { execFileSync } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { sh } from '../../testing/folders';
import { expect, measure } from './support/bench';
import { now } from './support/clock';
import type { Holdfast } from './support/contenders';
import { interleave, median, report } from './support/figures';
import { commitWithNotes, editOfLine, inFigures, scaled, writeSources } from './support/projects';
import type { RunningApp } from './support/running-app';
import { eventually, runTurn, useScriptedAgent } from './support/turns';

/** From a click on a session's row to the frame that shows its last reply. */
async function timeOpening(app: RunningApp, { transcript }: Holdfast, { link, ending }) {
  await app.pointAt(`nav a[href="${link}"]`);
  const elapsed = await app.watch(
    async ({ next, frameWhen }, [log, text]) => {
      const isShown = () =>
        [...document.querySelectorAll(`${log} p`)].some(
          (one) => one.textContent === text && one.checkVisibility({ visibilityProperty: true }),
        );
      const clickedAt = await next('pointerdown');
      return (await frameWhen(isShown)) - clickedAt;
    },
    [transcript, ending],
    app.click,
  );
  await delay(300);
  return elapsed;
}

measure('500 turns', async ({ ours }) => {
  const [early, late] = [scaled(100), scaled(500)];
  commitWithNotes(ours.scratch, late + 10);
  useScriptedAgent(ours);
  let line = 0;

  await ours.visit(async (app) => {
    const runTurns = async (count: number) => {
      for (let turn = 0; turn < count; turn++) await runTurn(app, ours, [editOfLine(line++)]);
    };
    const memoryAtRest = async () => {
      await delay(20_000);
      return app.memory;
    };
    const shownSession = async (name: string) => ({
      name,
      link: await app.inPage(({ find }) => find('nav a[aria-current]').getAttribute('href')),
      ending: (await app.textOf(ours.transcript)).match(/Done with m\d+x\./g).at(-1),
    });

    await app.clickOn(ours.composer);
    await runTurns(early);
    const before = await memoryAtRest();
    await runTurns(late - early);
    report({
      measure: `Memory after ${late} turns, at rest`,
      unit: 'MB',
      holdfast: await memoryAtRest(),
      reference: { name: `after ${early}`, value: before },
      target: { ratio: 1.1 },
    });

    const sessions = [await shownSession('long')];
    for (const name of ['short', 'between']) {
      await app.press('ctrl+n');
      await app.settle();
      await runTurns(5);
      sessions.push(await shownSession(name));
    }
    const between = sessions.pop();
    const times = await interleave(sessions, 15, async (session) => {
      const elapsed = await timeOpening(app, ours, session);
      await timeOpening(app, ours, between);
      return elapsed;
    });
    report({
      measure: `Opening a session of ${late} turns with changes`,
      unit: 'ms',
      holdfast: median(times.long),
      reference: { name: 'of 5 turns', value: median(times.short) },
      target: { ratio: 1.1 },
    });
  });
});

measure('mass commit', async ({ ours }) => {
  const { scratch } = ours;
  const count = scaled(20_000);
  writeSources(scratch, count);
  commitWithNotes(scratch);
  sh(scratch, 'git config user.name Tester; git config user.email tester@example.com');
  useScriptedAgent(ours);
  let round = 0;
  const changeAll = () =>
    sh(scratch, `find src -type f -exec sed -i 's/$/ ${++round}/' {} +; sync`);
  const submit = '[role="dialog"] [type="submit"]:enabled';

  const samples = { git: [], holdfast: [] };
  await ours.visit(async (app) => {
    await app.clickOn(ours.composer);
    await runTurn(app, ours, [editOfLine(0)]);
    for (let sample = 1; sample <= 3; sample++) {
      changeAll();
      const startedAt = now();
      execFileSync('git', ['commit', '-qam', 'By git'], {
        cwd: scratch.project,
        env: scratch.environment,
      });
      samples.git.push(now() - startedAt);

      changeAll();
      await app.press('ctrl+k');
      await app.shows('[cmdk-input]');
      await app.type('commit\n');
      await eventually(app, ({ find }, where) => find(where) !== null, submit);
      await app.settle();
      await app.pointAt(submit);
      const clickedAt = await app.watch(({ next }) => next('pointerdown'), null, app.click);
      const endedAt = await eventually(
        app,
        ({ textOf }, [log, times]) => textOf(log).split('Committed').length > times,
        [ours.transcript, sample] as const,
      );
      samples.holdfast.push(endedAt - clickedAt);
      expect(sh(scratch, 'git status --porcelain'), 'What the commit left out').toBe('');
      await app.settle();
    }
  });
  report({
    measure: `Commit of ${inFigures(count)} files`,
    unit: 'ms',
    holdfast: median(samples.holdfast),
    reference: { name: 'git commit -a', value: median(samples.git) },
    target: { ratio: 2 },
  });
});
