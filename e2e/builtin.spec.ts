import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from './support/app';
import { prepareSampleTask, sampleRequest } from './support/sample-task';

test('the agent reads, asks to edit with a diff, runs the test and calls an MCP server', async ({
  holdfast,
  scratch,
  server,
}) => {
  const { file } = prepareSampleTask(scratch, server);
  const app = await holdfast.openProject();
  await app.send(sampleRequest);

  await expect(app.permission).toContainText("+  return days >= 30 ? 'ripe' : 'green';");
  expect(fs.readFileSync(file, 'utf8')).toContain('days > 30');
  for (const asked of ['days >= 30', 'sh test.sh', 'orchard: count']) {
    await expect(app.permission).toContainText(asked);
    await app.button('Allow').click();
  }
  await expect(app.status).toHaveText('Idle');
  expect(server.said('tool')).toEqual(
    [/days > 30/, /^Wrote/, /^ok a pear is ripe on day 30\n.*code 0/, /^5 pears/].map((one) =>
      expect.stringMatching(one),
    ),
  );
  await expect(app.transcript.getByRole('table')).toBeVisible();
  await expect(app.page.getByRole('meter')).toHaveAttribute('aria-valuenow', '17');

  await app.inMain(({ shell }) => {
    shell.openPath = async (target) => ((globalThis.opened = target), '');
  });
  await app.button(/^Worked for/).click();
  await app.button(/^Edit src/).click();
  await app.button('Open the file').click();
  await expect.poll(() => app.inMain(() => globalThis.opened)).toBe(file);
});

test('after a SIGKILL in a tool, its outcome is unknown and Resume turn goes on', async ({
  holdfast,
  scratch,
  server,
}) => {
  scratch.settings({ ...server.settings(), permissionMode: 'allow' });
  server.reply({ call: 'shell', input: { command: 'echo $$ > tool.pid; sleep 60' } });
  const app = await holdfast.openProject();
  await app.send('go');
  await expect.poll(() => scratch.pidIn('tool.pid')).not.toBe(0);
  await app.kill();

  const again = await holdfast.open();
  await expect(again.transcript).toContainText('outcome unknown after interruption');
  await again.button('Resume turn').dblclick();
  await expect(again.transcript).toContainText('Done.');
  expect(server.requests).toHaveLength(2);
  expect(server.roles).toEqual(['user', 'assistant', 'tool', 'user']);
  expect(server.said('user').at(-1)).toContain('crashed');
});

test('from a first launch, a key leads to a reply, and what was typed stays', async ({
  holdfast,
  scratch,
  server,
}) => {
  const settings = scratch.write('data/settings.json', '{\n  // Mine.\n}\n');
  server.key = 'the-right-key';
  const app = await holdfast.open();
  await app.message.fill('typed first');
  await expect(app.page.getByText('No agent was found')).toBeVisible();

  await app.button('Enter an API key').click();
  await expect(app.dialog).toContainText('no key store');
  await app.field('Address').fill(server.url);
  await app.field('API key').fill('a-wrong-key');
  await app.button('Connect').click();
  await expect(app.dialog.getByRole('alert')).toContainText('refused the API key');
  await app.field('API key').fill(server.key);
  await app.button('Connect').click();
  await expect(app.field('Context window')).toHaveAttribute('placeholder', '64000 tokens');
  await app.button('Use this model').click();

  await expect(app.message).toBeFocused();
  await app.message.press('Enter');
  await expect(app.transcript).toContainText('Done.');
  expect(server.said('user')).toEqual(['typed first']);
  expect(fs.readFileSync(settings, 'utf8')).toContain('// Mine.');

  await app.page.keyboard.press('Control+,');
  await app.page.getByRole('tab', { name: 'Providers' }).click();
  await app.button('Test connection').click();
  await expect(app.dialog).toContainText('It works.');
  const files = fs
    .readdirSync(scratch.data, { recursive: true })
    .map((name) => path.join(scratch.data, name));
  const holders = files.filter(
    (file) => fs.lstatSync(file).isFile() && fs.readFileSync(file).includes(server.key),
  );
  expect(holders).toEqual([]);
});
