import fs from 'node:fs';
import { expect, test } from './support/app';
import { commitAll, contentsOf, sh } from '../testing/folders';
import { identity } from '../testing/review';

const checkbox = (app, name) => app.dialog.getByRole('checkbox', { name, exact: true });

test('a turn’s changes are listed, undone file by file, and redone', async ({
  holdfast,
  scratch,
}) => {
  sh(scratch, `seq 3 > a; echo b > b; echo c > c; ${commitAll}`);
  const app = await holdfast.openProject();
  await app.send('!seq 5 > a; echo 2 > b; rm c');
  await expect(app.changes.getByRole('listitem')).toHaveText(['a+2−0', 'b+1−1', 'c+0−1']);
  sh(scratch, 'echo mine > b');
  const before = contentsOf(scratch.project);

  await app.changes.getByRole('button', { name: 'Undo' }).click();
  await expect(app.dialog).toHaveAccessibleName('Undo changes');
  await expect(checkbox(app, 'b')).toHaveAccessibleDescription(/Conflict at line 1/);
  await checkbox(app, 'b').uncheck();
  await checkbox(app, 'c').uncheck();
  await app.dialog.getByRole('button', { name: 'Undo' }).click();
  await expect(
    app.transcript.getByRole('list', { name: 'Left alone' }).getByRole('listitem'),
  ).toHaveCount(2);
  expect(sh(scratch, 'ls; cat a b')).toBe('a\nb\n1\n2\n3\nmine\n');

  await app.confirm(app.changes, 'Redo');
  expect(contentsOf(scratch.project)).toEqual(before);
});

test('2,100 files that only followed HEAD can be ticked by filter, and all at once', async ({
  holdfast,
  scratch,
}) => {
  sh(
    scratch,
    `${identity}; touch base; ${commitAll}; git checkout -qb side
    seq -f file%g 2100 | xargs touch; git add -A; git commit -qm Side; git checkout -q -`,
  );
  const app = await holdfast.openProject();
  await app.send('!git merge -q side');
  await app.changes.getByRole('button', { name: 'Undo' }).click();
  const undo = app.dialog.getByRole('button', { name: 'Undo' });
  await expect(undo).toBeDisabled();

  const filter = app.dialog.getByRole('searchbox', { name: 'Filter files' });
  await filter.fill('file2100');
  await checkbox(app, 'All files').check();
  await filter.clear();
  await expect(checkbox(app, 'All files')).toBeChecked({ indeterminate: true });
  await checkbox(app, 'All files').click();
  await undo.click();
  await expect(app.dialog).toBeHidden();
  expect(fs.readdirSync(scratch.project)).toEqual(['.git', 'base']);
});

test('Rewind is how a message is edited, and the commands and the palette lead there', async ({
  holdfast,
  scratch,
  agent,
}) => {
  const app = await holdfast.openProject();
  await app.turn('apples');
  await app.send('!touch made');
  await expect(app.changes).toBeVisible();
  await app.turn('paers');

  await app.send('/undo');
  await expect(checkbox(app, 'made')).toBeChecked();
  await app.page.keyboard.press('Escape');
  await app.page.keyboard.press('Control+K');
  // The first of these keys come before the palette's code has loaded.
  await Promise.all([...'Rewind to'].map((key) => app.page.keyboard.type(key)));
  await expect(app.dialog.getByRole('combobox')).toHaveValue('Rewind to');
  await app.page.keyboard.press('Enter');
  await expect(app.dialog).toContainText('paers');
  await expect(checkbox(app, 'Undo file changes')).not.toBeChecked();
  await app.page.keyboard.press('Escape');

  await app.confirm(app.sent('!touch made'), 'Rewind');
  await expect(app.message).toHaveValue('!touch made');
  await expect(app.transcript).not.toContainText('paers');
  await app.button(/^2 messages rewound/).click();
  await expect(app.transcript).toContainText('echo: paers');
  expect(fs.readdirSync(scratch.project)).toEqual([]);
  await app.button('Undo rewind').click();
  await expect(app.message).toHaveValue('');
  expect(fs.readdirSync(scratch.project)).toEqual(['made']);

  await app.send('/rewind');
  await expect(app.dialog.getByRole('button', { name: 'Rewind' })).toBeFocused();
  await app.page.keyboard.press('Enter');
  await expect(app.message).toHaveValue('paers');
  await expect(app.message).toBeFocused();
  await app.turn('pears');
  await expect(app.button('Undo rewind')).toBeHidden();
  expect(agent.texts).toEqual(['apples', 'paers', 'pears']);
});

