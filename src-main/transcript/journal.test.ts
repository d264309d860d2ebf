import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { launch, until } from '../../testing/in-process';
import { ToolOutput } from './tool-output';

const text = (words: string) => ({ type: 'text', text: words });

test('everything that ACP sends has its place, strays do no harm, and a replay gives the same', async () => {
  const { main, window, agent } = await launch();
  const updates = [
    { sessionUpdate: 'agent_thought_chunk', content: text('hmm') },
    { sessionUpdate: 'plan', entries: [{ content: 'step', priority: 'high', status: 'pending' }] },
    { sessionUpdate: 'tool_call', toolCallId: 't', title: 'Edit', kind: 'edit' },
    {
      sessionUpdate: 'tool_call_update',
      toolCallId: 't',
      status: 'completed',
      content: [
        { type: 'diff', path: '/a', oldText: '1', newText: '2' },
        { type: 'content', content: text('ok') },
      ],
    },
    {
      sessionUpdate: 'plan',
      entries: [{ content: 'step', priority: 'high', status: 'completed' }],
    },
    { sessionUpdate: 'notice', severity: 'warning', title: 'Nearly out' },
    { sessionUpdate: 'compaction_update', compactionId: 'c', status: 'in_progress' },
    { sessionUpdate: 'compaction_summary_chunk', compactionId: 'c', content: text('summary') },
    { sessionUpdate: 'compaction_update', compactionId: 'c', status: 'completed' },
    {
      sessionUpdate: 'subagent_update',
      sessionId: 'child',
      title: 'Explore',
      state: { state: 'idle' },
    },
    { sessionUpdate: 'usage_update', used: 5, size: 10, cost: { amount: 0.5, currency: 'USD' } },
    { sessionUpdate: 'session_info_update', title: 'Named' },
    { sessionUpdate: 'from_the_future', anything: 1 },
    { sessionUpdate: 'agent_message_chunk', content: text('') },
  ];
  const strays = [
    'Loading…',
    '42',
    '[]',
    '{"level":"info"}',
    '{"jsonrpc":"2.0","id":999,"result":1}',
  ];
  agent.on(
    'all',
    ...updates.map((update) => ({ update })),
    { update: { sessionUpdate: 'agent_message_chunk', content: text('found it') }, about: 'child' },
    ...strays.map((raw) => ({ raw })),
    { request: 'vendor/invented', params: {} },
    { say: 'do' },
    { say: 'ne' },
  );
  await window.turn('all');

  expect(window.items.slice(1)).toMatchObject([
    { type: 'thought', text: 'hmm' },
    { type: 'plan', steps: [{ status: 'completed' }] },
    { type: 'tool', status: 'completed', output: 'ok', diffs: [{ newText: '2' }] },
    { type: 'notice', severity: 'warning' },
    { kind: 'compaction', status: 'completed', text: 'summary' },
    { kind: 'subagent', title: 'Explore', text: 'found it' },
    { type: 'assistant', text: 'done' },
    { type: 'changes', uncovered: [{ path: '/a', reason: 'Outside this folder' }] },
  ]);
  expect(window.session).toMatchObject({
    title: 'Named',
    status: 'idle',
    usage: { used: 5, cost: { amount: 0.5 } },
  });
  expect(agent.seen('answer')).toMatchObject([{ error: { code: -32601 } }]);
  expect(agent.seen('stray')).toEqual([]);

  const { catalog, journal } = main.parts;
  catalog.createInProject('replay', window.session.workspaceId, { title: '' });
  for (const { turnId, entry, at } of main.rows('SELECT * FROM journal ORDER BY sequence')) {
    journal.append('replay', turnId, [JSON.parse(entry)], at);
  }
  expect(journal.page('replay')).toEqual(journal.page(window.sessionId));
  expect(() => main.parts.database.run("UPDATE journal SET entry = ''")).toThrow('append-only');
});

test('a form’s answer reaches the agent', async () => {
  const { window, agent } = await launch();
  const properties = {
    size: { type: 'string', enum: ['s', 'l'] },
    count: { type: 'integer', title: 'How many' },
  };
  agent.on('go', {
    request: 'elicitation/create',
    params: {
      mode: 'form',
      message: 'Which?',
      requestedSchema: { properties, required: ['size'] },
    },
  });
  await window.send('go');
  const { fields } = await until(() => window.activity.asks[0]);
  expect(fields).toMatchObject([
    { type: 'one', required: true },
    { type: 'integer', name: 'How many' },
  ]);
  await window.answer({ kind: 'values', values: { size: 'l', count: 2 } });
  await window.quiet();
  expect(agent.seen('answer')[0].result).toEqual({
    action: 'accept',
    content: { size: 'l', count: 2 },
  });
});

