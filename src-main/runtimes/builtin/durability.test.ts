import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { launchBuiltin, resume, toolsIn } from '../../../testing/builtin';
import { until } from '../../../testing/in-process';
import { apis } from '../../../testing/model-server';
import { isAlive } from '../../../testing/scratch';
import { contextEntryTypes, rebuildContext } from './context';

const unknown = 'outcome unknown after interruption';
const longTool = {
  call: 'shell',
  input: { command: 'echo run >> runs; echo $$ > tool.pid; sleep 60' },
};

const contextOf = (window) =>
  rebuildContext(window.main.parts.journal.recall(window.sessionId, contextEntryTypes));

const interruptions = {
  async Stop({ window }) {
    await window.stop();
    const main = await window.main.restart();
    return main.window(null);
  },
  async SIGKILL({ main }) {
    return (await main.crash()).window(null);
  },
};

describe.each(apis)('over the %s API', (api) => {
  describe.each(Object.keys(interruptions))('interrupted by %s', (how) => {
    test.each([
      ['during a tool, with the reply still open', ['hang']],
      ['while waiting for tools to settle', []],
    ])('%s', async (_, rest) => {
      const launched = await launchBuiltin({ api });
      const { server, scratch } = launched;
      server.reply({ text: 'Running it.' }, longTool, ...rest);
      await launched.window.send('go');
      const pid = await until(() => scratch.pidIn('tool.pid'));
      await until(() => toolsIn(launched.window)[0]?.status === 'in_progress');

      const window = await interruptions[how](launched);
      await window.quiet();
      expect(toolsIn(window)).toMatchObject([{ status: how === 'Stop' ? 'stopped' : 'unknown' }]);
      expect(contextOf(window).messages.at(-1)).toMatchObject({
        outcome: unknown,
        calls: [{ result: { status: 'unknown', text: unknown } }],
      });
      expect(server.requests).toHaveLength(1);

      const [first, second] = await Promise.all([resume(window), resume(window)]);
      await window.quiet();
      expect(second.value.id).toBe(first.value.id);
      expect(server.requests).toHaveLength(2);
      expect(server.roles).toEqual(['user', 'assistant', 'tool', 'user']);
      expect(server.said('user').at(-1)).toContain(
        how === 'SIGKILL' ? 'crashed' : 'The user stopped it',
      );
      expect(server.said('tool')).toEqual([unknown]);
      expect(isAlive(pid)).toBe(false);
      expect(fs.readFileSync(path.join(scratch.project, 'runs'), 'utf8')).toBe('run\n');
    });

    test('with no tool running, it made one request, and that is closed', async () => {
      const launched = await launchBuiltin({ api });
      const { server } = launched;
      server.reply({ text: 'Half a' }, 'hang');
      await launched.window.send('go');
      await until(() => launched.window.texts('assistant').length > 0);

      const window = await interruptions[how](launched);
      if (how === 'SIGKILL') await launched.main.close();
      await until(() => server.requests[0].isClosed);
      expect(server.requests).toHaveLength(1);
      expect(contextOf(window).messages.at(-1)).toMatchObject({ outcome: unknown, text: 'Half a' });

      await window.quiet();
      await resume(window);
      await window.quiet();
      expect(server.roles).toEqual(['user', 'assistant', 'user']);
    });
  });

  test('a new message follows the interrupted calls and their results', async () => {
    const { server, scratch, window } = await launchBuiltin({ api });
    server.reply(longTool, { call: 'write', input: { path: 'never', content: '' } });
    await window.send('go');
    await until(() => scratch.pidIn('tool.pid') && toolsIn(window).length === 2);
    await window.stop();
    await window.turn('and now?');

    expect(server.roles).toEqual(['user', 'assistant', 'tool', 'tool', 'user']);
    expect(server.said('tool')).toEqual([unknown, 'The turn ended before this was run.']);
    expect(fs.existsSync(path.join(scratch.project, 'never'))).toBe(false);
  });

  test.each(['drop', { error: 'Overloaded' }])(
    'a stream that fails (%o) after a tool began waits for the tool',
    async (failure) => {
      const { server, scratch, window } = await launchBuiltin({ api });
      const command = 'echo $$ > tool.pid; while [ ! -e gate ]; do sleep 0.01; done; echo finished';
      const started = () => until(() => scratch.pidIn('tool.pid'));
      server.reply({ call: 'shell', input: { command } }, started, failure);
      await window.send('go');
      await until(() => server.requests[0]?.isClosed);
      expect(window.session.status).toBe('running');

      scratch.write('orchard/gate', '');
      await window.quiet();
      expect(window.items.slice(1)).toMatchObject([
        { type: 'tool', status: 'completed', output: 'finished\n' },
        { type: 'ending', outcome: 'failed' },
        { type: 'changes' },
      ]);
      expect(server.requests).toHaveLength(1);
      await resume(window);
      await window.quiet();
      expect(server.said('tool')[0]).toContain('finished');
    },
  );

  test('a rejected question is recorded as interrupted, and ends the run', async () => {
    const { server, window } = await launchBuiltin({ api });
    server.reply({ call: 'question', input: { question: 'Which?', choices: ['a', 'b'] } });
    await window.send('go');
    await window.answer({ kind: 'declined' });
    await window.quiet();

    expect(server.requests).toHaveLength(1);
    expect(toolsIn(window)).toMatchObject([{ status: 'interrupted' }]);
    expect(contextOf(window).messages.at(-1).calls[0].result.status).toBe('interrupted');
    expect(window.session.status).toBe('idle');
  });
});

test('nothing is requested or run that could not be recorded first', async () => {
  const { server, scratch, main, window } = await launchBuiltin();
  const write = { call: 'write', input: { path: 'unrecorded', content: '' } };
  server.reply(() => main.setReadOnly(true), write);
  await window.send('go');
  await window.status('failed');
  main.setReadOnly(false);
  await window.quiet();

  expect(fs.existsSync(path.join(scratch.project, 'unrecorded'))).toBe(false);
  expect(server.requests).toHaveLength(1);
});

test('after a crash, the model is told that calls which were still waiting were not run', async () => {
  const { server, main, window } = await launchBuiltin({ settings: { permissionMode: 'ask' } });
  const command = { call: 'shell', input: { command: 'true' } };
  server.reply(command, command);
  await window.send('go');
  await until(() => window.activity.asks.length > 0 && toolsIn(window).length === 2);

  const back = await (await main.crash()).window(null);
  await back.quiet();
  expect(toolsIn(back).map(({ status }) => status)).toEqual(['interrupted', 'interrupted']);
  await back.turn('and?');
  expect(server.said('tool')).toEqual(Array(2).fill('The turn ended before this was run.'));
});

test('a turn can still be resumed after a failed try at that was removed', async () => {
  const { server, scratch, window } = await launchBuiltin();
  server.reply({ text: 'Half' }, 'hang');
  await window.send('go');
  await until(() => window.texts('assistant').length > 0);
  await window.stop();

  scratch.settings({ defaultAgent: 'builtin' });
  await resume(window);
  await window.quiet();
  await window.act(window.operations('failed')[0], 'remove');
  scratch.settings(server.settings());
  await resume(window);
  await window.quiet();
  expect(window.texts('assistant')).toEqual(['Half', 'Done.']);
});
