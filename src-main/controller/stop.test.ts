import { expect, test } from 'vitest';
import { launch, until } from '../../testing/in-process';
import { isAlive } from '../../testing/scratch';
import { nodeProgram } from '../../testing/scripted-agent';

const quickWatchdog = { timing: { watchdogMs: 150 } };
const endings = (window) =>
  window.main.rows(
    "SELECT * FROM journal WHERE sessionId = ? AND type = 'ending'",
    window.sessionId,
  );

async function running(window, ...steps) {
  window.main.agent.on('work', { say: 'begun ' }, ...steps);
  const before = window.texts('assistant').length;
  await window.send('work');
  await until(() => window.texts('assistant').length > before);
}

async function expectWarm(window) {
  const { agent } = window.main;
  await window.turn('next');
  expect(window.texts('assistant').at(-1)).toBe('echo: next');
  expect([agent.seen('start').length, agent.seen('session/new').length]).toEqual([1, 1]);
}

test.each(['honour', 'lose-first', 'end_turn', 'error'])(
  'a cancel met with “%s” reads as Stopped, and keeps the process',
  async (cancel) => {
    const { window, agent } = await launch();
    agent.plan({ cancel });
    await running(window, { stream: 'x' });
    await window.stop();
    expect(window.session.status).toBe('stopped');
    expect(window.items.at(-1)).toMatchObject({ type: 'ending', outcome: 'stopped' });
    await expectWarm(window);
  },
);

test('a Stop while the agent starts holds the message, and the agent is warm for the next', async () => {
  const { window, agent } = await launch();
  agent.plan({ start: [{ gate: 'start' }] });
  await window.send('early');
  await until(() => agent.seen('initialize').length > 0);
  await window.stores.turns.stop(window.editor);
  await window.status('stopped');

  // This meets the first attempt while that is still winding down.
  await window.act(window.operations('held')[0], 'continue');
  agent.open('start');
  await expectWarm(window);
  expect(agent.texts).toEqual(['early', 'next']);
});

test.each([
  ['permission', { permission: { kind: 'execute' } }, { outcome: { outcome: 'cancelled' } }],
  [
    'question',
    {
      request: 'elicitation/create',
      params: { mode: 'form', message: 'Which?', requestedSchema: {} },
    },
    { action: 'cancel' },
  ],
])('a Stop that names a turn waiting on a %s is honoured', async (_, step, result) => {
  const { window, agent } = await launch();
  await running(window, step);
  await window.status('waiting');
  const { id: askId } = await until(() => window.activity.asks[0]);
  await window.stop();

  expect(agent.seen('answer')).toMatchObject([{ result }]);
  const late = await window.request('answerAsk', {
    sessionId: window.sessionId,
    askId,
    answer: { kind: 'declined' },
  });
  expect([late.reason, window.activity.asks]).toEqual(['not_running', []]);
  await expectWarm(window);
});

test('a Stop for a finished turn answers not_running, and touches nothing', async () => {
  const { window, agent } = await launch();
  await running(window, { gate: 'first' });
  const { id: sessionId, turnId } = window.session;
  agent.open('first');
  await window.quiet();
  await running(window, { gate: 'second' });

  expect(await window.request('stopTurn', { sessionId, turnId })).toMatchObject({
    reason: 'not_running',
  });
  agent.open('second');
  await window.quiet();
  expect([window.session.status, ...agent.seen('session/cancel')]).toEqual(['idle']);
  await expectWarm(window);
});

test('a Stop racing the turn’s own end gives one ending', async () => {
  const { main, window, agent } = await launch();
  for (let round = 1; round <= 25; round++) {
    await window.send(`round ${round}`);
    await until(() => agent.texts.length === round);
    await window.stop();
    expect(endings(window)).toHaveLength(round);
    expect(['idle', 'stopped']).toContain(window.session.status);
    expect(main.parts.turns.unended()).toEqual([]);
  }
});

test('an agent that ignores cancel meets the watchdog, and its late output is quarantined', async () => {
  const { main, window, agent } = await launch(quickWatchdog);
  const title = { update: { sessionUpdate: 'session_info_update', title: 'A late title' } };
  agent.plan({ cancel: 'ignore', lingers: true, onTerm: [{ say: 'last words' }, title] });
  await running(window, { gate: 'never' });
  await window.stores.turns.stop(window.editor);
  const other = await main.window();
  await other.turn('!echo unaffected');
  await window.quiet();

  expect(other.items.at(-1).output).toBe('unaffected\n');
  expect([window.session.status, window.session.title]).toEqual(['stopped', 'A late title']);
  expect([window.texts('assistant'), window.texts('quarantine')]).toEqual([
    ['begun '],
    ['last words'],
  ]);
  expect(isAlive(agent.prompts[0].pid)).toBe(false);

  agent.plan({ lingers: false, onTerm: null, forgetful: true });
  await window.turn('next');
  expect(agent.seen('session/resume')[0].params.sessionId).toBe(agent.prompts[0].sessionId);
  expect(agent.prompts[1].prompt[0].text).toContain('begun');
  expect(agent.prompts[1].prompt[0].text).not.toContain('last words');
});

