import { describe, expect, test } from 'vitest';
import { Ticks } from '../../src-renderer/undo/ticks';
import { until } from '../../testing/in-process';
import { apply, cardsIn, cautions, launchIn, preview, turnAt } from '../../testing/undo';

const edit = (more = {}) => ({ edit: 'fruit', from: 'pear', to: 'quince', ...more });

/** A session whose first turn is over, and whose agent does `steps` by itself at `wake()`. */
async function sleeping(steps, { reportsState = true, mode = 'allow', ...options } = {}) {
  const launched = await launchIn('echo pear > fruit; echo one > notes', options);
  const { window, agent } = launched;
  agent.plan({ reportsState, steering: 'push' });
  agent.on('go', { say: 'Started' }, { wake: steps, after: 'wake' });
  await window.permit(mode);
  await window.turn('go');
  const wake = async (status = 'running') => {
    agent.open('wake');
    await window.status(status);
  };
  return { ...launched, wake };
}

test('a wake-up is a turn, with permissions, changed files and Undo', async () => {
  const { window, scratch, read, wake } = await sleeping([edit({ asks: true }), { say: 'Fixed' }], {
    mode: 'ask',
  });
  scratch.write('orchard/notes', 'mine\n');
  await wake('waiting');
  await window.answer({ kind: 'option', optionId: 'allow_once' });
  await window.status('idle');
  await window.quiet();

  expect(window.items.map(({ type }) => type)).toEqual([
    'user',
    'assistant',
    'opening',
    'tool',
    'assistant',
    'changes',
  ]);
  expect(window.session.isUnread).toBe(true);
  expect(cardsIn(window)).toMatchObject([{ files: [{ path: 'fruit' }], count: 1 }]);
  await apply(window, turnAt(window, 'undo'));
  expect([read('fruit'), read('notes')]).toEqual(['pear\n', 'mine\n']);
});

test('a write that does not wait for the opening checkpoint is still undoable', async () => {
  const { window, agent, scratch, read } = await sleeping([edit()]);
  scratch.write('orchard/notes', 'mine\n');
  agent.open('wake');
  await until(() => cardsIn(window).length > 0);
  await window.quiet();
  expect(read('fruit')).toBe('quince\n');
  await apply(window, turnAt(window, 'undo'));
  expect([read('fruit'), read('notes')]).toEqual(['pear\n', 'mine\n']);
});

test('after a long sleep, an unasked command that rewrites the user’s file is not ticked', async () => {
  const { main, window, agent, scratch, read } = await sleeping([{ command: 'echo two >> notes' }]);
  const { stores, checkpointer, folders } = main.parts;
  const folder = folders.ofSession(window.sessionId);
  const captured = stores
    .ifOpen(checkpointer.storeFor(window.editor.stored, folder))
    .folder(folder.cwd);
  const longAgo = Date.now() - 600_000;
  captured.latest = { ...captured.latest, startedAt: longAgo, endedAt: longAgo };
  // As in a large folder, the opening capture takes longer than the agent's first call.
  const capture = captured.capture.bind(captured);
  captured.capture = (...args) =>
    until(() => agent.seen('call-ended').length).then(() => capture(...args));

  scratch.write('orchard/notes', 'mine\n');
  agent.open('wake');
  await until(() => cardsIn(window).length > 0);
  await window.quiet();
  expect(await cautions(window, turnAt(window, 'undo'))).toEqual({
    notes: expect.stringContaining('Changed'),
  });
  expect(read('notes')).toBe('mine\ntwo\n');
});