for (const choice of ['Finish', 'Go back']) {
  test(`after a SIGKILL in an undo of 500 files each is whole, and ${choice} ends exactly right`, async ({
    holdfast,
    scratch,
  }) => {
    sh(
      scratch,
      'mkdir old; echo file > swapped; for n in $(seq 450); do seq $n 3000 > old/$n; done',
    );
    const before = contentsOf(scratch.project);
    const first = await holdfast.openProject();
    await first.send(
      '!sed -i s/9/nine/ old/*; rm swapped; mkdir swapped; for n in $(seq 49); do echo $n > swapped/$n; done',
    );
    await expect(first.changes).toContainText('500 files changed');
    const after = contentsOf(scratch.project);

    await first.inMain(() => {
      const files = process.getBuiltinModule('node:fs/promises');
      const { rename } = files;
      let count = 0;
      files.rename = (...given) =>
        ++count === 200 ? process.kill(process.pid, 'SIGKILL') : rename(...given);
    });
    await first.changes.getByRole('button', { name: 'Undo' }).click();
    await first.dialog.getByRole('button', { name: 'Undo' }).click();
    await first.exited();
    const cut = [...contentsOf(scratch.project)].filter(
      ([name]) => name.startsWith('old/') && !name.endsWith('.tmp'),
    );
    const old = cut.filter(([name, state]) => state === before.get(name));
    const changed = cut.filter(([name, state]) => state === after.get(name));
    expect([old.length > 100, changed.length > 100, old.length + changed.length]).toEqual([
      true,
      true,
      450,
    ]);

    const app = await holdfast.open();
    const atLaunch = contentsOf(scratch.project);
    await app.send('!touch early');
    await expect(app.transcript).toContainText('Choose Finish or Go back first');
    expect(contentsOf(scratch.project)).toEqual(atLaunch);
    await app.button(choice).click();
    await expect(app.button(choice)).toBeHidden();
    expect(contentsOf(scratch.project)).toEqual(choice === 'Finish' ? before : after);

    await app.confirm(app.changes, choice === 'Finish' ? 'Redo' : 'Undo');
    expect(contentsOf(scratch.project)).toEqual(choice === 'Finish' ? after : before);
  });
}

test('after a SIGKILL in a capture, the next launch takes it, and the turn can be undone', async ({
  holdfast,
  scratch,
}) => {
  sh(scratch, `echo a > a; ${commitAll}`);
  const before = contentsOf(scratch.project);
  // Once the turn has run, this git dies with its lock held, and takes the app that started it along.
  const git = `#!/bin/sh
    case "$*" in *update-index*) if [ -e made ]; then touch "$GIT_INDEX_FILE.lock"; kill -9 $PPID $$; fi ;; esac
    exec /usr/bin/git "$@"`;
  fs.chmodSync(scratch.write('bin/git', git), 0o755);
  const first = await holdfast.open([scratch.project], {
    PATH: `${scratch.root}/bin:/usr/bin:/bin`,
    TERM: 'dumb',
  });
  await first.send('!echo b > a; touch made');
  await first.exited();

  const app = await holdfast.open();
  await app.changes.getByRole('button', { name: 'Undo' }).click();
  for (const name of ['a', 'made']) {
    await expect(checkbox(app, name)).not.toBeChecked();
  }
  await expect(app.dialog).toContainText('Which of these changes do you want undone?');
  await checkbox(app, 'Changed during the turn or after it was cut off').check();
  await app.dialog.getByRole('button', { name: 'Undo' }).click();
  await expect(app.dialog).toBeHidden();
  expect(contentsOf(scratch.project)).toEqual(before);
});
