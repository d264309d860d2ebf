import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { requests } from '../src-preload/contract/requests';
import { expect, test } from './support/app';
import { isAlive } from '../testing/scratch';

test('the first launch has a focused Composer, and a shell command needs no account', async ({
  holdfast,
  scratch,
}) => {
  fs.rmSync(path.join(scratch.data, 'settings.json'));
  const app = await holdfast.open();
  await expect(app.message).toBeFocused();

  await app.page.keyboard.type('!echo "made $((6 * 7)) in $PWD"; exit 3');
  await expect(app.page.getByText('Runs as a shell command')).toBeVisible();
  await app.page.keyboard.press('Enter');

  await expect(app.transcript).toContainText(
    `made 42 in ${scratch.data}/conversations/conversation-`,
  );
  await expect(app.transcript).toContainText('exit code 3');
  await expect(app.status).toHaveText('Idle');
  await expect(app.message).toBeFocused();
});

test('Open project shows that folder’s draft, and its sessions run there', async ({
  holdfast,
  scratch,
  agent,
}) => {
  const app = await holdfast.open();
  await app.openProject(scratch.project);
  await expect(app.page.getByRole('heading', { name: /in orchard/ })).toBeVisible();
  await app.turn('hello');
  expect(agent.prompts[0].cwd).toBe(scratch.project);
  await expect(app.sessions).toHaveText(['hello']);
});

test('a SIGKILL right after typing loses at most the save in flight and the edit behind it', async ({
  holdfast,
}) => {
  const app = await holdfast.openProject();
  const text = 'The quick brown fox jumps over the lazy dog, and is never lost.';
  await app.page.keyboard.type(text, { delay: 15 });
  await app.kill();

  const again = await holdfast.open();
  const restored = await again.message.inputValue();
  expect(text.startsWith(restored)).toBe(true);
  expect(text.length - restored.length).toBeLessThanOrEqual(2);
  expect(await again.message.evaluate((field) => field.selectionStart)).toBe(restored.length);
  await expect(again.page.getByRole('heading', { name: /in orchard/ })).toBeVisible();
});

test('with a slow agent, Enter twice and more typing give one session and one prompt', async ({
  holdfast,
  agent,
}) => {
  agent.plan({ startMs: 3000 });
  const app = await holdfast.openProject();
  const field = await app.message.elementHandle();
  await app.page.keyboard.type('first\n\nand then');

  await expect(app.status).toHaveText('Starting');
  await expect(app.transcript).toContainText('echo: first');
  await expect(app.message).toHaveValue('and then');
  await expect(app.sessions).toHaveCount(1);
  expect(agent.texts).toEqual(['first']);
  expect(await field.evaluate((same) => same === document.activeElement)).toBe(true);
});

test('a double click on Send sends once, and stops nothing', async ({ holdfast, agent }) => {
  const app = await holdfast.openProject();
  await app.message.fill('once');
  await app.button('Send').dblclick({ delay: 60 });
  await expect(app.transcript).toContainText('echo: once');
  await expect(app.status).toHaveText('Idle');
  expect(agent.texts).toEqual(['once']);
});

test('a kill between dispatch and receipt shows the message as possibly delivered', async ({
  holdfast,
  agent,
}) => {
  agent.on('deploy', { gate: 'never' });
  const app = await holdfast.openProject();
  await app.send('deploy');
  await expect.poll(() => agent.texts).toEqual(['deploy']);
  await app.kill();

  const again = await holdfast.open();
  await expect(again.transcript).toContainText('possibly delivered');
  await expect(again.transcript.getByText('deploy')).toHaveCount(1);
  await expect(again.status).toHaveText('Interrupted');
  await again.turn('status?');
  expect(agent.texts).toEqual(['deploy', 'status?']);

  agent.on('deploy', { say: 'deployed' });
  await expect(again.transcript.getByRole('button', { name: 'Dismiss' })).toBeVisible();
  await again.transcript.getByRole('button', { name: 'Send again' }).dblclick();
  await expect(again.transcript).toContainText('deployed');
  await expect(again.transcript).not.toContainText('possibly delivered');
  expect(agent.texts).toEqual(['deploy', 'status?', 'deploy']);
});

test('a kill while the agent starts leaves the message held, and Continue sends it', async ({
  holdfast,
  agent,
}) => {
  agent.plan({ start: [{ gate: 'start' }], lingers: true });
  const app = await holdfast.openProject();
  await app.send('frozen');
  await expect.poll(() => agent.seen('initialize')).toHaveLength(1);
  await app.message.fill('something else');
  await expect(app.sessions).toHaveAccessibleDescription(/Unsent text/);
  await app.kill();

  const again = await holdfast.open();
  await expect(again.queue).toContainText('frozen');
  await expect.poll(() => isAlive(agent.seen('start')[0].pid)).toBe(false);
  expect(agent.texts).toEqual([]);

  agent.open('start');
  await again.queue.getByRole('button', { name: 'Continue' }).dblclick();
  await expect(again.transcript).toContainText('echo: frozen');
  await expect(again.message).toHaveValue('something else');
  await expect(again.sessions).toHaveCount(1);
  expect(agent.texts).toEqual(['frozen']);
});

