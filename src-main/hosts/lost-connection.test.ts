import { expect, test, vi } from 'vitest';
import { launchBuiltin } from '../../testing/builtin';
import { until } from '../../testing/in-process';
import { launchRemote } from '../../testing/remote';
import { isAlive } from '../../testing/scratch';

/** Leaves an agent in a stubborn tool. Returns the pids of the agent, the tool and its child. */
async function startWork({ window, agent, scratch }): Promise<number[]> {
  agent.plan({ lingers: true });
  agent.on('work', { say: 'So far.' }, { run: scratch.stubbornTool() }, { untilCancelled: true });
  await window.send('work');
  const tool = () => ['tool.pid', 'tool-child.pid'].map((name) => scratch.pidIn(name));
  await until(() => tool().every(Boolean) && window.texts('assistant').length > 0);
  return [agent.prompts[0].pid, ...tool()];
}

test.each(['cut', 'blackHole'])(
  '%s interrupts the turn, and the next message reaps and resumes',
  async (fault) => {
    const remote = await launchRemote();
    const { window, agent, ssh, connection } = remote;
    const pids = await startWork(remote);
    await window.send('queued');
    ssh[fault]();
    await window.status('interrupted');
    await window.quiet();
    expect(window.texts('assistant')).toEqual(['So far.']);
    expect(window.texts('ending')).toEqual(['The connection was lost.']);
    expect(window.operations('held')).toHaveLength(1);
    expect(connection()).toBe('disconnected');
    expect(pids.map(isAlive)).toEqual([true, true, true]);

    ssh.restore();
    await window.turn('again');
    expect(pids.filter(isAlive)).toEqual([]);
    expect(agent.texts).toEqual(['work', 'again']);
    const [{ sessionId }] = agent.prompts;
    expect(agent.seen('session/resume')).toMatchObject([{ params: { sessionId } }]);
    expect([window.session.status, connection()]).toEqual(['idle', 'connected']);
  },
);

test('a cut interrupts a shell turn and the built-in agent alike', async () => {
  const { main, server } = await launchBuiltin();
  const { window, ssh, scratch } = await launchRemote(main);
  const command = (name) => `echo ${name}; echo $$ > ${name}.pid; exec sleep 600`;
  server.reply({ call: 'shell', input: { command: command('tool') } });

  const messages = { shell: `!${command('shell')}`, tool: 'go' };
  for (const [name, message] of Object.entries(messages)) {
    const output = () => window.items.find(({ type }) => type === name)?.output;
    await window.send(message);
    await until(() => scratch.pidIn(`${name}.pid`) && output());
    ssh.cut();
    await window.quiet();
    expect([window.session.status, output()]).toEqual(['interrupted', `${name}\n`]);
    ssh.restore();
  }
  await window.turn('again');
  expect(window.texts('assistant')).toEqual(['Done.']);
  expect(['shell.pid', 'tool.pid'].filter((name) => isAlive(scratch.pidIn(name)))).toEqual([]);
});

test('after a cut between turns, the next message ends what ran in the background', async () => {
  const { window, agent, ssh, scratch, connection } = await launchRemote();
  await window.turn('hello');
  await window.turn('!sleep 600 & echo $! > server.pid');
  const pid = scratch.pidIn('server.pid');
  expect(window.activity.processes).toMatchObject([{ pid }]);
  ssh.cut();
  await until(() => connection() === 'disconnected');
  expect([window.session.status, isAlive(pid)]).toEqual(['idle', true]);

  ssh.restore();
  await window.turn('again');
  expect([isAlive(pid), window.activity.processes]).toEqual([false, []]);
  expect(agent.seen('session/resume')).toHaveLength(1);
});

test('an unconfirmed delivery becomes unknown, and is not sent again', async () => {
  const { window, agent, ssh } = await launchRemote();
  agent.on('silent', { untilCancelled: true });
  await window.send('silent');
  await until(() => agent.prompts.length > 0);
  ssh.cut();
  await window.quiet();
  expect(window.session.status).toBe('interrupted');

  ssh.restore();
  await window.turn('next');
  expect(window.operations('unknown')).toMatchObject([{ message: { text: 'silent' } }]);
  expect(agent.texts).toEqual(['silent', 'next']);
});

test('a message whose connection goes just before dispatch is known not to be sent', async () => {
  const { main, window, agent, ssh, connection } = await launchRemote();
  const host = main.parts.hosts.folderAt(ssh.location('/')).host;
  vi.spyOn(host.disk, 'stage').mockImplementation(async () => {
    ssh.cut();
    await until(() => connection() === 'disconnected');
    return '/staged';
  });
  window.stores.attachments.addFiles(window.editor, [new File([Buffer.of(0, 1, 2)], 'a.bin')]);
  await window.turn('look');
  expect(window.operations('failed')).toMatchObject([{ message: { text: 'look' } }]);
  expect(agent.prompts).toEqual([]);
});

test('a Stop that cannot reach the host says that processes may be left', async () => {
  const remote = await launchRemote();
  const { window, ssh } = remote;
  await startWork(remote);
  ssh.blackHole();
  await window.stores.turns.stop(window.editor);
  ssh.cut();
  await window.quiet();
  expect(window.session.status).toBe('stopped');
  expect(window.texts('notice')).toEqual([expect.stringContaining('may still be running')]);
});

test('composing, reading and quitting do not wait for a silent host', async () => {
  const remote = await launchRemote();
  const { main, window, ssh } = remote;
  // With this, ssh never gives up by itself.
  ssh.addToSettings('-o', 'ServerAliveInterval=600');
  main.parts.settings.refresh();
  const pids = await startWork(remote);
  ssh.blackHole();

  window.type('half a thought');
  window.stores.attachments.addFiles(window.editor, [new File(['words'], 'notes.txt')]);
  await window.stores.attachments.settled();
  expect(await window.editor.flush()).toBe(true);
  const second = await main.window(window.editor.id);
  await expect.poll(() => second.texts('assistant')).toEqual(['So far.']);

  const next = await main.restart();
  const again = await next.window(window.editor.id);
  expect(again.text).toBe('half a thought');
  await expect.poll(() => again.texts('assistant')).toEqual(['So far.']);
  expect(pids.map(isAlive)).toEqual([true, true, true]);

  ssh.restore();
  await again.turn();
  expect(pids.filter(isAlive)).toEqual([]);
});

test('Stop and quitting do not wait for a login', async () => {
  const { main, window, ssh, connection } = await launchRemote();
  ssh.addToSettings('-o', 'ConnectTimeout=600');
  main.parts.settings.refresh();
  ssh.blackHole();
  await window.send('hello');
  await until(() => connection() === 'connecting' && window.session?.status === 'starting');
  await window.stop();
  expect(window.operations('held')).toMatchObject([{ message: { text: 'hello' } }]);
  await main.close();
});

test('quitting ends the processes on a host that answers', async () => {
  const remote = await launchRemote();
  const pids = await startWork(remote);
  await remote.main.close();
  expect(pids.filter(isAlive)).toEqual([]);
});
