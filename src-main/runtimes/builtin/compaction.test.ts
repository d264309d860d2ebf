import { describe, expect, test } from 'vitest';
import { launchBuiltin } from '../../../testing/builtin';
import { until } from '../../../testing/in-process';
import { apis } from '../../../testing/model-server';

const structured = { status: 400, code: 'context_length_exceeded', message: 'Too long' };
const raw = { status: 400, raw: 'the request exceeds the available context size' };

/** Two turns, the second of which calls a tool. */
async function withHistory(options = {}, tokens = 0) {
  const launched = await launchBuiltin({ model: { contextWindow: 10_000 }, ...options });
  const { server, scratch, window } = launched;
  scratch.write('orchard/AGENTS.md', 'Use tabs.');
  server.reply({ text: `first answer ${'long '.repeat(2000)}` });
  await window.turn('first question');
  server.reply({ call: 'list' }).reply({ text: 'second answer' }, { tokens });
  await window.turn('second question');
  server.requests.length = 0;
  return launched;
}

const compactions = (window) => window.items.filter(({ kind }) => kind === 'compaction');
const storedContexts = (main) => main.rows("SELECT * FROM journal WHERE type = 'context'").length;

describe.each(apis)('over the %s API', (api) => {
  test('near the window, the next request is the summary and the recent turns', async () => {
    const { server, window } = await withHistory({ api }, 9000);
    expect(window.session.usage).toMatchObject({ used: 9000, size: 10_000 });
    server.reply({ text: 'THE SUMMARY' });
    await window.turn('third question');

    expect(server.requests).toHaveLength(2);
    expect(JSON.stringify(server.requests[0].messages)).toContain('first question');
    expect(server.roles).toEqual(['user', 'user', 'assistant', 'tool', 'assistant', 'user']);
    expect(server.said('user')).toEqual([
      expect.stringContaining('THE SUMMARY'),
      'second question',
      'third question',
    ]);
    expect(window.texts('user')).toEqual(['first question', 'second question', 'third question']);
    expect(compactions(window)).toMatchObject([{ status: 'completed', text: 'THE SUMMARY' }]);
    expect(window.session.usage.used).toBeLessThan(2000);
  });

  test.each([structured, raw])('an overflow forces one compaction and one retry', async (error) => {
    const { server, window } = await withHistory({ api });
    server.reply(error).reply({ text: 'THE SUMMARY' }).reply({ text: 'it fits now' });
    await window.turn('third question');
    expect(server.requests).toHaveLength(3);
    expect(window.texts('assistant').at(-1)).toBe('it fits now');
  });
});

test('a second overflow is the failure', async () => {
  const { server, window } = await withHistory();
  server.reply(structured).reply({ text: 'THE SUMMARY' }).reply(raw);
  await window.turn('third question');
  expect(server.requests).toHaveLength(3);
  expect(window.items.at(-1)).toMatchObject({ outcome: 'failed', text: /context window/ });
});

test('an overflow after output is not recovered from', async () => {
  const { server, window } = await withHistory();
  server.reply({ text: 'Partly' }, { error: 'maximum context length exceeded' });
  await window.turn('third question');
  expect(server.requests).toHaveLength(1);
  expect(window.session.status).toBe('failed');
  expect(compactions(window)).toEqual([]);
});

test('/compact makes only the summary request, and it outlasts a restart', async () => {
  const { server, main, window } = await withHistory();
  server.reply({ text: 'THE SUMMARY' });
  await window.turn('/compact');
  expect(server.requests).toHaveLength(1);

  await (await (await main.restart()).window(null)).turn('third question');
  expect(JSON.stringify(server.requests[1].messages)).not.toMatch(/first question|\/compact/);
  expect(server.said('user')[0]).toContain('THE SUMMARY');
});

test('/compact in a new session says that there is nothing to do', async () => {
  const { server, window } = await launchBuiltin();
  await window.turn('/compact');
  expect(window.texts('notice')).toEqual(['There is nothing to compact yet.']);
  expect(server.requests).toEqual([]);
});

test('one long turn is cut between steps, never between a call and its result', async () => {
  const { server, scratch, window } = await launchBuiltin({ model: { contextWindow: 10_000 } });
  scratch.write('orchard/long.txt', 'words words\n'.repeat(900));
  server
    .reply({ call: 'read', input: { path: 'long.txt' } })
    .reply({ call: 'list' }, { tokens: 9000 });
  server.reply({ text: 'THE SUMMARY' });
  await window.turn('go');
  expect(server.roles).toEqual(['user', 'assistant', 'tool']);
  expect(server.said('tool')).toEqual(['long.txt']);
});

test('a Stop during the summary stores nothing and asks nothing more', async () => {
  const { server, main, window } = await withHistory({}, 9000);
  server.reply({ text: 'HALF A SUMMARY' }, 'hang');
  await window.send('third question');
  await until(() => server.requests.length === 1);
  await window.stop();
  await until(() => server.requests[0].isClosed);

  expect(server.requests).toHaveLength(1);
  expect(storedContexts(main)).toBe(1);
  expect(compactions(window)).toMatchObject([{ status: 'interrupted' }]);
});

test('an update holds while compaction is under way or blocked, and is folded in after', async () => {
  const { server, scratch, window } = await withHistory({}, 9000);
  const system = ({ messages }) => messages[0].text;
  const rest = ({ messages }) => JSON.stringify(messages.slice(1));
  scratch.write('orchard/AGENTS.md', 'Use spaces.');
  await window.permit('read-only');

  server.reply({ status: 400 });
  await window.turn('third question');
  expect(window.texts('notice')).toEqual([expect.stringContaining('could not be compacted')]);
  expect(server.requests).toHaveLength(2);
  for (const request of server.requests) {
    expect(system(request)).toContain('Use tabs.');
    expect(rest(request)).toMatch(/Use spaces\..*will be rejected/);
  }

  server.reply({ text: 'THE SUMMARY' });
  await window.turn('fourth question');
  const after = server.requests.at(-1);
  expect(system(after)).toMatch(/Use spaces\.[^]*will be rejected/);
  expect(system(after)).not.toContain('Use tabs');
  expect(rest(after)).not.toContain('system-update');
});
