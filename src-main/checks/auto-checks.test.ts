import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { checker, launchChecked } from '../../testing/checks';
import { sh } from '../../testing/folders';
import { until } from '../../testing/in-process';
import { shelve } from '../../testing/worktrees';
import { fixMessage } from './notes';

/** The check prints nothing, so every fix attempt has the same text, to which the agent answers with `fixing`. */
async function launchLoop(fixing, project = {}, script = '') {
  const check = project.check ?? '! grep -qr --exclude-dir=.git broken .';
  const launched = await launchChecked(
    { check, checkAfterTurn: true, fixAttempts: 2, ...project },
    { script },
  );
  const { agent, window } = launched;
  agent.on('break', { gate: 'begin' }, { command: 'echo broken >> a' }, { say: 'All tests pass.' });
  agent.on(fixMessage(check, ''), ...fixing);
  const evening = async () => {
    await window.send('break');
    await window.send('next');
    agent.open('begin');
  };
  const heard = () => agent.texts.map((text) => (text.includes('check fails') ? 'fix' : text));
  return {
    ...launched,
    evening,
    heard,
    held: () => window.operations('held').map(({ message }) => message.text),
  };
}

test('a failure goes back to the agent ahead of the queue, which goes on at the pass', async () => {
  const { window, evening, done, heard, view } = await launchLoop(
    [{ command: 'echo fine > a; echo weaker > a.test.js' }],
    {},
    'echo strict > a.test.js',
  );
  await evening();
  await done();
  expect(heard()).toEqual(['break', 'fix', 'next']);
  expect(window.items.find(({ fix }) => fix).fix).toEqual({ attempt: 1, of: 2 });
  expect(await view()).toMatchObject({
    status: 'passed',
    result: { note: 'This session changed or deleted tests: a.test.js.' },
  });
  expect(window.session.check).toBe('passed');
});

test.for([
  [
    'at its count',
    [{ command: 'echo more >> a' }],
    ['break', 'fix', 'fix'],
    /failed after 2 fix attempts\. The queued messages are held/,
  ],
  [
    'at a turn that changes nothing',
    [{ say: 'It passes.' }],
    ['break', 'fix'],
    /changed no file.*held/,
  ],
])('the loop ends %s, and the queue is held', async ([, fixing, expected, notice]) => {
  const { window, evening, done, heard, held } = await launchLoop(fixing);
  await evening();
  await done();
  expect([heard(), held()]).toEqual([expected, ['next']]);
  expect(window.texts('notice').at(-1)).toMatch(notice);
  expect(window.session).toMatchObject({ check: 'failed', isUnread: true });
});

test('the queue goes on if the check had failed before the user’s message', async () => {
  const { window, run, evening, done, heard } = await launchLoop(
    [],
    { fixAttempts: 0 },
    'echo broken > b',
  );
  await run();
  await evening();
  await done();
  expect(heard()).toEqual(['break', 'next']);
  expect(window.texts('notice').at(-1)).toBe(
    'The check failed. It had already failed before this turn.',
  );
});

test.for([
  [['break'], []],
  [['break', 'next'], ['The check failed. The queued messages are held.']],
])(
  'the transcript mentions a failure only if it affects the queue: %j',
  async ([sent, notices]) => {
    const { window, agent, done } = await launchLoop([], { fixAttempts: 0 });
    for (const text of sent) await window.send(text);
    agent.open('begin');
    await done();
    expect(window.texts('notice')).toEqual(notices);
    expect(window.session).toMatchObject({ check: 'failed', isUnread: true });
  },
);

test('a shell command starts no check, and a Stop ends the loop', async () => {
  const { window, evening, done, heard, held, status } = await launchLoop([
    { command: 'echo more >> a' },
    { say: 'fixing' },
    { untilCancelled: true },
  ]);
  await window.turn('!echo broken > b');
  await done();
  expect(await status()).toBe('unchecked');
  await evening();
  await until(() => window.texts('assistant').includes('fixing'));
  await window.stop();
  await done();
  expect([heard(), held()]).toEqual([['break', 'fix'], ['next']]);
});

