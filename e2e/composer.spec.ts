import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { imageDimensionsFromData } from 'image-dimensions';
import { expect, test } from './support/app';
import { png } from '../testing/png';

const imagesIn = ({ prompt }) =>
  prompt
    .filter(({ type }) => type === 'image')
    .map(({ data }) => imageDimensionsFromData(Buffer.from(data, 'base64')));

test('pastes from the real clipboard survive a SIGKILL and the original’s deletion', async ({
  holdfast,
  display,
  scratch,
  agent,
}) => {
  const app = await holdfast.openProject();
  const paste = async (forms, keys = 'ctrl+v') => {
    await display.copy(forms);
    await display.xdotool('key', keys);
  };
  const screenshot = scratch.write('screenshot', png(300, 200));
  const report = scratch.write('my report.txt', 'the report');

  await paste({ 'image/png': screenshot });
  await expect(app.attachments).toHaveText([/image\.png.*Image/]);
  await expect(app.attachments.locator('img')).toHaveJSProperty('naturalWidth', 300);

  await paste({ 'image/png': screenshot, UTF8_STRING: scratch.write('cells', 'a\tb\r\n1\t2') });
  await expect(app.message).toHaveValue('a\tb\n1\t2');

  const uris = scratch.write('uris', `${pathToFileURL(report)}\r\n`);
  await paste({
    'text/uri-list': uris,
    'image/png': screenshot,
    UTF8_STRING: scratch.write('path', report),
  });
  await expect(app.attachments).toHaveText([/image\.png/, /my report\.txt.*Text/]);
  await app.kill();
  fs.rmSync(report);

  const again = await holdfast.open();
  await expect(again.attachments.nth(1)).toHaveAccessibleName('my report.txt');
  await again.message.press('Enter');
  await expect(again.transcript).toContainText('echo: a');
  expect(imagesIn(agent.prompts[0])).toMatchObject([{ width: 300, height: 200 }]);
  expect(agent.prompts[0].prompt[2].text).toContain('the report');
});

test('the context menu pastes an image', async ({ holdfast, display, scratch }) => {
  const app = await holdfast.openProject();
  await display.copy({ 'image/png': scratch.write('screenshot', png(30, 20)) });
  await app.inMain(({ Menu }) => {
    const { popup } = Menu.prototype;
    globalThis.shown = new Promise((resolve) => {
      Menu.prototype.popup = function (...args) {
        popup.apply(this, args);
        resolve(true);
      };
    });
  });
  await app.message.click({ button: 'right' });
  await app.inMain(() => globalThis.shown);
  await display.xdotool('key', 'p');
  await expect(app.attachments).toHaveCount(1);
});

test('a real drag drops a file and a folder, anywhere in the window', async ({
  holdfast,
  display,
  scratch,
}) => {
  const app = await holdfast.openProject();
  const { x, y } = await app.inMain(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].getContentBounds(),
  );
  const drag = await display.drag(
    [scratch.write('dropped é.md', '# hi'), scratch.folder('assets')],
    { x: x + 120, y: y + 400 },
  );
  await expect
    .poll(() => drag.nudge().then(() => app.page.getByText('Drop to attach').isVisible()))
    .toBe(true);
  await drag.drop();

  await expect(app.attachments).toHaveText([/dropped é\.md.*Text/, /assets.*Linked folder/]);
  drag.source.kill();
  await app.button('Remove assets').click();
  await expect(app.attachments).toHaveCount(1);
});

test('a picked image is sent upright and within the limits, and one that does not decode as a file', async ({
  holdfast,
  scratch,
  agent,
}) => {
  const app = await holdfast.openProject();
  const corrupt = png(300, 200).fill(0x55, 45, 90);
  const choosing = app.page.waitForEvent('filechooser');
  await app.button('Attach files').click();
  await (
    await choosing
  ).setFiles([
    scratch.write('wide.png', png(4000, 1000, true)),
    scratch.write('corrupt.png', corrupt),
  ]);
  await app.turn('look');

  expect(imagesIn(agent.prompts[0])).toMatchObject([{ width: 500, height: 2000 }]);
  expect(agent.prompts[0].prompt[3]).toMatchObject({ type: 'resource_link', name: 'corrupt.png' });
});

