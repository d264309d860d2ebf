import { expect, test } from './support/app';
import { sh } from '../testing/folders';
import { isAlive } from '../testing/scratch';

test('a permission card shows the exact command, takes no keys, and survives a reload', async ({
  holdfast,
  agent,
}) => {
  const command = 'rm -rf "build dir" && echo <done>';
  const edit = {
    kind: 'edit',
    toolCallId: 'edit',
    content: [{ type: 'diff', path: '/a.ts', oldText: 'old line\n', newText: 'new line\n' }],
  };
  agent.on(
    'clean',
    { permission: { kind: 'execute', rawInput: { command } } },
    { permission: edit },
  );
  const app = await holdfast.openProject();
  await app.send('clean');
  await expect(app.permission).toContainText(command);
  await expect(app.status).toHaveText('Waiting for you');
  await app.page.keyboard.type('y 1 a');
  await expect(app.message).toHaveValue('y 1 a');

  await app.page.keyboard.press('Control+n');
  await expect(app.permission).toHaveCount(0);
  await expect(app.sessions).toHaveAccessibleDescription(/Waiting for you/);
  await app.sessions.click();
  await expect(app.permission).toBeVisible();
  await app.page.reload();
  await expect(app.permission.getByRole('button')).toHaveText([
    'allow once',
    'reject once',
    'allow always',
  ]);
  expect(agent.seen('answer')).toEqual([]);

  await app.permission.getByRole('button', { name: 'reject once' }).click();
  await expect(app.permission).toContainText('-old line+new line');
  await app.button('Stop').click();
  await expect(app.status).toHaveText('Stopped');
  await expect(app.permission.or(app.button('Stop'))).toHaveCount(0);
  expect(agent.seen('answer').map(({ result }) => result.outcome)).toEqual([
    { outcome: 'selected', optionId: 'reject_once' },
    { outcome: 'cancelled' },
  ]);
});

test('the pickers offer what the agent has, and a choice reaches it', async ({
  holdfast,
  agent,
}) => {
  const app = await holdfast.openProject();
  await app.turn('one');
  await app.pick('Model', 'large');
  await app.pick('Effort', 'high');
  await app.turn('two');
  expect(agent.prompts[1].options).toMatchObject({ model: 'large', thought_level: 'high' });
});

test('a background process is listed with a Stop of its own', async ({ holdfast, scratch }) => {
  const app = await holdfast.openProject();
  await app.send('!sleep 600 & echo $! > server.pid');
  const listed = app.page.getByRole('list', { name: 'Background processes' });
  await expect(listed).toContainText('sleep 600');
  await listed.getByRole('button', { name: 'Stop process' }).click();
  await expect(listed).toHaveCount(0);
  expect(isAlive(scratch.pidIn('server.pid'))).toBe(false);
});

test('a crashed page reloads onto the live turn', async ({ holdfast, agent }) => {
  agent.on(
    'work',
    { say: 'before ' },
    { gate: 'crashed' },
    { say: 'after' },
    { untilCancelled: true },
  );
  const app = await holdfast.openProject();
  await app.send('work');
  await expect(app.transcript).toContainText('before');

  // Playwright cannot go on with a page that has crashed, so the new one is read through main.
  const pageText = () =>
    app.inMain(({ webContents }) => {
      const [contents] = webContents.getAllWebContents();
      return contents.isCrashed() || contents.isLoading()
        ? ''
        : contents.executeJavaScript('document.body.innerText');
    });
  const pid = await app.inMain(({ webContents }) =>
    webContents.getAllWebContents()[0].getOSProcessId(),
  );
  const crashed = app.page.waitForEvent('crash');
  process.kill(pid, 'SIGKILL');
  await crashed;
  agent.open('crashed');
  await expect.poll(pageText).toMatch(/Running[^]*before after/);
});

test('quitting asks about a running turn, SIGTERM does not, and neither leaves a process', async ({
  holdfast,
  scratch,
}) => {
  for (const name of ['asked', 'signalled']) {
    const app = await holdfast.openProject();
    await app.send(`!${scratch.stubbornTool(name)}`);
    await expect.poll(() => scratch.pidIn(`${name}-child.pid`)).toBeTruthy();

    if (name === 'asked') {
      const dialogs = await app.answerDialogs('Cancel', 'Stop and quit');
      await app.closeWindow();
      await expect.poll(dialogs.asked).toEqual(['A session is still running.']);
      await expect(app.status).toHaveText('Running');
      await app.closeWindow();
    } else {
      app.process.kill('SIGTERM');
    }
    await app.exited();
    expect(app.process.exitCode).toBe(0);
    await expect.poll(() => scratch.processes()).toEqual([]);
  }
});

test('the launch after a SIGKILL reaps what was left, unasked', async ({
  holdfast,
  scratch,
  agent,
}) => {
  agent.plan({ lingers: true, onTerm: [] });
  agent.on('work', { say: 'partial' }, { run: scratch.stubbornTool() }, { gate: 'never' });
  const app = await holdfast.openProject();
  await app.send('work');
  await expect(app.transcript).toContainText('partial');
  await expect.poll(() => scratch.pidIn('tool-child.pid')).toBeTruthy();
  await app.kill();
  const left = [agent.prompts[0].pid, scratch.pidIn('tool.pid'), scratch.pidIn('tool-child.pid')];
  expect(left.filter(isAlive)).toEqual(left);

  const again = await holdfast.open();
  await expect(again.status).toHaveText('Interrupted');
  await expect.poll(() => left.filter(isAlive)).toEqual([]);
  await again.turn('next');
});

test('what Holdfast starts inherits none of Chromium’s files and sockets', async ({
  holdfast,
  scratch,
}) => {
  const app = await holdfast.openProject();
  // Chromium's threads may open a descriptor at the moment of the spawn, so only older ones are judged.
  const listing = (pid) =>
    `find /proc/${pid}/fd -type l ! -name '[012]' ! -lname /dev/null -printf '%f %l\\n' || true`;
  const ofMain = sh(scratch, listing(await app.inMain(() => process.pid)))
    .trim()
    .split('\n');
  expect(ofMain.length).toBeGreaterThan(20);
  await app.send(`!(${listing('$$')}) > inherited; echo "listed $((6 * 7))"`);
  await expect(app.transcript).toContainText('listed 42');
  const inherited = sh(scratch, 'cat inherited').split('\n');
  expect(ofMain.filter((descriptor) => inherited.includes(descriptor))).toEqual([]);
});
