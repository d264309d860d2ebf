import { spawn } from 'node:child_process';
import { expect, test } from 'vitest';
import { launch, Main, until } from '../../testing/in-process';
import { isAlive } from '../../testing/scratch';

test('after a crash the turn is Interrupted, and its processes go before anything resumes', async () => {
  const { main, window, agent, scratch } = await launch();
  const tool = {
    sessionUpdate: 'tool_call',
    toolCallId: 't',
    title: 'Build',
    status: 'in_progress',
  };
  agent.on(
    'work',
    { say: 'partial' },
    { update: tool },
    { run: scratch.stubbornTool() },
    { gate: 'never' },
  );
  await window.send('work');
  await until(() => window.items.length === 3 && scratch.pidIn('tool-child.pid'));
  const left = [agent.prompts[0].pid, scratch.pidIn('tool.pid'), scratch.pidIn('tool-child.pid')];

  agent.plan({ start: [{ gate: 'looked' }] });
  const back = await (await main.crash()).window(null);
  await back.quiet();
  expect(back.session.status).toBe('interrupted');
  expect(back.items).toMatchObject([
    { text: 'work' },
    { text: 'partial' },
    { status: 'unknown' },
    { outcome: 'interrupted' },
  ]);

  await back.send('again');
  await until(() => agent.seen('start').length === 2);
  expect(left.filter(isAlive)).toEqual([]);
  agent.open('looked');
  await back.quiet();
  expect(agent.texts).toEqual(['work', 'again']);
});

test('a reused pid and a record with no birth time are not signalled', async () => {
  const { main, window, scratch } = await launch();
  await window.turn('hello');
  const [{ marker }] = main.rows('SELECT marker FROM processes');
  const [reused, unborn] = [1, 2].map(
    () => spawn('sleep', ['600'], { env: scratch.environment, detached: true }).pid,
  );
  const record = "INSERT INTO processes VALUES ('local', ?, ?, ?, ?)";
  main.parts.database.run(record, reused, 'another-boot/1', marker, window.sessionId);
  main.parts.database.run(record, unborn, null, marker, window.sessionId);

  const again = await main.crash();
  await again.parts.ledger.clean(again.parts.hosts.local);
  expect([reused, unborn].map(isAlive)).toEqual([true, true]);
  expect(again.rows('SELECT pid FROM processes')).toEqual([{ pid: unborn }]);
  const back = await again.window(null);
  await back.quiet();
  expect(back.texts('notice')).toEqual([expect.stringMatching(`${unborn}.*could not confirm`)]);
});

test('another data folder’s processes are left alone', async () => {
  const { window, agent } = await launch();
  await window.turn('hello');
  const { parts } = new Main();
  await parts.ledger.clean(parts.hosts.local);
  expect(isAlive(agent.prompts[0].pid)).toBe(true);
});

test('if the agent dies, the turn fails with its stderr, and the next message starts another', async () => {
  const { window, agent, scratch } = await launch();
  agent.on(
    'work',
    { say: 'so far' },
    { run: scratch.stubbornTool() },
    { gate: 'die' },
    { exit: 9, stderr: `${'noise\n'.repeat(2000)}out of memory` },
  );
  await window.send('work');
  await until(() => scratch.pidIn('tool-child.pid'));
  agent.open('die');
  await window.quiet();
  expect(window.items.at(-2)).toMatchObject({
    outcome: 'failed',
    text: expect.stringMatching(/code 9[^]*out of memory$/),
  });
  await expect.poll(() => scratch.processes()).toEqual([]);

  await window.turn('next');
  expect(agent.prompts[1].pid).not.toBe(agent.prompts[0].pid);
});

test.each([
  ['resume', { continuity: 'resume' }, true],
  ['load', { continuity: 'load' }, true],
  ['neither', { continuity: 'none' }, false],
  ['a session it has lost', { forgetful: true }, false],
])('continuity with an agent that has %s', async (_, plan, isResumed) => {
  const { main, window, agent } = await launch();
  agent.plan(plan);
  await window.turn('remember me');
  const back = await (await main.restart()).window(null);
  await back.turn('again');

  const [first, second] = agent.prompts;
  expect(second.sessionId === first.sessionId).toBe(isResumed);
  expect(JSON.stringify(second.prompt).includes('echo: remember me')).toBe(!isResumed);
  expect(back.texts('notice')).toHaveLength(isResumed ? 0 : 1);
  expect(back.texts('assistant')).toEqual(['echo: remember me', 'echo: again']);
});