test('the line that opens the turn names the command that ended, and its output is shown', async () => {
  const { window, agent, scratch } = await launchIn('touch fruit');
  const backgroundOutputPath = scratch.write('tests.output', '1 test failed\n');
  const call = {
    toolCallId: 'tests',
    _meta: { claudeCode: { toolResponse: { backgroundOutputPath } } },
  };
  const ended = {
    subtype: 'task_notification',
    tool_use_id: 'tests',
    status: 'failed',
    summary: 'Background command "Test" failed with exit code 3',
  };
  agent.plan({ reportsState: true });
  agent.on(
    'go',
    {
      update: {
        sessionUpdate: 'tool_call',
        title: 'Test',
        rawInput: { command: 'npm test' },
        ...call,
      },
    },
    {
      later: [
        { gate: 'over' },
        { claudeMessage: ended },
        { wake: [{ say: 'I see' }], after: 'over' },
      ],
    },
  );
  await window.turn('go');
  agent.open('over');
  await until(() => window.texts('task').length > 0 && window.texts('opening').length > 0);
  expect(window.texts('opening')).toEqual([
    'The background command “npm test” failed with exit code 3.',
  ]);
  expect(window.items.find(({ type }) => type === 'task')).toMatchObject({
    status: 'failed',
    text: '1 test failed\n',
  });
});

test('for an agent that reports no state, a call opens the turn and quiet ends it', async () => {
  const { window, agent, wake } = await sleeping([{ command: 'echo x > made', until: 'done' }], {
    reportsState: false,
    timing: { quietMs: 50 },
  });
  await wake();
  // A second session's whole turn takes longer than the quiet time, and the call is still open after it.
  await (await window.main.window()).turn('!sleep 0.2');
  expect(window.session.status).toBe('running');
  agent.open('done');
  await window.status('idle');
  await window.quiet();
  expect(cardsIn(window)).toMatchObject([{ files: [{ path: 'made' }] }]);
});

test('a model error in a wake-up fails the turn and holds the queue', async () => {
  const failure = { claudeMessage: { terminal_reason: 'api_error', result: 'API Error: 529' } };
  const { window, agent, wake } = await sleeping([
    { gate: 'fail' },
    { say: 'API Error: 529' },
    failure,
  ]);
  await wake();
  await window.send('next');
  agent.open('fail');
  await window.status('failed');
  expect(window.texts('ending')).toEqual(['The model’s servers are overloaded.\nAPI Error: 529']);
  expect(window.texts('assistant')).toEqual(['Started']);
  expect(window.operations('held')).toHaveLength(1);
});

test('an agent that dies in a wake-up fails the turn', async () => {
  const { window, agent, wake } = await sleeping([{ gate: 'die' }, { exit: 3 }]);
  await wake();
  agent.open('die');
  await window.status('failed');
  expect(window.texts('ending')).toEqual(['Scripted exited with code 3.']);
});

