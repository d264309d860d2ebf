import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from './support/app';

const boundsOf = (app) =>
  app.inMain(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds());

test('the agent that was chosen before a project is opened stays chosen', async ({
  holdfast,
  scratch,
  agent,
}) => {
  scratch.settings({ agents: { other: { ...agent.definition, name: 'Other' } } });
  const app = await holdfast.open();
  await app.pick('Agent', 'Other');
  await app.openProject(scratch.project);
  await expect(app.button('Run check')).toBeVisible();
  await expect(app.button('Agent: Other')).toBeVisible();
});

test('Settings applies each change at once, and keeps the comments', async ({
  holdfast,
  scratch,
  agent,
}) => {
  const file = scratch.write(
    'data/settings.json',
    '\uFEFF{\r\n  // Why: habit.\r\n  "theme": "light",\r\n}\r\n',
  );
  const app = await holdfast.open();
  await app.button('Settings').click();
  await app.field('Theme').selectOption('Dark');
  await expect(app.page.locator('html')).toHaveAttribute('data-theme', 'dark');
  await app.field('Send with').selectOption('Ctrl+Enter');
  await app.field('Permissions in new sessions').selectOption('Read only');
  await app.field('Notifications').selectOption('Off');

  await app.page.getByRole('tab', { name: 'Agents' }).click();
  await app.button('Add an agent').click();
  await app.field('Name').fill('My Agent');
  await app.field('Command').fill(agent.definition.command);
  await app.field('Arguments').fill(agent.definition.args.join('\n'));
  await app.button('Add').click();
  await expect(app.field('Agent for new sessions')).toHaveValue('my-agent');
  await app.page.getByRole('tab', { name: 'MCP servers' }).click();
  await app.button('Add a server').click();
  await app.field('Name').fill('docs');
  await app.field('Command or URL').fill('docs-mcp');
  await app.field('Variables or headers').fill('TOKEN=a=b');
  await app.button('Add').click();
  await expect(app.dialog.getByRole('listitem')).toContainText('docs-mcp');
  await app.button('Add a server').click();
  await app.field('Name').fill('chat');
  await app.field('Command or URL').fill('https://chat.invalid/mcp');
  await app.field('OAuth client ID').fill('own');
  await app.field('OAuth callback port').fill('3118');
  await app.button('Add').click();
  await expect(app.dialog).toContainText('chat.invalid');
  expect(fs.readFileSync(file, 'utf8')).toMatch(/"clientId": "own",\s*"callbackPort": 3118/);
  await app.page.keyboard.press('Escape');

  await expect(app.button('Permissions: Read only')).toBeVisible();
  await app.message.fill('one');
  await app.message.press('Enter');
  await app.message.press('Control+Enter');
  await expect.poll(() => agent.texts).toEqual(['one\n']);
  expect(agent.seen('session/new')[0].params.mcpServers).toMatchObject([
    { env: [{ name: 'TOKEN', value: 'a=b' }] },
  ]);
  expect(fs.readFileSync(file, 'utf8')).toMatch(/\/\/ Why: habit\.[^]*"notifications": false/);
});

test('the window and the sidebar return as they were, onto a display that exists', async ({
  holdfast,
}) => {
  const app = await holdfast.open();
  const edge = app.page.getByRole('separator', { name: 'Sidebar width' });
  await edge.hover();
  await app.page.mouse.down();
  await app.page.mouse.move(320, 300);
  await app.page.mouse.up();
  await edge.press('ArrowRight');
  await app.inMain(({ BrowserWindow }) => {
    BrowserWindow.getAllWindows()[0].setBounds({ x: 1400, y: 800, width: 1000, height: 700 });
  });
  await expect.poll(async () => (await boundsOf(app)).width).toBe(1000);
  await app.closeWindow();
  await app.exited();

  const again = await holdfast.open();
  expect((await again.page.getByRole('complementary').boundingBox()).width).toBe(336);
  const { x, y, width, height } = await boundsOf(again);
  expect([width, height]).toEqual([1000, 700]);
  expect(x + width).toBeLessThan(1630);
  expect(y + height).toBeLessThan(1030);
});

test('at 200% zoom nothing is cut off, and reduced motion stops the spinner', async ({
  holdfast,
  agent,
}) => {
  agent.on('go', { say: 'A reply.' }, { untilCancelled: true });
  const app = await holdfast.openProject();
  await app.resize(800, 600);
  await app.inMain(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.setZoomFactor(2),
  );
  await app.send('go');
  await expect(app.transcript).toContainText('A reply.');
  for (const name of ['Send', 'Stop', 'New session', 'Settings', 'Actions']) {
    await expect(app.button(name)).toBeInViewport({ ratio: 0.95 });
  }

  const spinner = app.status.locator('svg');
  const before = await spinner.evaluate((icon) => getComputedStyle(icon).rotate);
  await expect(spinner).not.toHaveCSS('rotate', before);
  await app.page.emulateMedia({ reducedMotion: 'reduce' });
  await expect(spinner).toHaveCSS('rotate', 'none');
});

test('a screen reader hears a request and a finished reply once each', async ({
  holdfast,
  agent,
}) => {
  const words = ['One ', 'word ', 'at a time.'].map((say) => ({ say }));
  agent.on('go', { gate: 'start' }, { permission: { title: 'Prune', kind: 'execute' } }, ...words);
  const app = await holdfast.openProject();
  await app.send('go');
  await app.page.locator('main [aria-live=polite]').evaluate((region) => {
    globalThis.heard = [];
    const listen = () => region.textContent && globalThis.heard.push(region.textContent);
    new MutationObserver(listen).observe(region, {
      subtree: true,
      childList: true,
      characterData: true,
    });
  });
  agent.open('start');
  await app.button('allow once').click();
  await expect(app.status).toHaveText('Idle');
  await expect(app.transcript).toHaveAttribute('aria-live', 'off');
  expect(await app.page.evaluate(() => globalThis.heard)).toEqual([
    'The agent asks: Prune',
    'Reply: One word at a time.',
  ]);
});

test('a message that fails to render leaves the Composer alive', async ({ holdfast }) => {
  const app = await holdfast.openProject();
  await app.page.evaluate(() => {
    const { slice } = String.prototype;
    String.prototype.slice = function (...range) {
      if (this.startsWith('echo: poison')) throw new Error('It cannot be drawn.');
      return slice.apply(this, range);
    };
  });
  await app.send('poison');
  await expect(app.transcript).toContainText('This message could not be shown');
  await app.turn('and on');
});

test('the logs hold no prompt, and Help opens them', async ({ holdfast, scratch }) => {
  const app = await holdfast.openProject();
  const unlock = await holdfast.lockDatabase();
  await app.message.fill('my private words');
  const log = path.join(scratch.data, 'logs', 'holdfast.log');
  await expect
    .poll(() => fs.existsSync(log) && fs.readFileSync(log, 'utf8'))
    .toContain('saveDraft');
  unlock();
  expect(fs.readFileSync(log, 'utf8')).not.toContain('private');

  await app.inMain(({ shell }) => {
    shell.openPath = async (target) => ((globalThis.opened = target), '');
  });
  await app.chooseInMenuBar('Help', 'Open logs');
  await expect.poll(() => app.inMain(() => globalThis.opened)).toBe(path.dirname(log));
});