test('a very long output shows its moving end, and is stored as head and tail', async () => {
  const { main, window, scratch } = await launch();
  await window.send(
    '!echo FIRST; seq 1 900000; echo MIDDLE; until [ -e go ]; do sleep 0.02; done; echo LAST',
  );
  await until(() => Object.values(window.activity.tails)[0]?.endsWith('MIDDLE\n'));
  scratch.write('orchard/go', '');
  await window.quiet();

  const { output } = window.items.findLast(({ type }) => type === 'shell');
  expect(output).toMatch(/^FIRST\n[^]*characters cut[^]*MIDDLE\nLAST\n$/);
  expect(Buffer.byteLength(output)).toBeLessThanOrEqual(1024 * 1024);
  expect(main.rows('SELECT sum(length(entry)) AS size FROM journal')[0].size).toBeLessThan(1.3e6);
});

test('however a tool’s output is appended and replaced, the journal’s share is bounded and true', () => {
  const chunk = fc
    .tuple(fc.constantFrom('a', 'é', '🙂'), fc.constantFrom(1, 900, 200_000))
    .map(([unit, count]) => unit.repeat(count));
  const steps = fc.array(fc.tuple(fc.constantFrom('append', 'grow', 'replace'), chunk), {
    maxLength: 8,
  });
  const check = (taken) => {
    const output = new ToolOutput();
    let [whole, stored, written] = ['', '', 0];
    const apply = (change) => {
      stored = change?.replace ?? stored + (change?.append ?? '');
      written += Buffer.byteLength(change?.replace ?? change?.append ?? '');
    };
    for (const [kind, words] of taken) {
      whole = kind === 'replace' ? words : whole + words;
      apply(kind === 'append' ? output.append(words) : output.replace(whole));
    }
    apply(output.finish());
    const [head, tail] = stored.split(/\n\[… [\d,]+ characters cut …\]\n/);
    expect(
      tail === undefined ? stored === whole : whole.startsWith(head) && whole.endsWith(tail),
    ).toBe(true);
    expect(written).toBeLessThanOrEqual(1024 * 1024);
  };
  fc.assert(fc.property(steps, check), { seed: 4, numRuns: 60 });
});

test.each([
  { type: 'assistant' },
  { type: 'tool-output', toolId: 't' },
  { type: 'task', taskId: 't', patch: {} },
])('a chunk behind a large item is stored and sent alone: $type', async (entry) => {
  const { main, window } = await launch();
  await window.turn('!true');
  const { journal, database } = main.parts;
  const add = (text) =>
    journal.append(window.sessionId, 'turn', [
      { ...entry, [entry.patch ? 'append' : 'text']: text },
    ]);
  const shown = () => window.items.at(-1).output ?? window.items.at(-1).text;
  add('x'.repeat(150_000));
  await until(() => shown()?.length === 150_000);

  const sent = [];
  main.audience.observe((event) => sent.push(event));
  database.connection.pragma('wal_checkpoint(TRUNCATE)');
  // The halves of one character.
  for (const half of '🍐'.split('')) add(half);
  expect(fs.statSync(`${main.scratch.data}/holdfast.sqlite-wal`).size).toBeLessThan(60_000);
  expect(JSON.stringify(sent).length).toBeLessThan(1000);
  await until(() => shown().endsWith('x🍐'));
  const before = journal.page(window.sessionId).items.at(-1);
  expect(before.body).toEqual(window.items.at(-1));

  journal.append(window.sessionId, 'turn', [{ type: 'ending', outcome: 'completed', text: '' }]);
  expect(main.rows('SELECT 1 FROM transcript_growth')).toEqual([]);
  expect(JSON.stringify(sent.at(-1).items)).toContain('x🍐');
});

test('a status that is repeated with each chunk is stored once', async () => {
  const { main, window, agent } = await launch();
  const update = (output) => ({
    update: {
      sessionUpdate: 'tool_call_update',
      toolCallId: 't',
      status: 'in_progress',
      content: [{ type: 'content', content: text(output) }],
    },
  });
  agent.on(
    'go',
    { update: { sessionUpdate: 'tool_call', toolCallId: 't', title: 'Run' } },
    ...['a', 'ab', 'abc'].map(update),
  );
  await window.turn('go');
  expect(window.items.at(-1).output).toBe('abc');
  expect(main.rows("SELECT 1 FROM journal WHERE entry LIKE '%in_progress%'")).toHaveLength(1);
});
