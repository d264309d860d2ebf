import { expect, test } from 'vitest';
import { Main, scratchForTest, until } from '../../testing/in-process';
import { isAlive } from '../../testing/scratch';
import { nodeProgram } from '../../testing/scripted-agent';
import { leaves, shim, staysAs } from './programs';

/** The scripted agent, as npm would have installed it. */
async function launchShimmed(settings = {}) {
  const scratch = scratchForTest();
  const [script, folder] = scratch.agent.definition.args;
  shim(scratch, 'bin/my-agent.cmd', script);
  scratch.settings({ agents: { scripted: { command: 'my-agent', args: [folder] } }, ...settings });
  const main = new Main(scratch);
  return { scratch, main, agent: scratch.agent, window: await main.window() };
}

test('Stop ends a tool and its detached grandchild, and spares the agent, its MCP server and an earlier server', async () => {
  const server = ['node', '-e', staysAs('mcp')];
  const mcpServers = { idle: { command: server[0], args: server.slice(1) } };
  const { scratch, agent, window, main } = await launchShimmed({ mcpServers });
  const pids = (...names) => names.map((name) => scratch.pidIn(`${name}.pid`));
  const inShell = (name, code) => ({
    run: [
      'cmd',
      '/c',
      'node',
      scratch.write(
        `${name}.cjs`,
        `const fs = require('fs'), child_process = require('child_process'); ${code}`,
      ),
    ],
  });

  agent.on('serve', inShell('serve', leaves('earlier')), { gate: 'served' });
  await window.send('serve');
  await until(() => pids('earlier').every(Boolean));
  agent.open('served');
  await window.quiet();

  agent.on(
    'work',
    { run: server },
    inShell('work', `${leaves('grandchild')}; ${staysAs('tool')}`),
    { stream: 'so ' },
  );
  await window.send('work');
  await until(() => pids('mcp', 'tool', 'grandchild').every(Boolean));
  await window.stop();
  expect(window.session.status).toBe('stopped');
  expect(pids('tool', 'grandchild', 'mcp', 'earlier').map(isAlive)).toEqual([
    false,
    false,
    true,
    true,
  ]);
  await expect.poll(() => window.activity.processes.map(({ pid }) => pid)).toEqual(pids('earlier'));

  await window.turn('hello');
  expect(window.texts('assistant').at(-1)).toBe('echo: hello');
  expect(agent.seen('start')).toHaveLength(1);
  await main.close();
  expect(pids('mcp', 'earlier').map(isAlive)).toEqual([false, false]);
});

test('a missing agent is named, and the message is kept', async () => {
  const { window, main } = await launchShimmed({
    agents: { scripted: { command: 'no-such-agent' } },
  });
  await window.turn('hello');
  expect(window.operations('failed')).toMatchObject([
    {
      message: { text: 'hello' },
      failure: { message: expect.stringContaining('“no-such-agent” was not found') },
    },
  ]);
  expect(main.logged).toEqual([]);
});

test('after a crash, a draft and a turn are back, and the message went once', async () => {
  const { main, window, agent } = await launchShimmed();
  agent.on('slow', { say: 'Half' }, { gate: 'never' });
  await window.send('slow');
  await until(() => main.rows(`SELECT 1 FROM journal WHERE entry LIKE '%Half%'`).length > 0);
  window.type('typed meanwhile');
  await window.editor.flush();

  const back = await (await main.crash()).window(null);
  await back.status('interrupted');
  await expect
    .poll(() => [back.text, back.texts('assistant')])
    .toEqual(['typed meanwhile', ['Half']]);
  await back.turn();
  expect(agent.texts).toEqual(['slow', 'typed meanwhile']);
});

test('an MCP server behind a batch file lists its tools, and leaves no process', async () => {
  const { scratch, window, main } = await launchShimmed({
    mcpServers: { near: { command: 'my-mcp' } },
  });
  shim(scratch, 'bin/my-mcp.cmd', nodeProgram('mcp-server.mjs').args[0]);
  expect(await window.request('testMcpServer', { server: 'near' })).toMatchObject({
    value: { tools: [{ id: 'count' }] },
  });
  expect(await main.parts.hosts.local.processes()).toEqual([]);
});
