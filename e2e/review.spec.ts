import fs from 'node:fs';
import { expect, test } from './support/app';
import { commitAll, sh } from '../testing/folders';

const chosen = (app) => app.diffs.locator('[data-chosen]');
const header = (app, path) => app.diffs.getByRole('group', { name: path, exact: true });
const line = (app, text) => app.diffs.getByText(text, { exact: true });

test('the panel follows the files without moving the reader, and returns as it was left', async ({
  holdfast,
  scratch,
}) => {
  sh(
    scratch,
    `touch a b; ${commitAll}; git switch -qc ripe; seq -f a%g 80 > a; seq -f b%g 300 > b`,
  );
  const app = await holdfast.openProject();
  await expect(app.page.getByRole('main')).toContainText('ripe');
  await app.page.keyboard.press('Control+D');
  await expect(app.button('Changes')).toContainText('+380');
  await app.panel.getByRole('navigation').getByRole('button', { name: /b/ }).last().click();
  await expect(line(app, 'b1')).toBeInViewport();
  await app.diffs.hover();
  await app.page.mouse.wheel(0, 2000);
  await expect(line(app, 'b110')).toBeInViewport();
  await expect(header(app, 'b')).toBeInViewport();
  const top = async () =>
    (await line(app, 'b110').boundingBox())?.y - (await app.diffs.boundingBox()).y;
  await expect.poll(async () => (await top()) === (await top())).toBe(true);
  const before = await top();

  sh(scratch, '(seq 50; cat b) > c; mv c b; seq 20 >> a; touch 0');
  await expect(app.diffs.getByRole('button', { name: 'Comment on line 160' })).toBeInViewport();
  await expect.poll(top).toBeCloseTo(before, 0);

  await app.panel.getByRole('separator').press('ArrowLeft');
  await app.field('Filter files').fill('a');
  await expect(header(app, 'b')).toBeHidden();
  await header(app, 'a').getByRole('checkbox', { name: 'Viewed' }).check();
  await expect(line(app, 'a1')).toBeHidden();
  await app.button('Fill the window').click();
  await expect(app.message).toBeHidden();
  await app.closeWindow();
  await app.exited();

  const page = await (await holdfast.launch()).firstWindow();
  await expect(
    page.getByRole('group', { name: 'a', exact: true }).getByRole('checkbox'),
  ).toBeChecked();
  await page.getByRole('button', { name: 'Show the conversation' }).click();
  await expect(page.getByRole('separator', { name: 'Panel width' })).toHaveAttribute(
    'aria-valuenow',
    '576',
  );
  await page.getByRole('button', { name: 'Close the panel' }).click();
  await expect(page.getByRole('textbox', { name: 'Message' })).toBeFocused();
});

test('the keys go from hunk to hunk and file to file, and a hunk is reverted and brought back', async ({
  holdfast,
  scratch,
}) => {
  sh(scratch, `seq 100 > a; seq 100 > b; ${commitAll}`);
  const app = await holdfast.openProject();
  await app.send('!sed -i s/^10$/ten/ a b; sed -i s/^90$/ninety/ a');
  await app.button('Review').click();
  await expect(line(app, 'ten')).toHaveCount(2);
  const { keyboard } = app.page;
  for (const [key, text] of [
    ['j', /-10$/],
    ['j', /-90$/],
    ['j', /-10$/],
    ['k', /-90$/],
    ['ArrowDown', /ninety$/],
  ]) {
    await keyboard.press(key);
    await expect(chosen(app)).toHaveText(text);
  }
  await keyboard.press('ArrowUp');
  await keyboard.press('Shift+ArrowDown');
  await keyboard.press('c');
  await app.comment.fill('Why words?');
  await keyboard.press('Escape');
  await app.button(/^Preview Comments/).click();
  await expect(app.dialog.getByRole('textbox')).toHaveValue(
    /a, line 90.*ninety.*In place of.*90.*Why words/s,
  );
  await keyboard.press('Escape');
  await app.diffs.focus();
  await keyboard.press('n');
  await keyboard.press('v');
  await expect(header(app, 'b').getByRole('checkbox')).toBeChecked();

  await keyboard.press('p');
  await expect(app.button('6 unchanged lines')).toBeInViewport();
  await app.button('Show the next 20 lines').click();
  await expect(app.button('53 unchanged lines')).toBeVisible();
  await app.diffs
    .locator('.diff-bar', { has: app.button('6 unchanged lines') })
    .getByRole('button', { name: 'Revert hunk' })
    .click();
  await expect(line(app, 'ten')).toBeHidden();
  expect(sh(scratch, 'grep -v ^[0-9] a')).toBe('ninety\n');
  await app.button('You reverted changes to a').click();
  await app.button('Undo the revert').click();
  await app.dialog.getByRole('button', { name: 'Undo' }).click();
  await expect(line(app, 'ten')).toBeVisible();
});