test('four idle agents are kept at most, but never closed over a background process', async () => {
  const { window, agent } = await launch();
  agent.on('0', { run: 'sleep 600' });
  const ids = [];
  for (const text of '012345') {
    await window.stores.navigation.newSession();
    await window.turn(text);
    ids.push(window.sessionId);
  }
  await expect
    .poll(() => agent.prompts.map(({ pid }) => isAlive(pid)))
    .toEqual([true, false, true, true, true, true]);

  await window.stores.navigation.open({ sessionId: ids[1] });
  await window.turn('back');
  expect(agent.prompts.at(-1).sessionId).toBe(agent.prompts[1].sessionId);
});

test('an idle agent is closed after a while', async () => {
  const { window, scratch } = await launch({ timing: { idleMs: 50 } });
  await window.turn('hello');
  await expect.poll(() => scratch.processes()).toEqual([]);
});

test('a window that misses events catches up with no gap and no repeat', async () => {
  const { main, window, agent } = await launch();
  agent.on('count', { stream: 'tick ', everyMs: 2 });
  await window.send('count');
  await until(() => window.texts('assistant').length > 0);
  const late = await main.window(window.editor.id);
  const stopHolding = window.wire.holdEvents();
  await late.stop();
  const missed = stopHolding();
  await late.turn('more');
  window.wire.deliver(...missed);

  const truth = main.parts.journal.page(window.sessionId).items.map(({ body }) => body);
  await expect.poll(() => [window.items, late.items]).toEqual([truth, truth]);
});

test.each([
  ['an early start', (window) => window.type('hello')],
  [
    'a listing of the agent’s own sessions',
    (window) =>
      window.request('listAgentSessions', {
        workspaceId: window.session.workspaceId,
        agentId: 'scripted',
      }),
  ],
])('%s waits until the last launch’s processes are gone', async (_, startAgent) => {
  const { main, window, scratch } = await launch();
  await window.send(`!${scratch.stubbornTool()}`);
  const left = await until(() => scratch.pidIn('tool-child.pid'));

  const again = await main.crash();
  const { local } = again.parts.hosts;
  const start = local.spawn.bind(local);
  const wasAliveAtSpawn = [];
  local.spawn = (...given) => (wasAliveAtSpawn.push(isAlive(left)), start(...given));
  void startAgent(await again.window(null));
  await until(() => wasAliveAtSpawn.length > 0);
  expect(new Set(wasAliveAtSpawn)).toEqual(new Set([false]));
});

test('after a crash, a call that was waiting for permission was not run; an allowed one may have been', async () => {
  const { main, window, agent } = await launch();
  const asking = (toolCallId) => ({
    permission: { toolCallId, kind: 'execute', status: 'in_progress' },
  });
  agent.on('work', asking('allowed'), asking('waiting'));
  await window.send('work');
  await window.answer({ kind: 'option', optionId: 'allow_once' });
  await until(() => window.items.length === 3 && window.activity.asks.length > 0);

  const back = await (await main.crash()).window(null);
  await back.quiet();
  expect(back.items.slice(1, 3)).toMatchObject([
    { status: 'unknown' },
    { status: 'interrupted', permission: 'waiting' },
  ]);
});

test('an ending that cannot be stored for a reason other than the disk does not hold the folder', async () => {
  const { main, window } = await launch();
  main.parts.database.connection.exec(
    `CREATE TEMP TRIGGER refuse BEFORE INSERT ON journal WHEN NEW.type = 'ending'
     BEGIN SELECT RAISE(ABORT, 'refused'); END`,
  );
  await window.turn('!true');
  main.parts.database.connection.exec('DROP TRIGGER refuse');
  await window.turn('next');
  expect(window.texts('assistant')).toEqual(['echo: next']);
  expect(main.rows('SELECT 1 FROM turns WHERE outcome IS NULL')).toEqual([]);
  expect(main.logged).toContainEqual(['Could not store the end of a turn', expect.anything()]);
});