test('a long paste is a chip to edit or put inline, and Ctrl+Shift+V pastes it inline', async ({
  holdfast,
  display,
  scratch,
}) => {
  const app = await holdfast.openProject();
  const long = 'a line of a log\n'.repeat(700);
  await display.copy({ UTF8_STRING: scratch.write('log', long) });
  await display.xdotool('key', 'ctrl+v');
  await expect(app.attachments).toHaveText([/Pasted text.*Text/]);
  await expect(app.message).toHaveValue('');

  await app.button(/^Preview/).click();
  await app.page.getByRole('dialog').getByRole('textbox').fill('trimmed');
  await app.button('Done').click();
  await expect(app.attachments).toContainText('7 B');
  await app.button(/^Preview/).click();
  await app.button('Put inline').click();
  await expect(app.message).toHaveValue('trimmed');
  await expect(app.message).toBeFocused();

  await display.xdotool('key', 'ctrl+shift+v');
  await expect(app.message).toHaveValue(`trimmed${long}`);
  await display.xdotool('key', 'ctrl+z');
  await expect(app.message).toHaveValue('trimmed');

  await display.copy({ UTF8_STRING: scratch.write('log', 'x'.repeat(1_000_000)) });
  await display.xdotool('key', 'ctrl+shift+v');
  await expect(app.page.getByRole('alert')).toContainText('1,000,000 characters');
  await expect(app.message).toHaveValue('trimmed');
});

test('a close right after a keystroke keeps it', async ({ holdfast }) => {
  const app = await holdfast.openProject();
  await app.page.keyboard.type('the very last key!');
  await app.closeWindow();
  await app.exited();
  await expect((await holdfast.open()).message).toHaveValue('the very last key!');
});

test('two real windows follow each other, and a conflict keeps both texts', async ({
  holdfast,
}) => {
  const app = await holdfast.openProject();
  const second = await app.newWindow();
  await app.message.fill('shared');
  await expect(second.message).toHaveValue('shared');

  // While another program holds the database, neither window can learn of the other's edit.
  const release = await holdfast.lockDatabase();
  await app.message.fill('shared, left');
  await second.message.fill('shared, right');
  for (const view of [app, second]) {
    await expect(view.page.getByRole('alert')).toContainText('not saved');
  }
  release();

  await expect(app.page.getByRole('alert').filter({ hasText: 'another window' })).toContainText(
    'shared, right',
  );
  await expect(second.page.getByRole('alert').filter({ hasText: 'another window' })).toContainText(
    'shared, left',
  );
  await second.button('Keep both').click();
  for (const view of [app, second]) {
    await expect(view.message).toHaveValue(/(left[^]*right|right[^]*left)$/);
  }

  await app.closeWindow(second);
  await expect.poll(() => app.electron.windows()).toHaveLength(1);
  await expect(app.message).toBeEditable();
});

test('every way to a new session lands on the one draft; it can be kept for later or discarded', async ({
  holdfast,
}) => {
  const app = await holdfast.openProject();
  const { page } = app;
  await app.turn('older');
  await page.keyboard.press('Control+n');
  await expect(app.transcript).toHaveCount(0);
  await app.message.fill('unfinished');
  const drafts = app.sidebar.getByRole('button', { name: /^Draft/ });

  const ways = [
    () => page.keyboard.press('Control+n'),
    () => app.button('New session').click(),
    () => app.button('Start a session in orchard').click(),
    () =>
      app.sidebar
        .getByText('orchard')
        .click({ button: 'right' })
        .then(() => page.getByRole('menuitem', { name: 'New session' }).click()),
    () =>
      page.keyboard
        .press('Control+k')
        .then(() => page.getByRole('option', { name: /^New session/ }).click()),
  ];
  for (const way of ways) {
    await app.sessions.click();
    await expect(app.transcript).toBeVisible();
    await way();
    await expect(app.message).toHaveValue('unfinished');
    await expect(app.message).toBeFocused();
    await expect(drafts).toHaveAttribute('aria-current', 'page');
  }

  await app.button('Keep for later').click();
  await expect(app.message).toHaveValue('');
  await app.message.fill('another');
  await expect(drafts).toHaveText([/another/, /unfinished/]);
  await app.button('Discard draft').click();
  await app.button('Cancel').click();
  await expect(app.message).toHaveValue('another');
  await app.button('Discard draft').click();
  await app.button('Discard').click();
  await expect(drafts).toHaveText([/unfinished/]);
  await expect(app.message).toBeFocused();
  await expect(app.sessions).toHaveCount(1);
});