test('an agent that is missing, exits or refuses names the cause, and the text is kept', async ({
  holdfast,
  scratch,
  agent,
}) => {
  scratch.settings({ agents: { scripted: { command: 'no-such-agent' } } });
  const app = await holdfast.openProject();
  await app.send('precious');
  await expect(app.transcript).toContainText('“no-such-agent” was not found');
  await expect(app.status).toHaveText('Failed');

  scratch.settings({});
  agent.plan({ start: [{ exit: 7, stderr: 'bad config at line 3' }] });
  await app.button('Retry').click();
  await expect(app.transcript).toContainText(/exited with code 7\.\s+bad config at line 3/);

  agent.plan({ start: [] });
  agent.on('precious', { error: 'Quota exceeded' });
  await app.button('Retry').click();
  await expect(app.transcript).toContainText('Quota exceeded');
  await expect(app.transcript.getByText('precious')).toHaveCount(1);

  await app.message.fill('already here');
  await app.button('Edit').click();
  await expect(app.message).toHaveValue('already here\n\nprecious');
  await expect(app.transcript).not.toContainText('Quota exceeded');
});

test('a database of a newer version is refused with its bytes unchanged', async ({
  holdfast,
  scratch,
}) => {
  const app = await holdfast.open();
  await app.electron.close();
  const file = path.join(scratch.data, 'holdfast.sqlite');
  const newer = fs.readFileSync(file);
  newer.writeInt32BE(99, 60);
  fs.writeFileSync(file, newer);

  const refused = holdfast.run();
  await expect.poll(() => refused.stderr).toContain('newer version of Holdfast');
  refused.child.kill('SIGKILL');
  expect(fs.readFileSync(file).equals(newer)).toBe(true);
  expect(fs.readdirSync(scratch.data).filter((name) => name.startsWith('holdfast'))).toEqual([
    'holdfast.sqlite',
  ]);
});

test('a second process hands its folder to the first, and exits', async ({ holdfast, scratch }) => {
  const app = await holdfast.open();
  expect(await holdfast.run(scratch.project).code).toBe(0);
  await expect(app.page.getByRole('heading', { name: /in orchard/ })).toBeVisible();
  expect(app.electron.windows()).toHaveLength(1);
});

test('--version and --help answer without a window', async ({ holdfast }) => {
  const [version, help] = [holdfast.run('--version'), holdfast.run('--help')];
  expect([await version.code, await help.code]).toEqual([0, 0]);
  expect(version.stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
  expect(help.stdout).toContain('--user-data-dir');
});

test('the built preload exposes exactly the contract, and no way to name a path', async ({
  holdfast,
  scratch,
}) => {
  const { page } = await holdfast.open();
  const exposed = await page.evaluate(() => Object.keys(window.holdfast));
  expect(exposed.sort()).toEqual([...Object.keys(requests), 'subscribe', 'connectTerminal'].sort());
  expect(
    await page.evaluate(() =>
      ['require', 'process', 'ipcRenderer'].filter((name) => name in window),
    ),
  ).toEqual([]);

  const attempt = page.evaluate(
    (file) =>
      window.holdfast.attachFile({
        attachmentId: 'a',
        name: 'a',
        workspaceId: 'standalone',
        source: { path: file },
        file: { path: file },
      }),
    scratch.write('private.txt', 'private'),
  );
  await expect(attempt).rejects.toThrow();
  const malformed = await page.evaluate(() => window.holdfast.saveDraft({ draftId: 7 }));
  expect(malformed).toMatchObject({ ok: false, reason: 'invalid' });
});

test('HTML, scripts, javascript: links and remote images in a reply run and fetch nothing', async ({
  holdfast,
  agent,
}) => {
  const fetched = [];
  const server = http.createServer(
    (request, response) => (fetched.push(request.url), response.end()),
  );
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const origin = `http://127.0.0.1:${server.address().port}`;
  const reply = [
    '<script>window.ran = 1</script>',
    `<img src="${origin}/tag.png" onerror="window.ran = 1"> <iframe src="${origin}/frame"></iframe>`,
    `![remote](${origin}/markdown.png)`,
    '[script link](javascript:window.ran=1) and [file link](file:///etc/hostname)',
    `[web link](${origin}/page) **done**`,
  ];
  agent.on('go', { say: reply.join('\n\n') });

  const app = await holdfast.openProject();
  await app.inMain(({ shell }) => {
    globalThis.opened = [];
    shell.openExternal = async (url) => void globalThis.opened.push(url);
  });
  await app.send('go');
  await expect(app.transcript.locator('strong')).toHaveText('done');
  await expect(app.transcript).toContainText('<script>window.ran = 1</script>');
  await expect(app.transcript.locator('script, img, iframe')).toHaveCount(0);

  for (const link of ['script link', 'file link', 'web link']) {
    // Without Ctrl, a link to loopback would open in Preview.
    await app.transcript.getByText(link).click({ modifiers: ['Control'] });
  }
  await expect.poll(() => app.inMain(() => globalThis.opened)).toEqual([`${origin}/page`]);
  expect(
    await app.page.evaluate(
      (url) =>
        fetch(url).then(
          () => 'fetched',
          () => 'blocked',
        ),
      origin,
    ),
  ).toBe('blocked');
  expect(await app.page.evaluate(() => window.ran)).toBeUndefined();
  expect(app.electron.windows()).toHaveLength(1);
  expect(fetched).toEqual([]);
  server.close();
});
