import { expect, onTestFinished, test, vi } from 'vitest';
import { limits } from '#contract/limits';
import { launch, until } from '../../testing/in-process';
import { isAlive } from '../../testing/scratch';

const call = (title: string) => ({
  update: { sessionUpdate: 'tool_call', toolCallId: title, title, kind: 'execute' },
});
const plain = (run: string | string[]) => ({ run, plain: true });
const childrenOf = (agent) => agent.seen('run').map(({ child }) => child);

async function working(window, ...steps) {
  window.main.agent.on('work', ...steps, { say: 'begun' }, { untilCancelled: true });
  await window.send('work');
  await until(() => window.items.at(-1)?.text === 'begun');
}

test.each([
  ['through a shell', [plain('while :; do sleep 1; done')]],
  ['as the very command that it reports', [call('sleep "601"'), plain(['/bin/sleep', '601'])]],
  [
    'through a shell that becomes the command',
    [call('cd . && sleep 602'), plain('exec sleep 602')],
  ],
  ['in the background of a shell that has ended', [plain('sleep 603 &'), { pause: 50 }]],
])('Stop ends a tool that the agent spawned plainly, %s', async (_, steps) => {
  const { window, agent, scratch } = await launch();
  await working(window, ...steps);
  expect(scratch.processes().length).toBeGreaterThan(1);
  await window.stop();
  expect(scratch.processes()).toEqual([agent.prompts[0].pid]);
});

test('Stop spares helpers and servers, and lists what cannot be told from one', async () => {
  const { main, window, agent, scratch } = await launch();
  scratch.settings({ mcpServers: { notes: { command: 'sleep', args: ['601'] } } });
  main.parts.settings.refresh();
  scratch.write('orchard/server.sh', 'sh -c "sleep 602; true"');
  agent.plan({ start: [plain('sleep 600; true')] });
  await working(
    window,
    plain(['sleep', '601']),
    plain(['sh', 'server.sh', '--stdio']),
    call('make'),
    plain(['sleep', '603']),
  );
  await until(() => scratch.processes().length === 8);
  await window.stop();

  expect(scratch.processes()).toHaveLength(8);
  expect(window.activity.processes).toMatchObject([{ command: 'sleep 603' }]);
  const { sessionId, activity } = window;
  await window.request('stopProcess', { sessionId, processId: activity.processes[0].id });
  expect(childrenOf(agent).map(isAlive)).toEqual([true, true, true, false]);
});

test('an agent that reports no state may speak after its turn, and its next call opens a turn', async () => {
  const { window, agent } = await launch();
  const later = [{ gate: 'woken' }, { say: ' It passed.' }, { gate: 'acts' }, call('a')];
  agent.on('work', { say: 'Waiting.' }, { later });
  await window.turn('work');
  agent.open('woken');
  await until(() => window.texts('assistant').join().includes('It passed.'));
  expect(window.session.status).toBe('idle');

  agent.open('acts');
  await window.status('running');
  expect(agent.seen('session/cancel')).toEqual([]);
  await window.stop();
  await until(() => agent.seen('session/cancel').length > 0);
  expect(window.session.status).toBe('stopped');
});

test('a plainly spawned server of an earlier turn is listed, and outlasts a later Stop', async () => {
  const { window, agent } = await launch();
  agent.on('serve', plain('sleep 600; true'));
  await window.turn('serve');
  await working(window, plain('sleep 601; true'));
  await window.stop();
  expect(childrenOf(agent).map(isAlive)).toEqual([true, false]);
  expect(window.activity.processes).toMatchObject([{ command: 'sleep 600; true' }]);
});

test('Stopped shows only once the subagents have stopped, and one that begins later is stopped too', async () => {
  const { window, agent } = await launch();
  await working(window, { subagent: 'early' }, { subagent: 'late', after: 'stopped' });
  await window.stop();
  expect(agent.seen('subagent-stopped')).toMatchObject([{ id: 'early' }]);

  agent.open('stopped');
  await until(() => agent.seen('subagent-stopped').length === 2);
  await window.turn('next');
  expect(agent.seen('start')).toHaveLength(1);
});

test('a subagent that outlasts the prompt keeps the turn running until Stop ends it', async () => {
  const { window, agent } = await launch();
  agent.on('delegate', { subagent: 'helper' }, { pause: 20 });
  await window.send('delegate');
  await until(() => agent.seen('prompt-over').length > 0);
  await window.status('running');
  await window.stop();
  expect([window.session.status, agent.seen('subagent-stopped').length]).toEqual(['stopped', 1]);
  expect(isAlive(agent.prompts[0].pid)).toBe(true);
});

test('a listing of processes that fails is not taken for “none”', async () => {
  const { main, window, agent } = await launch({ timing: { idleMs: 1 } });
  agent.on('serve', { run: 'exec sleep 600' }, { say: 'serving' }, { gate: 'end' });
  await window.send('serve');
  await until(() => window.texts('assistant').length > 0);
  const listing = vi.spyOn(main.parts.hosts.local, 'processes');
  listing.mockRejectedValueOnce(new Error('Too many open files'));
  agent.open('end');

  await until(() => window.activity.processes.length === 1);
  listing.mockRejectedValueOnce(new Error('Too many open files'));
  await until(() => main.logged.length === 2);
  await window.wire.drained();
  expect(window.activity.processes).toMatchObject([{ command: 'sleep 600' }]);
  expect(childrenOf(agent).map(isAlive)).toEqual([true]);
});

test('a turn that has stored its limit is stopped, with the reason', async () => {
  const limit = vi.spyOn(limits, 'turnBytes', 'get').mockReturnValue(2_000_000);
  onTestFinished(() => limit.mockRestore());
  const { main, window, agent } = await launch();
  agent.on('flood', { flood: 'x'.repeat(10_000), as: 'tools' });
  await window.turn('flood');

  expect(window.session.status).toBe('failed');
  const [{ bytes, ending }] = main.rows(`SELECT sum(length(entry)) AS bytes,
    max(entry ->> 'text') FILTER (WHERE type = 'ending') AS ending FROM journal`);
  expect(ending).toContain('the limit for one turn');
  expect(bytes).toBeLessThan(3_000_000);
  await window.turn('next');
  expect(window.session.status).toBe('idle');
});
