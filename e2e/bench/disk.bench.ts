import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { projectRoot } from '../support/app';
import { sh } from '../../testing/folders';
import { expect, measure } from './support/bench';
import { Holdfast } from './support/contenders';
import { report } from './support/figures';
import { commitWithNotes, editOfLine, inFigures, scaled, writeSources } from './support/projects';
import type { RunningApp } from './support/running-app';
import { runTurn, useScriptedAgent } from './support/turns';

measure('shared store', async ({ ours }) => {
  const { scratch } = ours;
  const worktrees = 20;
  // Random bytes do not compress, so one copy of the project takes as much room as the project.
  writeSources(scratch, scaled(1000), () => randomBytes(64 * 1024));
  commitWithNotes(scratch);
  useScriptedAgent(ours);
  const megabytes = () => parseInt(sh(scratch, 'du -sk checkpoints', scratch.data)) / 1024;

  const ofProject = await ours.visit(async (app) => {
    await app.clickOn(ours.composer);
    await runTurn(app, ours, [editOfLine(0)]);
    await app.settle();
    const size = megabytes();

    scratch.settings({ projects: { [scratch.project]: { worktree: true } } });
    await app.settle();
    for (let line = 1; line <= worktrees; line++) {
      await app.press('ctrl+n');
      await app.shows('main h2', 'What should happen');
      await app.clickOn(ours.composer);
      await runTurn(app, ours, [editOfLine(line)]);
    }
    await app.settle();
    return size;
  });
  const folders = new Set(scratch.agent.prompts.map(({ cwd }) => cwd));
  expect(folders.size, 'The folders that turns ran in').toBe(worktrees + 1);
  report({
    measure: 'Checkpoints of a project and twenty one-line worktrees',
    unit: 'MB',
    holdfast: megabytes(),
    reference: { name: 'of the project alone', value: ofProject },
    target: { ratio: 1.2 },
  });
});

/** The pages that hold data, those still in the write-ahead log included. SQLite's module needs Electron's Node. */
function usedKilobytes(app: RunningApp, { scratch }: Holdfast) {
  return app.inMain(
    (_, { root, file }) => {
      const require = process.getBuiltinModule('node:module').createRequire(`${root}/`);
      const connection = new (require('better-sqlite3'))(file, { readonly: true });
      const [pages, free, size] = ['page_count', 'freelist_count', 'page_size'].map((name) =>
        connection.pragma(name, { simple: true }),
      );
      connection.close();
      return ((pages - free) * size) / 1024;
    },
    { root: projectRoot, file: `${scratch.data}/holdfast.sqlite` },
  );
}

/** The mean over many turns, because the database grows by whole pages. */
function kilobytesPerTurn(contender: Holdfast, count: number) {
  const turns = 20;
  for (const [index, file] of writeSources(contender.scratch, count).entries()) {
    fs.chmodSync(file, index % 5 < 2 ? 0o664 : 0o644);
  }
  commitWithNotes(contender.scratch);
  useScriptedAgent(contender);
  return contender.visit(async (app) => {
    // What the first turn stores once for the folder or the session is left out.
    await app.clickOn(contender.composer);
    await runTurn(app, contender, [editOfLine(0)]);
    await app.settle();
    const before = await usedKilobytes(app, contender);
    for (let line = 1; line <= turns; line++) await runTurn(app, contender, [editOfLine(line)]);
    await app.settle();
    return ((await usedKilobytes(app, contender)) - before) / turns;
  });
}

measure('database size', async ({ ours, enter, display, model }) => {
  const [few, many] = [scaled(15_000), scaled(150_000)];
  const onFew = await kilobytesPerTurn(enter(new Holdfast(display, model)), few);
  report({
    measure: `What a one-line turn adds to the database, on ${inFigures(many)} files of which 40% have mode 664`,
    unit: 'KB',
    holdfast: await kilobytesPerTurn(ours, many),
    reference: { name: `on ${inFigures(few)} files`, value: onFew },
    target: { ratio: 1.5 },
  });
});
