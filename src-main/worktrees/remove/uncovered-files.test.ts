import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sh } from '../../../testing/folders';
import { apply } from '../../../testing/undo';
import { launchInWorktree, shelve } from '../../../testing/worktrees';
import { freeSpace } from '../../housekeeping/free-space';

const project = `seq 20 > list; printf '.env\\ndata\\ndist\\n__pycache__\\n' > .gitignore`;

test('an ignored folder of the set-up’s goes unasked only if nothing has been written there since', async () => {
  const { window, tree } = await launchInWorktree(project, {
    setup: 'mkdir -p data/deep dist; touch data/deep/empty dist/out',
    first: '!echo results > data/deep/empty; mkdir __pycache__; touch __pycache__/a.pyc',
  });
  expect((await shelve(window, 'archived')).unstored).toEqual([{ path: 'data', bytes: 8 }]);
  expect(fs.existsSync(tree('data/deep/empty'))).toBe(true);
});

test('Delete counts what the project has merged as safe, and asks about a version that is only staged', async () => {
  const { scratch, window, inTree } = await launchInWorktree(project, {
    then: 'echo KEY=1 > .env',
    first: '!sed -i 1s/.*/one/ list',
  });
  sh(scratch, 'sed -i 20s/.*/mine/ list');
  await apply(window, { kind: 'apply' });
  inTree('echo staged > gone; git add gone; rm gone');
  expect((await shelve(window, 'deleted')).unsaved).toEqual(['gone']);

  await shelve(window, 'archived');
  sh(scratch, 'git checkout -q list; rm .env');
  expect((await shelve(window, 'deleted')).unsaved).toEqual(['.env', 'gone', 'list']);
});

test.runIf(process.platform === 'linux')(
  'the user’s own process is listed first, and is never ended',
  async () => {
    const { window, tree } = await launchInWorktree(project);
    const own = spawn('sleep', ['600'], { cwd: tree() });
    onTestFinished(() => void own.kill());
    const { occupants } = await shelve(window, 'archived');
    expect([occupants, fs.existsSync(tree())]).toMatchObject([
      [{ command: 'sleep 600', isOwned: false }],
      true,
    ]);

    expect(await shelve(window, 'archived', { agreed: [occupants[0].id] })).toBeNull();
    expect([own.exitCode, own.signalCode, fs.existsSync(tree())]).toEqual([null, null, false]);
  },
);

test('a removal that fails is reported, stays listed, and is tried again after a restart', async () => {
  const { scratch, main, window } = await launchInWorktree(project, { then: 'echo KEY=1 > .env' });
  const { disk } = main.parts.hosts.local;
  const removeTree = disk.removeTree.bind(disk);
  vi.spyOn(disk, 'removeTree').mockImplementation((folder) =>
    folder.includes('.removed-')
      ? Promise.reject(new Error('Device or resource busy'))
      : removeTree(folder),
  );
  expect((await shelve(window, 'archived')).obstacle).toMatch(/could not be deleted.*busy/);
  expect(await window.stores.worktrees.list()).toHaveLength(1);

  const again = await main.restart();
  await freeSpace(again.parts);
  expect(fs.readdirSync(`${scratch.home}/.holdfast/worktrees`)).toEqual([]);
  expect(await (await again.window()).stores.worktrees.list()).toEqual([]);
});

test.runIf(process.platform === 'linux')(
  'another session’s tool that runs in the folder is listed too',
  async () => {
    const { main, window, tree } = await launchInWorktree(project);
    const other = await main.window();
    other.editor.edit({ worksIn: 'project' });
    await other.turn(`!cd ${tree()}; sleep 600 &`);
    expect((await shelve(window, 'archived')).occupants).toMatchObject([
      { command: 'sleep 600', isOwned: false },
    ]);
  },
);