test('a comment on a range outlives a refresh, navigation and a kill', async ({
  holdfast,
  scratch,
  agent,
}) => {
  const first = await holdfast.openProject();
  await first.send('!seq -f pear%g 9 > a');
  await first.button('Review').click();
  await first.button('Comment on line 3').dragTo(first.button('Comment on line 5'));
  await expect(first.comment).toBeFocused();
  await first.page.keyboard.type('Too man');
  sh(scratch, 'sed -i "1i quince" a');
  await first.field('Scope').selectOption('session');
  await expect(first.panel.getByText('On lines 4–6')).toBeVisible();
  await first.comment.focus();
  sh(scratch, 'sed -i "1i medlar" a');
  await expect(first.panel.getByText('On lines 5–7')).toBeVisible();
  await first.page.keyboard.press('End');
  await first.page.keyboard.type('y pe');

  await first.button('New session').click();
  await expect(first.comment).toBeHidden();
  await first.sessions.first().click();
  await expect(first.comment).toHaveValue('Too many pe');
  await first.kill();

  const app = await holdfast.open();
  await app.sessions.first().click();
  await expect(app.comment).toHaveValue('Too many pe');
  await expect(app.attachments).toContainText('1 comment');
  await app.send('Mend it');
  await expect(app.comment).toBeHidden();
  await expect
    .poll(() => JSON.stringify(agent.prompts))
    .toMatch(/a, lines 5–7.*pear3\\npear4\\npear5.*Too many pe/);
});

test('a reference in any form opens its file at its line, and one to no file stays text', async ({
  holdfast,
  scratch,
  agent,
}) => {
  sh(
    scratch,
    `mkdir src; seq -f pear%g 400 > src/turn.ts; ${commitAll}; echo more >> src/turn.ts; seq -f fig%g 99 > ../out.ts
    seq -f plum%g 99 > 'a b.ts'; git add a*; git commit -qm Plums`,
  );
  const file = `${scratch.project}/src/turn.ts`;
  const say = `src/turn.ts:42, \`src/turn.ts:142\`, [here](src/turn.ts#L242), ${file}:342, [there](file://${file}:7),
    \`a b.ts:70\`, but not src/gone.ts:1, ../out.ts:1 or [this](javascript:alert(1)).`;
  const diff = { type: 'diff', path: file, oldText: 'const pear = 1;', newText: 'const pear = 2;' };
  const tool = {
    sessionUpdate: 'tool_call',
    toolCallId: 'a',
    title: 'Edit it',
    kind: 'edit',
    content: [diff],
  };
  agent.on('Where?', { update: tool }, { say });
  const app = await holdfast.openProject();
  await app.send('Where?');

  const links = app.transcript.getByRole('link');
  await expect(links).toHaveCount(6);
  for (const [index, text] of ['pear42', 'pear142', 'pear242', 'pear342', 'pear7'].entries()) {
    await links.nth(index).click();
    await expect(chosen(app).getByText(text, { exact: true })).toBeInViewport();
  }
  // A file that has no diff opens in the Files tab.
  await links.last().click();
  await expect(app.editor.getByText('plum70', { exact: true })).toBeInViewport();

  const editor = scratch.write('bin/subl', '#!/bin/sh\necho "$@" > ~/opened');
  fs.chmodSync(editor, 0o755);
  await app.page.keyboard.press('Control+,');
  await app.field('Editor').fill(editor);
  await app.page.keyboard.press('Escape');
  await expect
    .poll(() => fs.readFileSync(`${scratch.data}/settings.json`, 'utf8'))
    .toContain(editor);
  await app.files.getByRole('button', { name: 'Open in editor' }).click();
  await expect.poll(() => sh(scratch, 'cat ~/opened || true')).toContain('a b.ts:70');
  await app.page.getByRole('tab', { name: 'Changes' }).click();
  await links.first().click();
  await expect(chosen(app).getByText('pear42', { exact: true })).toBeInViewport();
  await header(app, 'src/turn.ts').getByRole('button', { name: 'Open in editor' }).click();
  await expect.poll(() => sh(scratch, 'cat ~/opened')).toContain('turn.ts:42');

  // The agent did not say where its fragment lies, so its lines have no number.
  await app.button(/^Edit it/).click();
  await expect(app.transcript.locator('.diff-line')).toHaveText([
    '-const pear = 1;',
    '+const pear = 2;',
  ]);
  await expect(app.transcript.locator('mark[style]')).toHaveText(['1', '2']);
});

test('what is large starts folded, and what is cut says so', async ({ holdfast, scratch }) => {
  sh(scratch, `git init -q; seq 2000 > many; head -c 600000 /dev/zero | tr '\\0' x > long`);
  const app = await holdfast.openProject();
  await app.button('Changes').click();
  await app.field('Scope').selectOption('uncommitted');
  await expect(app.diffs).toContainText('A large diff of 2,000 lines, so it starts folded.');
  await expect(app.diffs).toContainText('A large file, so it starts folded.');
  await app.button('Show').first().click();
  await app.button('598,000 more characters').click();
  await expect(app.button('580,000 more characters')).toBeAttached();
});

test('the panel of a chat that has not begun says that it has no folder', async ({ holdfast }) => {
  const app = await holdfast.open();
  await app.page.keyboard.press('Control+D');
  await expect(app.panel).toContainText('There is no folder here yet.');
  await app.page.getByRole('tab', { name: 'Files' }).click();
  await expect(app.files.getByRole('status')).toHaveText('There is no folder here yet.');
});

test('Commit is offered only in a git repository', async ({ holdfast, scratch, agent }) => {
  agent.on('plant', { run: 'echo pear > trees' }, { say: 'echo: plant' });
  const app = await holdfast.openProject();
  await app.turn('plant');
  await app.page.keyboard.press('Control+D');
  await expect(line(app, 'pear')).toBeVisible();
  await expect(app.button('Commit')).toBeHidden();
  sh(scratch, 'git init -q');
  await expect(app.button('Commit')).toBeVisible();
});