/** Runs until it is ended, unless the test has asked for one quick pass. */
const slowUnlessQuick = 'rm ../quick 2>/dev/null || { touch ../begun; sleep 600; }';

test('a message that the user sends now ends the run, and a check that is stopped holds the queue', async () => {
  const { scratch, window, evening, done, heard, held, ask } = await launchLoop([], {
    check: slowUnlessQuick,
  });
  const running = () =>
    until(() => fs.existsSync(`${scratch.root}/begun`)).then(() => sh(scratch, 'rm ../begun'));
  await evening();
  await running();
  expect(heard()).toEqual(['break']);
  scratch.write('quick', '');
  await window.send('now');
  await done();
  expect(heard()).toEqual(['break', 'next', 'now']);
  expect(window.session.check, 'The check is repeated after the last message').toBe('passed');

  sh(scratch, `rm ${window.main.agent.folder}/gate-begin`);
  await evening();
  await running();
  await ask('stopCheck');
  await done();
  expect([held(), window.session.heldMessages]).toEqual([['next'], 1]);
  await window.act(window.operations('held')[0], 'remove');
  await until(() => window.session.heldMessages === 0);
});

test.for(['Leave the files alone', '!true', '!touch b'])(
  'a check that “%s” ends is repeated before a message for tomorrow, and its failure is not sent back',
  async (text) => {
    const { scratch, window, agent, heard } = await launchLoop([], {
      check: 'if mkdir ../begun 2>/dev/null; then sleep 600; fi; false',
    });
    await window.send('break');
    await window.send('later', { notBefore: Date.now() + 86_400_000 });
    agent.open('begin');
    await until(() => fs.existsSync(`${scratch.root}/begun`));
    await window.send(text);
    await until(() => window.session.check === 'failed');
    await until(() => !window.main.parts.autoChecks.holdsQueue(window.sessionId));
    expect(heard()).toEqual(['break', text].filter((sent) => !sent.startsWith('!')));
    expect(window.operations('queued')).toEqual([]);
  },
);

test('after a Stop, a check that the stopped message had ended is no longer owed', async () => {
  const { scratch, window, agent, done, status } = await launchLoop([], {
    check: 'if mkdir ../begun 2>/dev/null; then sleep 600; fi; false',
  });
  agent.on('wait', { say: 'waiting' }, { untilCancelled: true });
  agent.open('begin');
  await window.send('break');
  await until(() => fs.existsSync(`${scratch.root}/begun`));
  await window.send('wait');
  await until(() => window.texts('assistant').includes('waiting'));
  await window.stop();
  await done();
  await window.turn('!touch b');
  await done();
  expect(await status()).toBe('unchecked');
});

test('the loop never goes on after a restart, even if the user lets the held fix attempt go', async () => {
  const { main, window, heard, agent } = await launchLoop([{ command: 'echo more >> a' }]);
  await window.send('break');
  await window.send('next');
  await until(() => heard().length > 0);
  main.parts.dispatcher.pause();
  agent.open('begin');
  await until(() => window.operations('queued').length === 2);

  const later = await (await main.restart()).window(window.editor.id);
  await later.quiet();
  const [first] = later.operations('held');
  expect(heard()).toEqual(['break']);
  await later.act(first, 'continue');
  await until(() => agent.texts.length > 1);
  await checker(later).done();
  expect(heard()).toEqual(['break', 'fix']);
});

test('a fix attempt leaves no check due for the folder’s other sessions', async () => {
  const { main, window, evening, done } = await launchLoop([{ command: 'echo fine > a' }]);
  const { workspaceId } = window.editor.stored;
  await window.turn('hello');
  const other = await main.window(main.parts.drafts.active({ workspaceId, sessionId: null }).id);
  await other.turn('hello');
  await checker(other).done();
  await evening();
  await done();
  expect(main.parts.catalog.get(other.sessionId).check).toBe('passed');
});

