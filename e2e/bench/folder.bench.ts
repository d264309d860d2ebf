import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { sh } from '../../testing/folders';
import { measure } from './support/bench';
import { now } from './support/clock';
import { median, report } from './support/figures';
import { cloneSourceTree } from './support/source-tree';

const rounds = 9;

for (const count of [3000, 30_000]) {
  measure(`checkpoint ${count}`, async ({ ours }) => {
    const { scratch } = ours;
    const { agent, project } = scratch;
    const names = cloneSourceTree(scratch, count);
    const timeGit = (...args: string[]) => {
      const startedAt = now();
      execFileSync('git', args, { cwd: project, env: scratch.environment, stdio: 'ignore' });
      return now() - startedAt;
    };
    sh(scratch, 'git init -q --bare ../empty');
    const addAll = timeGit('--git-dir=../empty', '--work-tree=.', 'add', '-A');
    const switchTo = (checkpoints: boolean) =>
      scratch.settings({ projects: { [project]: { checkpoints } } });
    switchTo(false);
    agent.on('wait', { say: 'Waiting' }, { untilCancelled: true });

    const samples = { status: [], off: [], on: [], changed: [], stopOff: [], stopOn: [] };
    const first = await ours.visit(async (app) => {
      let sent = 0;
      async function send(checkpoints: boolean, text = `m${++sent}x`) {
        switchTo(checkpoints);
        await app.type(text);
        await app.settle();
        const pressedAt = await app.watch(
          ({ next }) => next('keydown'),
          null,
          () => app.press('Return'),
        );
        await (text === 'wait'
          ? app.shows(ours.status, 'Running')
          : app.shows(ours.transcript, `echo: ${text}`));
        return agent.prompts.at(-1).at - pressedAt;
      }
      async function stop(checkpoints: boolean) {
        await send(checkpoints, 'wait');
        await app.pointAt(ours.stop);
        const elapsed = await app.watch(
          async ({ next, frameWhen, textOf }, status) => {
            const clickedAt = await next('pointerdown');
            return (await frameWhen(() => textOf(status) === 'Stopped')) - clickedAt;
          },
          ours.status,
          app.click,
        );
        await app.clickOn(ours.composer);
        return elapsed;
      }

      await app.clickOn(ours.composer);
      // With its agent warm, typing starts no capture, so the next Send waits for all of it.
      await send(false);
      const firstSend = await send(true);
      for (let round = 0; round < rounds; round++) {
        samples.off.push(await send(false));
        samples.on.push(await send(true));
        await app.settle();
        samples.status.push(timeGit('status', '--porcelain'));
        fs.appendFileSync(`${project}/${names[round * 100]}`, '\n');
        samples.changed.push(await send(true));
        samples.stopOff.push(await stop(false));
        samples.stopOn.push(await stop(true));
      }
      return firstSend;
    });

    const on = `on ${count.toLocaleString('en')} files`;
    const status = { name: 'git status', value: median(samples.status) };
    const added = (times: number[]) =>
      ({ unit: 'ms', holdfast: median(times) - median(samples.off) }) as const;
    report({
      measure: `A checkpoint’s share of a Send, ${on}`,
      ...added(samples.on),
      reference: status,
      target: { ratio: 1.5, plusMs: 20 },
    });
    report({
      measure: `The same with one file changed, ${on}`,
      ...added(samples.changed),
      reference: status,
      target: { ratio: 2.5, plusMs: 20 },
    });
    report({
      measure: `A clone’s first capture, ${on}`,
      ...added([first]),
      reference: { name: 'git add -A', value: addAll },
      target: { ratio: 0.25 },
    });
    report({
      measure: `Stop click to Stopped, ${on}`,
      unit: 'ms',
      holdfast: median(samples.stopOn),
      reference: { name: 'with no checkpoints', value: median(samples.stopOff) },
      target: { ratio: 1, plusMs: 17 },
    });
  });
}

measure('worktree', async ({ ours }) => {
  const { scratch } = ours;
  const { agent, project } = scratch;
  cloneSourceTree(scratch, 30_000);
  scratch.settings({ projects: { [project]: { worktree: true } } });
  const samples = { git: [], holdfast: [] };

  await ours.visit(async (app) => {
    await app.clickOn(ours.composer);
    for (let round = 0; round < 5; round++) {
      // Neither is to pay for writing out the other's files.
      sh(scratch, 'sync');
      const startedAt = now();
      execFileSync('git', ['worktree', 'add', '-q', `../plain-${round}`], {
        cwd: project,
        env: scratch.environment,
      });
      samples.git.push(now() - startedAt);
      sh(scratch, 'sync');

      await app.type(`m${round}x`);
      await app.settle();
      const pressedAt = await app.watch(
        ({ next }) => next('keydown'),
        null,
        () => app.press('Return'),
      );
      await app.shows(ours.transcript, `echo: m${round}x`);
      samples.holdfast.push(agent.prompts.at(-1).at - pressedAt);
      await app.settle();
      await app.press('ctrl+n');
      await app.shows('main h2', 'What should happen');
    }
  });
  report({
    measure: 'Send to the agent in a new worktree, on 30,000 files',
    unit: 'ms',
    holdfast: median(samples.holdfast),
    reference: { name: 'git worktree add', value: median(samples.git) },
    target: { ratio: 1.5 },
  });
});
