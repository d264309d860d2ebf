import fs from 'node:fs';
import { expect, test } from './support/real-agent';

const inBackground = (command) => ({ tool: 'Bash', input: { command, run_in_background: true } });
const refusal = (status, type, more = {}) => ({
  status,
  body: { type: 'error', error: { type, message: 'Refused by the test', ...more } },
});

/** Changes a variable in the launcher that `installAgent` wrote. */
function editLauncher(scratch, command, from, to) {
  const file = `${scratch.home}/bin/${command}`;
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(from, to));
}

/** Claude Code hears of a plan's limits only when it is signed in with a subscription. */
const subscribe = (scratch) =>
  editLauncher(scratch, 'claude-agent-acp', 'ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN');

function claudeLimitHeaders(status, utilization, reset) {
  const fields = {
    status,
    reset,
    'representative-claim': 'five_hour',
    '5h-utilization': utilization,
    '5h-reset': reset,
  };
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [
      `anthropic-ratelimit-unified-${name}`,
      String(value),
    ]),
  );
}

test('Claude Code’s wake-up is a turn, with its cause, a permission, changed files and Undo', async ({
  install,
  model,
  holdfast,
  scratch,
}) => {
  const agent = install('claude');
  const file = scratch.write('orchard/fruit', 'pear\n');
  scratch.write(
    'orchard/test.sh',
    'echo testing; until test -e ../over; do sleep 0.1; done; echo 1 failed; exit 3',
  );
  const app = await holdfast.openProject();
  model.on('Test it', inBackground('sh test.sh'));
  model.on('task-notification', agent.configuration.shell('echo quince > fruit'));
  await app.send('Test it');
  await agent.allow(app);
  await agent.finish(app, 'Test it');
  const background = app.page.getByRole('list', { name: 'Background processes' });
  await expect(background.locator('code').first()).toHaveText('sh test.sh');
  await app.button('Output').click();
  await expect(background).toContainText('testing');

  scratch.write('over', '');
  await expect(app.status).toHaveText('Waiting for you');
  await expect(app.transcript).toContainText(
    'The background command “sh test.sh” failed with exit code 3.',
  );
  await app.button(/^Background command: sh test.sh/).click();
  await expect(app.transcript).toContainText('1 failed');
  await agent.allow(app);
  await agent.finish(app, 'task-notification');
  expect(fs.readFileSync(file, 'utf8')).toBe('quince\n');
  await app.confirm(app.changes, 'Undo');
  expect(fs.readFileSync(file, 'utf8')).toBe('pear\n');
});

test('what Claude Code writes unasked in a wake-up is undoable, and Stop spares older processes', async ({
  install,
  model,
  holdfast,
  scratch,
}) => {
  const agent = install('claude', { permissionMode: 'allow' });
  scratch.write('home/.claude/settings.json', '{ "permissions": { "allow": ["Write"] } }');
  const app = await holdfast.openProject();
  await agent.call(app, 'Serve it', inBackground('echo $$ > ../server.pid; exec sleep 600'));
  await agent.call(app, 'Test it', inBackground('until test -e ../over; do sleep 0.1; done'));

  const input = { file_path: `${scratch.project}/unasked`, content: 'pear\n' };
  model.on('task-notification', { tool: 'Write', input, afterwards: { stream: 'Meanwhile' } });
  scratch.write('over', '');
  await expect(app.transcript).toContainText('Meanwhile word0');
  await agent.stop(app, 'in a wake-up');
  await app.confirm(app.changes, 'Undo');
  expect(fs.readdirSync(scratch.project)).toEqual([]);
  expect(scratch.processes()).toContain(Number(fs.readFileSync(`${scratch.root}/server.pid`)));
});

test('Claude Code’s long command shows each line of output once', async ({
  install,
  holdfast,
  scratch,
}) => {
  const agent = install('claude', { permissionMode: 'allow' });
  scratch.write('orchard/count.sh', 'for n in 1 2 3 4 5; do echo line$n; sleep 1; done');
  const app = await holdfast.openProject();
  await agent.call(app, 'Count', agent.configuration.shell('sh count.sh'));
  await app.transcript.getByRole('button', { name: /count\.sh|Run a script/ }).click();
  await expect(app.transcript).toContainText('line5');
  expect((await app.transcript.innerText()).match(/line\d/g)).toHaveLength(5);
});

test('Codex’s goal is one running turn, and Stop pauses it', async ({
  install,
  model,
  holdfast,
}) => {
  const agent = install('codex');
  const app = await holdfast.openProject();
  await agent.reply(app, 'Name one tree', 'A quince.');
  await app.send('/goal Tidy the orchard');
  await expect(app.status).toHaveText('Running');
  const statuses = await app.status.evaluateHandle((status) => {
    const seen = new Set([status.textContent]);
    new MutationObserver(() => seen.add(status.textContent)).observe(status, {
      subtree: true,
      childList: true,
      characterData: true,
    });
    return seen;
  });
  await expect.poll(() => model.requestCount).toBeGreaterThan(8);
  expect(await statuses.evaluate((seen) => [...seen])).toEqual(['Running']);
  await agent.stop(app, 'in a goal');

  await agent.reply(app, 'Name another', 'A medlar.');
  const asked = model.requestCount;
  await app.send('!sleep 2; echo rested');
  await expect(app.transcript).toContainText('rested\n');
  await expect(app.status).toHaveText('Idle');
  expect(model.requestCount).toBe(asked);
});

