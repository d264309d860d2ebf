import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { sh } from '../../testing/folders';
import { expect, measure } from './support/bench';
import { now } from './support/clock';
import { median, report } from './support/figures';
import { commitWithNotes, editOfLine, inFigures, scaled, writeSources } from './support/projects';
import type { RunningApp } from './support/running-app';
import { cloneSourceTree } from './support/source-tree';
import { eventually, runTurn, useScriptedAgent } from './support/turns';

const dialog = '[role="dialog"]';

async function openPanelOnSession(app: RunningApp) {
  const scope = 'select[aria-label="Scope"]';
  await app.press('ctrl+d');
  await app.shows(scope);
  await app.inPage(({ find }, where) => {
    const field = find(where) as HTMLSelectElement;
    field.value = 'session';
    field.dispatchEvent(new Event('change', { bubbles: true }));
  }, scope);
  await eventually(app, ({ textOf }) => textOf('[aria-label="Diffs"]').includes('by the agent'));
  expect(await app.textOf(scope), 'The panel’s scope').toBe('session');
}

measure('500th turn', async ({ ours }) => {
  const { scratch } = ours;
  const [turns, rounds] = [scaled(500), 3];
  const notes = `${scratch.project}/notes.txt`;
  // Each turn has six lines to itself, so that the user's edits and the agent's never conflict.
  commitWithNotes(scratch, 6 * (turns + 2 * rounds + 1));
  useScriptedAgent(ours);
  let turn = 0;
  function editByHand() {
    const line = `line ${6 * turn + 3}`;
    const text = fs.readFileSync(notes, 'utf8');
    fs.writeFileSync(notes, text.replace(`${line}\n`, `${line}, by hand\n`));
  }

  const [first, last] = await ours.visit(async (app) => {
    const nextTurn = (options = {}) => runTurn(app, ours, [editOfLine(6 * turn++)], options);
    async function comeBackFromEditor() {
      await app.settle();
      editByHand();
      // The display has no window manager to hand the focus back.
      await app.inPage(() => dispatchEvent(new Event('focus')));
      await delay(200);
    }
    async function timeSends() {
      await openPanelOnSession(app);
      await app.clickOn(ours.composer);
      const times = [];
      while (times.length < rounds) {
        const { pressedAt } = await nextTurn({ beforeSend: comeBackFromEditor });
        times.push(scratch.agent.prompts.at(-1).at - pressedAt);
      }
      await app.clickOn('[aria-label="Close the panel"]');
      await app.clickOn(ours.composer);
      return median(times);
    }

    // This turn starts the agent, takes the folder's first checkpoint and gives the panel something to show.
    await app.clickOn(ours.composer);
    await nextTurn();
    const atFirst = await timeSends();
    while (turn < turns - 1) {
      if (turn % 10 === 0) editByHand();
      await nextTurn();
    }
    return [atFirst, await timeSends()];
  });
  report({
    measure: `Send at turn ${turns}, with the panel open and a file edited by hand`,
    unit: 'ms',
    holdfast: last,
    reference: { name: 'at the first turns', value: first },
    target: { ratio: 1.5 },
  });
});

/** Opens the dialog for the last turn, has every file ticked, and times its Undo until the dialog has gone. */
async function timeUndo(app: RunningApp) {
  await app.inPage(() =>
    [...document.querySelectorAll<HTMLElement>('[aria-label="Changed files"] button')]
      .findLast((button) => button.textContent.trim() === 'Undo')
      .click(),
  );
  const submit = `${dialog} [type="submit"]`;
  await eventually(app, ({ find }, where) => find(`${where} [type="checkbox"]`) !== null, dialog);
  await app.shows(dialog, 'Undo changes');
  await app.inPage((_, where) => {
    const all = [...document.querySelectorAll<HTMLInputElement>(`${where} [type="checkbox"]`)].find(
      (box) => (box.ariaLabel ?? box.labels[0]?.textContent)?.trim().startsWith('All files'),
    );
    if (all && !all.checked) all.click();
  }, dialog);
  await app.shows(`${submit}:enabled`);
  await app.settle();
  await app.inPage(({ find }, where) => find(where).scrollIntoView({ block: 'nearest' }), submit);
  await app.pointAt(submit);
  const clickedAt = await app.watch(({ next }) => next('pointerdown'), null, app.click);
  return (await eventually(app, ({ find }, where) => !find(where), dialog)) - clickedAt;
}