test('Send now ends the run, and so does archiving the session', async () => {
  const { main, scratch, window, evening, done, heard, held } = await launchLoop([], {
    check: slowUnlessQuick,
  });
  const running = () =>
    until(() => fs.existsSync(`${scratch.root}/begun`)).then(() => sh(scratch, 'rm ../begun'));
  await evening();
  await running();
  scratch.write('quick', '');
  await window.act(window.operations('queued')[0], 'send-now');
  await done();
  expect([heard(), window.session.check]).toEqual([['break', 'next'], 'passed']);

  sh(scratch, `rm ${main.agent.folder}/gate-begin`);
  await evening();
  await running();
  await shelve(window, 'archived');
  await done();
  expect([heard(), held()]).toEqual([['break', 'next', 'break'], ['next']]);
});

test('a wake-up that ends a check and changes nothing is checked in its place', async () => {
  const { scratch, window, agent, done, heard } = await launchLoop([{ command: 'echo fine > a' }], {
    check: 'if mkdir ../begun 2>/dev/null; then sleep 600; fi; ! grep -q broken a',
  });
  agent.plan({ reportsState: true });
  const wake = { wake: [{ say: 'The server has started.' }], after: 'wake' };
  agent.on('serve', { gate: 'begin' }, { command: 'echo broken >> a' }, wake);
  await window.send('serve');
  await window.send('next');
  agent.open('begin');
  await until(() => fs.existsSync(`${scratch.root}/begun`));
  agent.open('wake');
  await done();
  expect([heard(), window.session.check]).toEqual([['serve', 'fix', 'next'], 'passed']);
});

test('a wake-up right after a question starts no check, although the project fails', async () => {
  const { window, agent, done, heard, status } = await launchLoop([], { check: 'false' });
  agent.plan({ reportsState: true });
  agent.on('why?', { gate: 'begin' }, { wake: [{ say: 'One more thing.' }], after: 'wake' });
  await window.send('why?');
  await until(() => heard().length > 0);
  const woken = () => until(() => window.texts('assistant').includes('One more thing.'));
  // The agent wakes before Holdfast has found that the question needs no check.
  vi.spyOn(window.main.parts.folderLocks, 'settled').mockImplementationOnce(async () => {
    agent.open('wake');
    await woken();
  });
  agent.open('begin');
  await woken();
  await done();
  expect([heard(), await status()]).toEqual([['why?'], 'unchecked']);
});

/** Sends `start` and `next`, and resumes the turn that fails. The resumed turn changes nothing. */
async function failAndResume({ window, agent, done }) {
  await window.send('start');
  await window.send('next');
  agent.open('begin');
  await window.status('failed');
  await done();
  const { items } = window.stores.transcript.state.getState();
  const { turnId } = items.findLast(({ body }) => body.type === 'ending');
  const { profile } = window.editor.content;
  await window.request('resumeTurn', { sessionId: window.sessionId, turnId, profile });
  await done();
}

const atLimit = { error: 'Out of quota', code: -32003 };

test('a resumed turn that changes nothing is checked for what the turn before it changed', async () => {
  const loop = await launchLoop([{ command: 'echo fine > a' }]);
  loop.agent.on('start', { gate: 'begin' }, { command: 'echo broken >> a' }, atLimit);
  await failAndResume(loop);
  expect(loop.heard().slice(2)).toEqual(['fix', 'next']);
  expect(loop.window.session.check).toBe('passed');
});

test('a resumed fix attempt that changes nothing holds the queue', async () => {
  const loop = await launchLoop([atLimit]);
  loop.agent.on('start', { gate: 'begin' }, { command: 'echo broken >> a' });
  await failAndResume(loop);
  expect(loop.held()).toEqual(['next']);
  expect(loop.window.texts('notice').at(-1)).toMatch(/changed no file.*held/);
});