test('an agent that hangs in initialize meets the watchdog, and the session stays usable', async () => {
  const { window, agent, scratch } = await launch(quickWatchdog);
  agent.plan({ start: [{ gate: 'never' }], lingers: true });
  await window.send('hello');
  await until(() => agent.seen('initialize').length > 0);
  await window.stop();
  expect(scratch.processes()).toEqual([]);

  agent.plan({ start: [] });
  await window.act(window.operations('held')[0], 'continue');
  await window.quiet();
  expect(window.texts('assistant')).toEqual(['echo: hello']);
});

test('news of a stopped turn’s tool stays out of the next turn', async () => {
  const { window, agent } = await launch();
  const tool = (sessionUpdate, more) => ({ update: { sessionUpdate, toolCallId: 'old', ...more } });
  await running(window, tool('tool_call', { title: 'Slow' }), { untilCancelled: true });
  await window.stop();
  agent.on('next', tool('tool_call_update', { status: 'completed', rawOutput: 'late result' }), {
    say: 'fresh',
  });
  await window.turn('next');
  await until(() => window.texts('quarantine').join().includes('late result'));
  expect(window.items.filter(({ type }) => type === 'tool')).toMatchObject([
    { status: 'unknown', output: '' },
  ]);
});

test('a stopped first turn has its continuity record, so a restart resumes it', async () => {
  const { main, window, agent } = await launch();
  await running(window, { untilCancelled: true });
  await window.stop();
  await (await (await main.restart()).window(null)).turn('again');
  expect(agent.prompts[1].sessionId).toBe(agent.prompts[0].sessionId);
  expect(agent.prompts[1].prompt).toHaveLength(1);
});

test('a stubborn tool is gone after Stop; a helper and an earlier dev server are not', async () => {
  const { window, agent, scratch } = await launch();
  const server = nodeProgram('web-server.mjs');
  const serve = `exec '${server.command}' '${server.args[0]}'`;
  agent.on('serve', { run: serve }, { gate: 'served' });
  await window.send('serve');
  const port = await until(() => scratch.pidIn('server.port'));
  agent.open('served');
  await window.quiet();

  await running(
    window,
    { run: ['sh', scratch.write('helper-lsp', 'echo $$ > helper.pid; sleep 600')], plain: true },
    { run: scratch.stubbornTool() },
    { untilCancelled: true },
  );
  const names = ['tool.pid', 'tool-child.pid', 'helper.pid'];
  await until(() => names.every((name) => scratch.pidIn(name)));
  const worker = Number(await (await fetch(`http://127.0.0.1:${port}/spawn`)).text());
  await window.stop();

  expect([...names.map((name) => scratch.pidIn(name)), worker].map(isAlive)).toEqual([
    false,
    false,
    true,
    true,
  ]);
  expect((await fetch(`http://127.0.0.1:${port}`)).ok).toBe(true);
  await expectWarm(window);

  expect(window.activity.processes).toMatchObject([
    { command: expect.stringContaining('web-server') },
  ]);
  const [{ id, pid }] = window.activity.processes;
  await window.request('stopProcess', { sessionId: window.sessionId, processId: id });
  expect([isAlive(pid), isAlive(worker), window.activity.processes]).toEqual([false, false, []]);
});

test('stopping one session touches no process of another', async () => {
  const { main, window, scratch } = await launch();
  await window.send(`!${scratch.stubbornTool('mine')}`);
  const other = await main.window();
  await other.send(`!env -i HOME=$HOME ${scratch.stubbornTool('theirs')}`);
  const pids = () =>
    ['mine', 'mine-child', 'theirs', 'theirs-child'].map((name) => scratch.pidIn(`${name}.pid`));
  await until(() => pids().every(Boolean));

  await window.stop();
  expect(pids().map(isAlive)).toEqual([false, false, true, true]);
  await other.stop();
  expect(pids().some(isAlive)).toBe(false);
});

test('a message sent while stopping is delivered once, after the stop', async () => {
  const { window, agent } = await launch();
  await running(window, { untilCancelled: true }, { gate: 'settle' });
  await window.stores.turns.stop(window.editor);
  await window.status('stopping');
  await window.send('meanwhile');
  await window.stores.turns.stop(window.editor);
  expect(agent.texts).toEqual(['work']);

  agent.open('settle');
  await window.quiet();
  expect(agent.texts).toEqual(['work', 'meanwhile']);
});

test('Stop cancels and reaps when the database cannot be written', async () => {
  const { main, window, agent, scratch } = await launch();
  await running(window, { run: scratch.stubbornTool() }, { untilCancelled: true });
  await window.send('queued');
  await until(() => scratch.pidIn('tool-child.pid'));
  main.setReadOnly(true);
  await window.stores.turns.stop(window.editor);
  await window.status('stopped');
  expect(isAlive(scratch.pidIn('tool-child.pid'))).toBe(false);

  main.setReadOnly(false);
  await window.quiet();
  expect([endings(window).length, window.operations('held').length, ...agent.texts]).toEqual([
    1,
    1,
    'work',
  ]);
});