measure('mass restore', async ({ ours }) => {
  const { scratch } = ours;
  const count = scaled(20_000);
  const command = `find src -type f -exec sed -i s/pear/plum/ {} +`;
  writeSources(scratch, count);
  commitWithNotes(scratch);
  useScriptedAgent(ours);
  // Without optional locks, this leaves the index as it is.
  const changedFiles = () =>
    Number(sh(scratch, 'git --no-optional-locks status --porcelain | wc -l'));

  const samples = { git: [], holdfast: [] };
  await ours.visit(async (app) => {
    for (let round = 0; round < 3; round++) {
      // Neither is to pay for writing out the other's files.
      sh(scratch, `${command}; sync`);
      const startedAt = now();
      execFileSync('git', ['restore', 'src'], { cwd: scratch.project, env: scratch.environment });
      samples.git.push(now() - startedAt);

      await app.clickOn(ours.composer);
      await runTurn(app, ours, [{ command }]);
      expect(changedFiles(), 'The files that the turn changed').toBe(count);
      sh(scratch, 'sync');
      samples.holdfast.push(await timeUndo(app));
      expect(changedFiles(), 'The files that Undo left changed').toBe(0);
      await app.settle();
    }
  });
  report({
    measure: `Undo of ${inFigures(count)} files`,
    unit: 'ms',
    holdfast: median(samples.holdfast),
    reference: { name: 'git restore', value: median(samples.git) },
    target: { ratio: 4 },
  });
});

/** Reads, edits and short commands in turn, each after a second of thinking. */
function callsAtModelPace(count: number, { project, asks, word }) {
  const read = (toolCallId: string) => {
    const locations = [{ path: `${project}/notes.txt` }];
    const call = { toolCallId, title: 'Read notes.txt', kind: 'read', locations };
    return [
      { update: { sessionUpdate: 'tool_call', ...call, status: 'in_progress' } },
      { update: { sessionUpdate: 'tool_call_update', toolCallId, status: 'completed' } },
    ];
  };
  const calls = [
    (index: number) => read(`${word}-${index}`),
    (index: number) => [{ edit: 'notes.txt', from: 'end\n', to: `${word} ${index}\nend\n`, asks }],
    (index: number) => [
      { command: index % 2 ? 'ls' : `echo ${word} ${index} >> progress.txt`, asks },
    ],
  ];
  return Array.from({ length: count }, (_, index) => [
    { pause: 1000 },
    ...calls[index % calls.length](index),
  ]).flat();
}

for (const asks of [true, false]) {
  measure(`sixty calls ${asks ? 'asked' : 'unasked'}`, async ({ ours }) => {
    const { scratch } = ours;
    const { project } = scratch;
    const [files, calls] = [scaled(30_000), scaled(60)];
    cloneSourceTree(scratch, files);
    scratch.write('orchard/notes.txt', 'line 0\nend\n');
    const switchTo = (checkpoints: boolean) =>
      scratch.settings({ permissionMode: 'allow', projects: { [project]: { checkpoints } } });
    switchTo(true);

    const [on, off] = await ours.visit(async (app) => {
      async function timeTurn(hasCheckpoints: boolean) {
        switchTo(hasCheckpoints);
        const word = hasCheckpoints ? 'on' : 'off';
        const steps = callsAtModelPace(calls, { project, asks, word });
        const options = { hasCheckpoints, beforeSend: () => app.settle() };
        const { pressedAt, endedAt } = await runTurn(app, ours, steps, options);
        expect(fs.readFileSync(`${project}/notes.txt`, 'utf8')).toContain(`${word} 1\n`);
        return endedAt - pressedAt;
      }
      // This turn starts the agent and takes the folder's first checkpoint.
      await app.clickOn(ours.composer);
      await runTurn(app, ours, [editOfLine(0)]);
      return [await timeTurn(true), await timeTurn(false)];
    });
    const manner = asks ? 'that ask, under Allow all' : 'that do not ask';
    report({
      measure: `A turn of ${calls} calls ${manner}, on ${inFigures(files)} files`,
      unit: 'ms',
      holdfast: on,
      reference: { name: 'with no checkpoints', value: off },
      target: { ratio: 1.1 },
    });
  });
}
