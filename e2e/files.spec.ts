import fs from 'node:fs';
import { commitAll, sh } from '../testing/folders';
import { png } from '../testing/png';
import { expect, test } from './support/app';

const read = (scratch, name) => fs.readFileSync(`${scratch.project}/${name}`, 'utf8');

test('a file is found, fixed and saved by keys alone, and a kill loses no key', async ({
  holdfast,
  scratch,
}) => {
  sh(
    scratch,
    `mkdir src; seq -f 'const n%g = 1;' 200 | sed 's/$/\r/' > src/ripeness.ts; touch src/other.ts; ${commitAll}`,
  );
  const before = read(scratch, 'src/ripeness.ts');
  const app = await holdfast.openProject();
  await app.openFile('rpns:120');
  await expect(app.editor).toBeFocused();
  await expect(app.editor.getByText('n120')).toBeInViewport();
  await app.page.keyboard.type('// ripe\n');
  await expect
    .poll(() => fs.readFileSync(`${scratch.data}/holdfast.sqlite-wal`).includes('// ripe\\n'))
    .toBe(true);
  await app.kill();

  const again = await holdfast.open();
  await expect(again.files.getByRole('button', { name: 'Save' })).toBeEnabled();
  await expect(again.editor.getByText('// ripe')).toBeInViewport();
  await again.editor.press('Control+S');
  await expect
    .poll(() => read(scratch, 'src/ripeness.ts'))
    .toBe(before.replace('const n120', '// ripe\r\nconst n120'));
  await expect(again.files.getByRole('button', { name: 'Save' })).toBeDisabled();

  sh(scratch, 'sed -i s/n118/fromDisk/ src/ripeness.ts');
  await expect(again.editor).toContainText('fromDisk');
  await again.editor.press('Control+F');
  await again.page.keyboard.type('n190\n');
  await expect(again.editor.getByText('n190')).toBeInViewport();
});

test('the tree and the search open files, with rendered views and comments', async ({
  holdfast,
  scratch,
  agent,
}) => {
  scratch.write(
    'orchard/docs/guide.md',
    '# Pruning\n\nCut in winter.\n<script>document.title = "ran"</script>\n',
  );
  scratch.write('orchard/docs/pear.png', png(40, 30));
  const app = await holdfast.openProject();
  const { keyboard } = app.page;
  await keyboard.press('Control+Shift+E');
  await app.files.getByRole('treeitem', { name: 'docs' }).click();
  await app.files.getByRole('treeitem', { name: 'pear.png' }).click();
  await expect(app.files.getByRole('img', { name: 'docs/pear.png' })).toHaveJSProperty(
    'naturalWidth',
    40,
  );

  await app.field('Search in files').fill('winter');
  await app.files.getByRole('treeitem', { name: /Cut in winter/ }).click();
  await expect(app.editor).toBeFocused();
  await keyboard.press('Control+Shift+M');
  await expect(app.comment).toBeFocused();
  await keyboard.type('Which month?');
  await keyboard.press('Escape');
  await expect(app.editor).toBeFocused();
  await expect(app.files.getByRole('button', { name: 'Save' })).toBeDisabled();
  await app.turn('See my comment');
  expect(JSON.stringify(agent.prompts)).toMatch(/guide.md, line 3.*Cut in winter.*Which month/);
  await expect(app.files.getByRole('article')).toContainText(/Sent.*Not changed/);

  await app.button('Rendered view').click();
  await expect(app.files.getByRole('heading', { name: 'Pruning' })).toBeVisible();
  await expect(app.files.getByRole('document')).toContainText('<script>');
});

test('after a comment is sent, the panel shows the fix with the comment under it', async ({
  holdfast,
  scratch,
  agent,
}) => {
  sh(scratch, `seq -f 'row %g' 30 > a; ${commitAll}`);
  const app = await holdfast.openProject();
  await app.send('!sed -i "s/^row 10$/a tpyo/" a');
  await app.button('Review').click();
  await app.diffs.getByRole('button', { name: 'Comment on line 10' }).click();
  await app.comment.fill('Spelling');
  agent.on('Fix it', { edit: 'a', from: 'tpyo', to: 'typo' });
  await app.send('Fix it');
  await expect(app.changes).toHaveCount(2);

  await expect(app.diffs.locator('.diff-line', { hasText: 'a typo' })).toBeVisible();
  await expect(app.diffs.locator('.diff-line', { hasText: 'tpyo' })).toBeHidden();
  const comment = app.diffs.getByRole('article', { name: 'On a, line 10' });
  await expect(comment).toContainText(/Sent.*Changed since.*a tpyo.*Spelling/);
  await expect(app.transcript.getByRole('article', { name: 'On a, line 10' })).toContainText(
    /a tpyo.*Spelling/,
  );
  await app.send('!sed -i 1d a');
  const moved = app.diffs.getByRole('article', { name: 'On a, line 9' });
  await moved.getByRole('button', { name: 'Resolve' }).click();
  await expect(moved).toBeHidden();

  await app.diffs.locator('.diff-line', { hasText: 'a typo' }).hover();
  await app.button('Which turn changed this line?').click();
  await expect(app.page.getByText('This turn wrote line 9: “Fix it”')).toBeVisible();
  await app.diffs.getByRole('button', { name: 'Edit', exact: true }).click();
  await expect(app.editor).toBeFocused();
  await app.page.keyboard.type('not ');
  await app.files.getByRole('button', { name: 'Save' }).click();
  await expect.poll(() => read(scratch, 'a')).toContain('row 9\nnot a typo\n');
});

