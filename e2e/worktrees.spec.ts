import fs from 'node:fs';
import { expect, test } from './support/app';
import { commitAll, contentsOf, sh } from '../testing/folders';
import { isAlive } from '../testing/scratch';
import { SmallDisk } from './support/small-disk';

const listed = 'git worktree list | wc -l; git branch | wc -l';

test('a worktree is renamed, copied, tried again in, deleted with a question, and restored', async ({
  holdfast,
  scratch,
}) => {
  sh(scratch, `echo pear > fruit; ${commitAll}`);
  const app = await holdfast.openProject();
  await app.pick('Works in', 'New worktree');
  await app.send('!echo plum > fruit');
  await expect(app.changes).toBeVisible();

  await app.button('Worktree: holdfast/echo-plum-fruit').click();
  await app.choose('Rename the branch…');
  await app.field('Branch').fill('plums');
  await app.button('Rename').click();
  await expect(app.sidebar).toContainText('plums');
  await app.button('Worktree: plums').click();
  await app.choose('Copy the worktree’s path');
  const copied = () => app.inMain(({ clipboard }) => clipboard.readText());
  await expect.poll(copied).toContain('/.holdfast/worktrees/');
  const first = await copied();
  expect(sh(scratch, 'git status -sb', first)).toBe('## plums\n M fruit\n');

  await app.button('Try again in a worktree').click();
  await expect(app.message).toHaveValue('!echo plum > fruit');
  await app.send('!cat fruit');
  await expect(app.transcript).toContainText('pear');

  await app.sessions.last().click();
  await expect(app.button('Worktree: plums')).toBeVisible();
  await app.button('Actions').click();
  await app.choose('Delete');
  await expect(app.dialog.getByRole('list', { name: 'Unsaved work' })).toHaveText('fruit');
  await app.dialog.getByRole('button', { name: 'Delete' }).click();
  await expect.poll(() => fs.existsSync(first)).toBe(false);
  await app.button('Undo').click();
  await expect.poll(() => sh(scratch, `cat ${first}/fruit || true`)).toBe('plum\n');
});

test('after a SIGKILL in the checkout and one in the set-up, the message is held and goes once', async ({
  holdfast,
  scratch,
  agent,
}) => {
  const hangOnce = (name) => `[ -e ~/${name} ] || { echo $$ > ~/${name}; exec sleep 600; }`;
  sh(scratch, `echo pear > fruit; echo "fruit filter=slow" > .gitattributes; ${commitAll}`);
  sh(scratch, `git config filter.slow.smudge '${hangOnce('checkout')}; cat'`);
  const setup = `echo run >> ~/runs; ${hangOnce('set-up')}`;
  scratch.settings({ projects: { [scratch.project]: { worktree: true, setup } } });
  let app = await holdfast.openProject();
  await app.send('Ripen');
  await expect(app.transcript).toContainText('Making the worktree…');

  for (const step of ['checkout', 'set-up']) {
    const pid = () => Number(sh(scratch, `cat ~/${step} || true`));
    await expect.poll(pid).toBeGreaterThan(0);
    await app.kill();
    await expect.poll(() => isAlive(pid())).toBe(false);
    app = await holdfast.open();
    await expect(app.queue).toContainText('Ripen');
    expect(agent.prompts).toEqual([]);
    await app.button('Continue').click();
  }
  await expect(app.transcript).toContainText('echo: Ripen');
  expect(agent.texts).toEqual(['Ripen']);
  expect(sh(scratch, `${listed}; cat ~/runs`)).toBe('2\n2\nrun\n');
});

test('a full disk is named, and Retry makes the worktree once there is room', async ({
  holdfast,
  scratch,
  agent,
}) => {
  sh(scratch, `head -c 30M /dev/urandom > large; ${commitAll}`);
  const disk = await SmallDisk.mount(scratch, scratch.folder('home/.holdfast'));
  holdfast.executable = disk.electron;
  disk.fill(5);
  const before = contentsOf(scratch.project);
  const app = await holdfast.openProject();
  await app.pick('Works in', 'New worktree');
  await app.send('Ripen');
  await expect(app.transcript.getByRole('alert')).toContainText('worktrees is full');
  expect(agent.prompts).toEqual([]);

  disk.makeRoom();
  await app.button('Retry').click();
  await expect(app.transcript).toContainText('echo: Ripen');
  expect(agent.prompts[0].cwd).toContain('/.holdfast/worktrees/');
  expect([sh(scratch, listed), contentsOf(scratch.project)]).toEqual(['2\n2\n', before]);
});