for (const [id, status, words] of [
  ['codex', 429, 'refusing requests for now'],
  ['claude', 529, 'servers are overloaded'],
  ['pi', 529, 'without a reply'],
  ['opencode', 400, 'Refused by the test'],
  ['qwen', 400, 'Refused by the test'],
  ['gemini', 400, 'Refused by the test'],
] as const) {
  test(`${id}: a ${status} fails the turn and holds the queue, and Resume turn goes first`, async ({
    install,
    model,
    holdfast,
    scratch,
  }) => {
    install(id);
    if (id === 'claude') {
      editLauncher(scratch, 'claude-agent-acp', 'exec ', 'export CLAUDE_CODE_MAX_RETRIES=3\nexec ');
    }
    model.on('Step three', { say: 'Three is done' });
    model.on('The last turn was cut short', { say: 'Two is done' });
    model.refuse(refusal(status, status === 400 ? 'invalid_request_error' : 'overloaded_error'));
    const app = await holdfast.openProject();
    await app.send('Step two');
    await app.send('Step three');
    if (id === 'claude') await expect(app.transcript).toContainText(/Overloaded, retry \d of 3/);
    if (id === 'pi') await expect(app.transcript).toContainText(/retry \d of 3/);
    await expect(app.status).toHaveText('Failed');
    await expect(app.transcript).toContainText(words);
    await expect(
      app.transcript.getByRole('article').filter({ hasText: String(status) }),
    ).toHaveCount(0);
    await expect(app.queue).toContainText('Held');

    model.refuse();
    await app.button('Resume turn').click();
    await app.button('Continue').click();
    await expect(app.transcript).toContainText(/Two is done[^]*Three is done/);
    expect(model.timesSaid('Step three', 'Step two')).toBe(1);
  });
}

test('Claude Code shows its plan’s usage, and resumes by itself when a limit resets', async ({
  install,
  model,
  holdfast,
  scratch,
}) => {
  const agent = install('claude', { resumeAfterLimit: true });
  subscribe(scratch);
  model.addHeaders(claudeLimitHeaders('allowed', 0.42, Math.round(Date.now() / 1000) + 7200));
  const app = await holdfast.openProject();
  await agent.reply(app, 'Name one tree', 'A quince.');
  await expect(app.page.getByRole('meter', { name: 'Plan usage' })).toContainText(
    /42% of the 5-hour limit used, resets at/,
  );

  const reset = Math.round(Date.now() / 1000) + 5;
  model.refuse(
    { ...refusal(429, 'rate_limit_error'), headers: claudeLimitHeaders('rejected', 1, reset) },
    reset * 1000,
  );
  model.on('The last turn was cut short', { say: 'Two is done' });
  model.on('Step three', { say: 'Three is done' });
  // Both steps must be queued before the limit is reached, since a later message replaces the resume.
  await app.send('!until test -e ../queued; do sleep 0.1; done');
  await app.send('Step two');
  await app.send('Step three');
  await expect(app.queue).toContainText('Step three');
  scratch.write('queued', '');
  await expect(app.page.getByRole('group', { name: 'Usage limit' })).toContainText(
    'The turn resumes at',
  );
  await expect(app.transcript).toContainText(/Two is done[^]*Three is done/);
  expect(Date.now()).toBeGreaterThan((reset + 15) * 1000);
  expect(model.timesSaid('Step three', 'Step two')).toBe(1);
});

test('Codex’s limit offers the time that it named, and a second account goes on', async ({
  install,
  model,
  holdfast,
  scratch,
}) => {
  install('codex');
  const reset = Math.round(Date.now() / 1000) + 3600;
  model.refuse(refusal(429, 'usage_limit_reached', { resets_at: reset }));
  model.on('The last turn was cut short', { say: 'Two is done' });
  const app = await holdfast.openProject();
  await app.send('Step two');
  await app.button(/^Resume at /).click();
  await expect(app.queue).toContainText('Resume the turn');
  const nextMinute = await app.page.evaluate(
    (at) => new Date(at).toLocaleTimeString(undefined, { hour: 'numeric', minute: '2-digit' }),
    (reset + 60) * 1000,
  );
  await expect(app.queue).toContainText(nextMinute);

  await app.button('Settings').click();
  await app.page.getByRole('tab', { name: 'Agents' }).click();
  await app.button('Add an account').click();
  await expect(app.dialog.getByRole('list', { name: 'Agents' })).toContainText('Codex (account 2)');
  await app.page.keyboard.press('Escape');
  const account = `${scratch.data}/accounts/codex-2`;
  fs.copyFileSync(`${scratch.home}/.codex/config.toml`, `${account}/config.toml`);

  model.refuse();
  await app.button('Continue with…').click();
  await app.choose('Codex (account 2)');
  await expect(app.transcript).toContainText('Two is done');
  await expect(app.queue).toBeHidden();
  expect(model.request('The last turn was cut short').user).toContain('User: Step two');
  expect(fs.readdirSync(account)).toContain('sessions');
});
