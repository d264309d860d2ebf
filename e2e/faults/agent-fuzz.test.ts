import { expect, test } from 'vitest';
import { isOpen } from '#contract/transcript';
import { contentRecord, isPortable } from '../../src-main/library/transfer/session-file';
import { launchBuiltin } from '../../testing/builtin';
import { launch, until } from '../../testing/in-process';
import { apis } from '../../testing/model-server';
import { Random } from '../../testing/random';
import { expectSound, fuzz, mutated, oddTexts, torn } from './fuzz';

const content = { type: 'text', text: 'words' };
const entries = [{ content: 'step', priority: 'high', status: 'pending' }];
const choice = { value: 'small', name: 'Small' };
const toolCall = {
  toolCallId: 't',
  title: 'Edit',
  kind: 'edit',
  status: 'in_progress',
  rawInput: { command: ['a'], path: 'a' },
  rawOutput: { exit_code: 1, output: 'b' },
  locations: [{ path: 'a' }],
  content: [
    { type: 'diff', path: 'a', oldText: '1', newText: '2' },
    { type: 'content', content },
  ],
  _meta: { terminal_output: { data: 'c' } },
};

const updates = Object.entries({
  agent_message_chunk: { content, messageId: 'm' },
  agent_thought_chunk: { content: { type: 'image', mimeType: 'image/png', data: 'AA==' } },
  tool_call: toolCall,
  tool_call_update: toolCall,
  plan: { entries },
  plan_update: { plan: { type: 'items', planId: 'p', entries } },
  notice: { severity: 'warning', title: 'Note', description: 'More' },
  compaction_update: { compactionId: 'c', status: 'completed', summary: [content] },
  subagent_update: { sessionId: 'child', title: 'Look', state: { state: 'idle' } },
  session_message: { messageId: 's', content: [content] },
  usage_update: { used: 5, size: 10, cost: { amount: 0.5, currency: 'USD' } },
  session_info_update: { title: 'Named' },
  available_commands_update: { availableCommands: [{ name: 'go', description: 'Go' }] },
  current_mode_update: { currentModeId: 'build' },
  config_option_update: {
    configOptions: [
      {
        id: 'model',
        name: 'Model',
        category: 'model',
        type: 'select',
        currentValue: 'small',
        options: [choice],
      },
    ],
  },
}).map(([sessionUpdate, fields]) => ({ sessionUpdate, ...fields }));

const asks = {
  'session/request_permission': {
    toolCall,
    options: [{ optionId: 'yes', name: 'Yes', kind: 'allow_once' }],
  },
  'elicitation/create': {
    mode: 'form',
    message: 'Which?',
    requestedSchema: { type: 'object', properties: { a: { type: 'string', enum: ['x'] } } },
  },
  'fs/read_text_file': { path: 'a' },
};

function rudeStep(random: Random) {
  const update = random.pick(updates);
  const [method, params] = random.pick(Object.entries(asks));
  const envelope = random.pick([
    { jsonrpc: '2.0', method: 'session/update', params: { sessionId: 'other', update } },
    { jsonrpc: '2.0', id: 'stray', result: {} },
    { jsonrpc: '2.0', id: 'stray', error: { code: 1, message: 'No' } },
    { jsonrpc: '2.0', id: `ask-${random.below(9)}`, method, params: { sessionId: 's', ...params } },
  ]);
  return random.pick([
    { update: mutated(update, random) ?? null },
    { update: mutated(update, random) ?? null },
    { raw: JSON.stringify(mutated(envelope, random)) ?? '' },
    { raw: torn(Buffer.from(JSON.stringify(envelope)), random).toString() },
  ]);
}

/** The page draws these, and trusts their types. An export's schema knows the same types. */
function expectWellFormed(main, sessionId: string) {
  for (const { body } of main.parts.journal.newestFirst(sessionId, 0)) {
    const isMessage = ['user', 'assistant'].includes(body.type);
    const record = isMessage
      ? { type: 'message', role: body.type, text: body.text }
      : { type: 'item', item: body };
    if (isPortable(body)) expect(contentRecord.safeParse(record).error, body.type).toBeUndefined();
    expect('status' in body && isOpen(body.status), JSON.stringify(body)).toBe(false);
  }
}

test('whatever an agent sends, its turn ends and the transcript is well formed', async () => {
  const { main, window, agent } = await launch();
  const random = new Random(fuzz.seed);
  for (let round = 0; round < 10 * fuzz.scale; round++) {
    const steps = Array.from({ length: 100 }, () => rudeStep(random));
    agent.plan({ scripts: { go: [...steps, { say: `end ${round}` }] } });
    await window.turn('go');
    expect(window.session.status, JSON.stringify(window.items.at(-1))).toBe('idle');
    expect(window.texts('assistant').join('')).toContain(`end ${round}`);
  }
  expectWellFormed(main, window.sessionId);
  expect(main.logged).toEqual([]);
  await expectSound(main);
});

test.for(apis)('whatever a model sends over %s, its turn ends', async (api) => {
  const { main, window, server } = await launchBuiltin({
    api,
    settings: { permissionMode: 'read-only' },
  });
  const random = new Random(fuzz.seed);
  // A path outside the project is asked about.
  main.audience.observe(({ type, activity }) => {
    const answer = { kind: 'option', optionId: 'reject' };
    for (const { id: askId } of type === 'activity' ? activity.asks : []) {
      void window.request('answerAsk', { sessionId: activity.sessionId, askId, answer });
    }
  });
  const input = { path: 'notes.txt', pattern: 'a', offset: 1 };
  for (let round = 0; round < 15 * fuzz.scale; round++) {
    const step = () =>
      random.pick([
        (writer) => writer.text(mutated('words', random)),
        (writer) => writer.thought(mutated('words', random)),
        { call: random.pick(oddTexts), input: random.pick(oddTexts) },
        { call: random.pick(['read', 'search', 'list']), input: mutated(input, random) },
      ]);
    server.reply({ text: 'So: ' }, step(), step());
    await window.send(`round ${round}`);
    await until(() =>
      server.requests.at(-1)?.messages.some(({ text }) => text === `round ${round}`),
    );
    await window.quiet();
    expect(['idle', 'failed']).toContain(window.session.status);
  }
  expectWellFormed(main, window.sessionId);
  await window.turn('and now?');
  expect(window.texts('assistant').at(-1)).toBe('Done.');
  expect(main.logged).toEqual([]);
});