test('Enter and Esc belong to an IME, and Esc to a menu, before they send or stop', async ({
  holdfast,
  agent,
}) => {
  agent.on('work', { stream: '.' });
  const app = await holdfast.openProject();
  await app.send('work');
  await expect(app.status).toHaveText('Running');

  const input = await app.page.context().newCDPSession(app.page);
  await input.send('Input.imeSetComposition', {
    text: 'にほん',
    selectionStart: 3,
    selectionEnd: 3,
  });
  for (const key of ['Enter', 'Escape']) {
    await input.send('Input.dispatchKeyEvent', {
      type: 'rawKeyDown',
      key,
      windowsVirtualKeyCode: 229,
    });
  }
  await input.send('Input.insertText', { text: '日本' });
  await app.button(/^Permissions/).click();
  await expect(app.page.getByRole('menu')).toContainText('only when the agent asks');
  await app.page.keyboard.press('Escape');
  await expect(app.page.getByRole('menu')).toHaveCount(0);

  await expect(app.message).toHaveValue('日本');
  await expect(app.status).toHaveText('Running');
  await app.page.keyboard.press('Escape');
  await expect(app.status).toHaveText('Stopped');
});

test('Up recalls, @ finds files and / lists commands, none of them in the way', async ({
  holdfast,
  scratch,
  agent,
}) => {
  for (const file of ['src/main loop.ts', 'build/main.js']) scratch.write(`orchard/${file}`, '');
  scratch.write('orchard/.gitignore', 'build/\n');
  const app = await holdfast.openProject();
  const { keyboard } = app.page;
  const options = app.page.getByRole('combobox').getByRole('option');
  await app.turn('first');
  await app.turn('second');

  for (const [key, value] of [
    ['ArrowUp', 'second'],
    ['ArrowUp', 'first'],
    ['ArrowDown', 'second'],
    ['ArrowDown', ''],
    ['x', 'x'],
    ['ArrowUp', 'x'],
  ]) {
    await keyboard.press(key);
    await expect(app.message).toHaveValue(value);
  }

  await app.message.fill('');
  await keyboard.type('/re');
  await expect(options).toHaveText([/review/, /rewind/]);
  await keyboard.press('Tab');
  await keyboard.type('@smain');
  await expect(options).toHaveText([/main loop\.ts/]);
  await keyboard.type('\nfor ada@main');
  await keyboard.press('Shift+Enter');
  await keyboard.press('Enter');
  await expect.poll(() => agent.texts.at(-1)).toBe('/review @"src/main loop.ts" for ada@main\n');
});

test('a queued message is edited in place, leaving the Composer alone', async ({
  holdfast,
  agent,
}) => {
  agent.on('work', { say: 'working' }, { gate: 'done' });
  const app = await holdfast.openProject();
  await app.send('work');
  await app.send('queued');
  await app.message.fill('mine');
  await app.queue.getByRole('button', { name: 'Edit' }).click();
  await expect(app.queue.getByRole('textbox')).toBeFocused();
  await app.page.keyboard.type(' and edited\n');
  agent.open('done');
  await expect(app.transcript).toContainText('echo: queued and edited');
  await expect(app.message).toHaveValue('mine');
});

test('nothing of one draft follows into the next: not its undo, its question or its files', async ({
  holdfast,
  scratch,
}) => {
  const app = await holdfast.openProject();
  const { keyboard } = app.page;
  await app.turn('older');
  await keyboard.type('of the session');
  const [chooser] = await Promise.all([
    app.page.waitForEvent('filechooser'),
    app.button('Attach files').click(),
  ]);
  await app.button('Discard draft').click();
  await expect(app.dialog).toBeVisible();

  await keyboard.press('Control+n');
  await expect(app.dialog).toHaveCount(0);
  await expect(app.message).toBeFocused();
  await keyboard.press('Control+z');
  await keyboard.type('new');
  await expect(app.message).toHaveValue('new');
  await chooser.setFiles(scratch.write('notes.txt', 'notes'));

  await app.sessions.click();
  await expect(app.message).toBeFocused();
  await expect(app.message).toHaveValue('of the session');
  await expect(app.attachments).toHaveText([/notes.txt/]);
  await expect(app.dialog).toHaveCount(0);
});