describe('a wake-up that races', () => {
  test('a message that is sent during it: the message waits, and goes once', async () => {
    const { window, agent, wake } = await sleeping([{ gate: 'end' }]);
    await wake();
    await window.send('next');
    expect(window.operations('queued')).toHaveLength(1);
    agent.open('end');
    await window.quiet();
    expect(agent.texts).toEqual(['go', 'next']);
  });

  test('a message that is starting: the message returns to the queue, and goes once', async () => {
    const { main, window, agent } = await sleeping([{ gate: 'end' }, { say: 'Woken' }]);
    const folders = main.parts.folders;
    const entering = Promise.withResolvers<void>();
    const enter = folders.enter.bind(folders);
    folders.enter = (id) => entering.promise.then(() => enter(id));
    await window.send('next');
    await until(() => window.operations('starting').length > 0);
    agent.open('wake');
    await window.status('running');
    expect(window.operations('queued')).toHaveLength(1);

    entering.resolve();
    agent.open('end');
    await window.quiet();
    expect(agent.texts).toEqual(['go', 'next']);
    expect(window.texts('assistant')).toEqual(['Started', 'Woken', 'echo: next']);
  });

  test.each([{ exit: 1 }, { error: 'Signed out' }])(
    'a message that has left: after other output and %o, its delivery is unknown',
    async (end) => {
      const { window, agent, scratch } = await launchIn('touch fruit');
      const toolResponse = { backgroundOutputPath: scratch.write('output', '') };
      const call = {
        toolCallId: 'a',
        title: 'a',
        rawInput: { command: 'a' },
        _meta: { claudeCode: { toolResponse } },
      };
      const ended = {
        subtype: 'task_notification',
        tool_use_id: 'a',
        status: 'completed',
        summary: '',
      };
      agent.plan({ reportsState: true });
      agent.on('go', { update: { sessionUpdate: 'tool_call', ...call } });
      agent.on('next', { claudeMessage: ended }, { say: 'About the command' }, end);
      await window.turn('go');
      await window.turn('next');
      expect(window.texts('assistant')).toEqual(['About the command']);
      expect(window.operations('unknown')).toHaveLength(1);
    },
  );

  test('a Stop: the turn stops, and the agent stays stopped until the next message', async () => {
    const again = { wake: [{ pause: 300 }, edit()], after: 'again' };
    const { window, agent, read, wake } = await sleeping([again, { untilCancelled: true }]);
    await wake();
    await window.stop();
    agent.open('again');
    await until(() => agent.seen('wake-over').length === 2);
    expect([window.session.status, read('fruit')]).toEqual(['stopped', 'pear\n']);
    await window.turn('next');
    expect(window.session.status).toBe('idle');
  });

  test('an Undo: the Undo is refused while the turn runs', async () => {
    const { window, agent, read, wake } = await sleeping([{ gate: 'end' }]);
    agent.on('edit', edit());
    await window.turn('edit');
    await wake();
    const target = turnAt(window, 'undo');
    const { files } = await preview(window, target);
    const request = { sessionId: window.sessionId, target, ...new Ticks().asRequest(files) };
    expect(await window.stores.undoing.apply(request)).toMatchObject({ reason: 'conflict' });
    expect(read('fruit')).toBe('quince\n');
  });

  test.each([
    [
      'an Undo',
      ({ folderLocks, folders }, id, work) => folderLocks.alone(folders.ofSession(id), work),
      'restored or removed',
    ],
    ['a Rewind or an Archive', ({ locks }, id, work) => locks.hold(id, work), 'rewound or closed'],
  ])(
    '%s that has begun: the agent is cancelled, and the user is told',
    async (_, during, words) => {
      const { main, window, agent, read } = await sleeping([{ untilCancelled: true }, edit()]);
      await window.request('changeSessions', {
        sessionIds: [window.sessionId],
        change: { isUnread: false },
      });
      await during(main.parts, window.sessionId, async () => {
        agent.open('wake');
        await until(() => agent.seen('wake-over').length > 0);
      });
      await window.quiet();
      expect(window.texts('notice')).toEqual([expect.stringContaining(words)]);
      expect([window.session.isUnread, read('fruit')]).toEqual([true, 'pear\n']);
    },
  );

  test('a turn that cannot be started: the agent is cancelled, and the user is told why', async () => {
    const { main, window, agent, read } = await sleeping([{ untilCancelled: true }, edit()]);
    main.parts.checkpointer.checkNoUnfinishedUndo = () => {
      throw new Error('An undo was cut short.');
    };
    agent.open('wake');
    await until(() => agent.seen('wake-over').length > 0);
    await window.quiet();
    expect(window.texts('notice')).toEqual([
      expect.stringContaining('so it was stopped'),
      'An undo was cut short.',
    ]);
    expect(read('fruit')).toBe('pear\n');
  });

  test('a Rewind: the turn is stopped, and its changes are undone too', async () => {
    const { window, read, wake } = await sleeping([edit({ asks: true }), { untilCancelled: true }]);
    await wake();
    await until(() => read('fruit') === 'quince\n');
    await window.stop();
    await apply(window, { kind: 'rewind' });
    expect(read('fruit')).toBe('pear\n');
    expect(window.items.map(({ type }) => type)).toEqual(['rewind']);
  });

  test('an Archive: the turn is stopped, and the session stays archived', async () => {
    const { window, scratch, wake } = await sleeping([{ untilCancelled: true }]);
    await wake();
    await window.request('changeSessions', {
      sessionIds: [window.sessionId],
      change: { shelf: 'archived' },
    });
    expect(window.main.parts.catalog.get(window.sessionId)).toMatchObject({
      shelf: 'archived',
      status: 'stopped',
    });
    expect(scratch.processes()).toEqual([]);
  });

  test('a command of the user’s: the turn follows the command', async () => {
    const { window, agent, scratch } = await sleeping([edit({ asks: true })]);
    await window.send(`!until test -e ${scratch.root}/over; do sleep 0.02; done`);
    await until(() => window.items.some(({ type }) => type === 'shell'));
    agent.open('wake');
    await until(() => agent.seen('call-announced').length > 0);
    scratch.write('over', '');
    await until(() => cardsIn(window).length > 0);
    expect(window.items.map(({ type }) => type).slice(2)).toEqual([
      'user',
      'shell',
      'notice',
      'opening',
      'tool',
      'changes',
    ]);
  });

  test('a kill: the turn comes back as interrupted, with its changes', async () => {
    const { main, window, read, wake } = await sleeping([
      edit({ asks: true }),
      { say: 'Edited' },
      { gate: 'never' },
    ]);
    await wake();
    await until(() => window.texts('assistant').includes('Edited'));
    await main.parts.checkpointer.scanNow(main.parts.folders.ofSession(window.sessionId));
    const next = await main.crash();
    const back = await next.window(window.editor.id);
    next.parts.checkpointer.recover(next.parts.hosts.local);
    await back.quiet();
    expect(back.session.status).toBe('interrupted');
    await apply(back, turnAt(back, 'undo'));
    expect(read('fruit')).toBe('pear\n');
  });
});