test('the conflict view resolves an undo by keys, and keeps what was typed when it is closed', async ({
  holdfast,
  scratch,
}) => {
  sh(scratch, `seq 40 > a; ${commitAll}`);
  const app = await holdfast.openProject();
  await app.send('!sed -i "s/^5$/agent/; s/^20$/clean/; s/^35$/agent/" a');
  await expect(app.changes).toBeVisible();
  sh(scratch, 'sed -i s/agent/user/ a');
  const before = read(scratch, 'a');
  const { keyboard } = app.page;
  await app.changes.getByRole('button', { name: 'Undo' }).click();
  await app.dialog.getByRole('button', { name: 'Undo' }).click();
  await expect(app.conflicts.getByRole('group', { name: 'a, line 5' })).toBeFocused();
  await keyboard.type('tjbe');
  await keyboard.type('typed ');
  await keyboard.press('Escape');
  await expect(app.conflicts).toBeHidden();
  expect(read(scratch, 'a')).toBe(before);

  await app.dialog.getByRole('button', { name: 'Undo' }).click();
  await expect(app.conflicts.getByRole('textbox', { name: 'Result' })).toHaveText([
    '5',
    'typed user35',
  ]);
  await app.conflicts.getByRole('button', { name: 'Done' }).click();
  await expect(app.dialog).toHaveCount(0);
  expect(read(scratch, 'a')).toBe(sh(scratch, 'seq 34; echo typed user; seq 35 40'));
});

test('Enter breaks the line in a conflict at the end of a file that has no final newline', async ({
  holdfast,
  scratch,
}) => {
  scratch.write('orchard/a', 'one\ntwo');
  const app = await holdfast.openProject();
  const { keyboard } = app.page;
  await app.openFile('a:2');
  await expect(app.editor).toBeFocused();
  await keyboard.type('my ');
  scratch.write('orchard/a', 'one\ntheirs');
  await keyboard.press('Control+S');
  await app.conflicts.getByRole('textbox', { name: 'Result' }).press('End');
  await keyboard.type('\nthree');
  await app.conflicts.getByRole('button', { name: 'Done' }).click();
  await expect.poll(() => read(scratch, 'a')).toBe('one\nmy two\nthree');
});

test('an unsaved edit stays with the project when its draft starts in a worktree, and after a quit', async ({
  holdfast,
  scratch,
}) => {
  sh(scratch, `echo pear > fruit; ${commitAll}`);
  const app = await holdfast.openProject();
  await app.pick('Works in', 'New worktree');
  await app.openFile('fruit');
  await expect(app.editor).toBeFocused();
  await app.page.keyboard.type('ripe ');
  await app.send('!touch made');
  await expect(app.changes).toBeVisible();
  await app.openFile('fruit');
  await expect(app.editor).toHaveText('pear');

  await app.page.keyboard.press('Control+N');
  await expect(app.editor).toHaveText('ripe pear');
  await app.editor.press('a');
  await app.closeWindow();
  await app.exited();
  await expect((await holdfast.open()).editor).toHaveText('aripe pear');
});

test('the two sides of a conflict stay level when their wrapped lines change height', async ({
  holdfast,
  scratch,
}) => {
  const textWith = (word) => `${'above '.repeat(10)}\n${word}${'long '.repeat(18)}\nbelow\n`;
  scratch.write('orchard/a', textWith(''));
  const app = await holdfast.openProject();
  await app.openFile('a:2');
  await expect(app.editor).toBeFocused();
  await app.page.keyboard.type('mine ');
  scratch.write('orchard/a', textWith('ours '));
  await app.page.keyboard.press('Control+S');
  const lastLines = app.conflicts.getByText('below');
  await expect(lastLines).toHaveCount(2);
  const tops = () => lastLines.evaluateAll((all) => all.map((one) => one.offsetTop));
  for (const width of [800, 1280]) {
    await app.resize(width, 600);
    await app.page.screenshot();
    await expect.poll(async () => new Set(await tops()).size).toBe(1);
  }
});