describe('subagents', () => {
  async function delegated(options = {}) {
    const launched = await launchIn('touch fruit');
    launched.agent.plan({ steering: 'push' });
    launched.agent.on('go', { subagent: 'helper', until: 'done', ...options }, { pause: 20 });
    await launched.window.send('go');
    await until(() => launched.agent.seen('prompt-over').length > 0);
    return launched;
  }

  test('keep the turn open after the prompt is answered, and the queue waits for them', async () => {
    const { window, agent } = await delegated();
    await window.send('next');
    expect([window.session.status, agent.texts]).toEqual(['running', ['go']]);
    agent.open('done');
    await window.quiet();
    expect(agent.texts).toEqual(['go', 'next']);
  });

  test.for(['reports its state', 'is stopped'])(
    'one that is only announced keeps the turn open until it %s',
    async (ending) => {
      const { window, agent } = await launchIn('touch fruit');
      const update = { sessionUpdate: 'subagent_update', sessionId: 'helper' };
      agent.on('go', { update }, { subagent: 'helper', after: 'start', until: 'done' });
      await window.send('go');
      await until(() => agent.seen('prompt-over').length > 0);
      if (ending === 'is stopped') await window.stop();
      else for (const gate of ['done', 'start']) agent.open(gate);
      await window.quiet();
      const subagent = window.items.find(({ type }) => type === 'task');
      expect(window.items.filter(({ type }) => type === 'opening')).toEqual([]);
      expect([window.session.status, subagent.status === 'completed']).toEqual(
        ending === 'is stopped' ? ['stopped', false] : ['idle', true],
      );
    },
  );

  test('one of Codex’s works once it can be cancelled, though Codex never says that it runs', async () => {
    const { window, agent } = await launchIn('touch fruit');
    agent.plan({ name: '@agentclientprotocol/codex-acp' });
    agent.on('go', { subagent: 'helper', hidesStart: true }, { pause: 20 });
    await window.send('go');
    await until(() => agent.seen('prompt-over').length > 0);
    await window.stop();
    await window.status('stopped');
    expect(agent.seen('subagent-stopped')).toMatchObject([{ id: 'helper' }]);
  });

  test.for(['work', 'are announced'])(
    'a steer goes in as an ordinary prompt while they only %s',
    async (state) => {
      const { window, agent } = await delegated({ hidesStart: state === 'are announced' });
      await window.send('also this', { steers: true });
      await until(() => window.items.some(({ isSteered, confirmed }) => isSteered && confirmed));
      expect([window.session.status, agent.texts]).toEqual(['running', ['go', 'also this']]);
    },
  );
});
