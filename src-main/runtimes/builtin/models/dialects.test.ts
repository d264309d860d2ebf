import { expect, test } from 'vitest';
import { launchBuiltin, toolsIn } from '../../../../testing/builtin';
import { nodeProgram } from '../../../../testing/scripted-agent';
import { apiAddressOf } from './dialects';

const hosted = (baseUrl, id = 'm', api = 'openai') =>
  launchBuiltin({ api, model: { id }, provider: { baseUrl } });
const failureIn = (window) => window.texts('ending').at(-1);
const lastBody = (server) => JSON.stringify(server.requests.at(-1).body);

test('a provider that was saved for OpenAI’s address takes the Responses API unedited', async () => {
  const { server, window } = await hosted('https://api.openai.com/v1', 'gpt-5.6');
  server.reply({ thought: 'Hm.' }, { call: 'list' });
  await window.turn('go');
  expect(server.requests.map(({ api }) => api)).toEqual(['openai-responses', 'openai-responses']);
  expect(lastBody(server)).toContain('sealed');
});

test('OpenAI gets the phase of each message back, and one cache key for each session', async () => {
  const { server, window } = await hosted('https://api.openai.com/v1', 'gpt-5.6');
  server.reply({ text: 'Looking.', phase: 'commentary' }, { text: 'Found.' });
  await window.turn('one');
  await window.turn('two');
  expect(server.requests[1].body.input.filter(({ role }) => role === 'assistant')).toMatchObject([
    { content: 'Looking.', phase: 'commentary' },
    { content: 'Found.', phase: 'final_answer' },
  ]);
  await window.stores.navigation.newSession();
  await window.turn('three');
  const [first, second, other] = server.requests.map(({ body }) => body.prompt_cache_key);
  expect(second).toBe(first);
  expect(other).not.toBe(first);
});

test.each([
  ['https://openrouter.ai/api/v1', 'anthropic/claude-opus-5', 'openai'],
  ['https://api.anthropic.com', 'claude-opus-5', 'anthropic'],
])('%s gets two cache marks, however many results or parts there are', async (...provider) => {
  const { server, window } = await hosted(...provider);
  const paths = ['a', 'b', 'c', 'd', 'e'];
  server.reply(...paths.map((path) => ({ call: 'list', input: { path } })));
  await window.turn('!echo a briefing is a part of its own');
  await window.turn('go');
  const marks = server.requests.map(({ body }) => JSON.stringify(body).match(/cache_control/g));
  expect(marks.map(({ length }) => length)).toEqual([2, 2]);
  expect(JSON.stringify(server.requests[1].body.messages.at(-1))).toContain('cache_control');
});

const gemini = 'https://generativelanguage.googleapis.com/v1beta/openai';

test.each([
  [gemini, 'gemini-3-pro', 'openai', ['Hm.']],
  [gemini, 'gemini-2.0-flash', 'openai', []],
  ['https://api.anthropic.com', 'claude-opus-5', 'anthropic', ['Hm.']],
  ['https://api.anthropic.com', 'claude-haiku-4-5', 'anthropic', []],
])('%s is asked for thoughts only if %s thinks', async (baseUrl, id, api, thoughts) => {
  const { server, window } = await hosted(baseUrl, id, api);
  server.reply(...thoughts.map((thought) => ({ thought })), { text: 'So' });
  await window.turn('go');
  expect([window.texts('thought'), window.texts('assistant')]).toEqual([thoughts, ['So']]);
});

test('Gemini’s wait is read from the body of its refusal', async () => {
  const { server, window } = await hosted(gemini, 'gemini-3-pro');
  server.reply({ status: 429, waitSeconds: 0.01 }).reply({ status: 429, waitSeconds: 3600.5 });
  await window.turn('go');
  expect(server.requests).toHaveLength(2);
  const { resetsAt } = window.items.findLast(({ type }) => type === 'ending').limit;
  expect((resetsAt - Date.now()) / 60_000).toBeCloseTo(60, 0);
});

test('behind a gateway, the connection test meets such a model’s refusal of tools', async () => {
  const { server, window } = await launchBuiltin({ model: { id: 'gpt-5.6' } });
  const { message } = await window.request('testModel', { model: 'mock/gpt-5.6' });
  expect(message).toContain('Set "api": "openai-responses"');
  expect(server.refusals.splice(0)).toHaveLength(1);
});

test('Claude gets its blocks back in their order, and no thought behind a changed prompt', async () => {
  const { server, window } = await launchBuiltin({
    api: 'anthropic',
    model: { id: 'claude-opus-5' },
    settings: { mcpServers: { near: nodeProgram('mcp-server.mjs') } },
  });
  server.reply({ thought: 'First' }, { text: 'So' }, { thought: 'Second' }, { call: 'list' });
  await window.turn('one');
  const types = server.requests[1].body.messages[1].content.map(({ type }) => type);
  expect(types).toEqual(['thinking', 'text', 'thinking', 'tool_use']);

  window.choose({ mcpServers: [] });
  server.reply({ thought: 'Third' }, { call: 'list' });
  await window.turn('two');
  expect(lastBody(server).match(/\b(First|Second|Third)\b/g)).toEqual(['Third']);

  await window.turn('/compact');
  await window.turn('three');
  expect(window.items).toContainEqual(
    expect.objectContaining({ kind: 'compaction', status: 'completed' }),
  );
  expect(window.session.status).toBe('idle');
});

test('a model that Anthropic’s SDK does not know may write more than 4,096 tokens', async () => {
  const { server, window } = await launchBuiltin({ api: 'anthropic', model: { id: 'glm-5' } });
  await window.turn('go');
  expect(server.requests[0].body.max_tokens).toBe(32_000);
});

test.each([
  ['https://api.deepseek.com/v1', 'deepseek-v4-pro'],
  ['https://api.cerebras.ai/v1', 'zai-glm-4.7'],
  ['https://generativelanguage.googleapis.com/v1beta/openai', 'gemini-3-pro'],
])('%s takes steps with reasoning and without', async (baseUrl, id) => {
  const { server, window } = await hosted(baseUrl, id);
  server.reply({ thought: 'Hm.' }, { call: 'list' }).reply({ call: 'list' });
  await window.turn('one');
  await window.turn('two');
  expect(window.texts('assistant')).toEqual(['Done.', 'Done.']);
});

test('OpenRouter is asked to cache, gets its reasoning back, and has its errors unwrapped', async () => {
  const { server, window } = await hosted(
    'https://openrouter.ai/api/v1',
    'anthropic/claude-opus-5',
  );
  const details = [
    { type: 'reasoning.text', text: 'Hm.', signature: 'signed', format: 'anthropic-claude-v1' },
  ];
  server.reply((writer) => writer.delta({ reasoning_details: details }), { call: 'list' });
  await window.turn('one');
  expect(lastBody(server)).toContain('"cache_control"');
  expect(server.requests[1].body.messages[2].reasoning_details).toMatchObject(details);

  const metadata = { raw: JSON.stringify({ error: { message: 'Credit is too low' } }) };
  server.reply({
    status: 400,
    raw: JSON.stringify({ error: { message: 'Provider returned error', metadata } }),
  });
  await window.turn('two');
  expect(failureIn(window)).toContain('Credit is too low');

  server.reply({ text: 'Half' }, (writer) => writer.delta({}, 'error'), 'end');
  await window.turn('three');
  expect(window.texts('assistant').at(-1)).toBe('Half');
  expect(window.session.status).toBe('failed');

  const more = { tool_calls: [{ index: 0, function: { arguments: '{"path": "sr' } }] };
  server.reply({ call: 'list', input: '' }, (writer) => writer.delta(more), 'end');
  await window.turn('four');
  expect([toolsIn(window).at(-1).status, window.session.status]).toEqual(['failed', 'failed']);
});

test.each([
  ['https://a.services.ai.azure.com/models', 'https://a.services.ai.azure.com/models'],
  ['https://gateway.example/v1/models', 'https://gateway.example/v1'],
])('requests for %s go under %s', (baseUrl, expected) => {
  expect(apiAddressOf({ api: 'openai', baseUrl })).toBe(expected);
});

test('a local model’s think tags become a thought, and calls with one id all run', async () => {
  const { server, window } = await launchBuiltin();
  const calls = ['a', 'b'].map((path) => ({
    call: 'write',
    id: 'call_0',
    input: { path, content: '' },
  }));
  server.reply({ text: '<thi' }, { text: 'nk>Hm.</think>So' }, ...calls);
  await window.turn('go');
  expect(window.texts('thought')).toEqual(['Hm.']);
  expect(window.texts('assistant')).toEqual(['So', 'Done.']);
  expect(toolsIn(window).map(({ status }) => status)).toEqual(['completed', 'completed']);

  server.reply({ text: 'Strip the <think> tag.' });
  await window.turn('again');
  expect(window.texts('assistant').at(-1)).toBe('Strip the <think> tag.');
});

test('an effort that a model refuses is left out, and that is said', async () => {
  const { server, window } = await launchBuiltin();
  window.choose({ effort: 'high' });
  server.reply({ status: 400, message: '"m" does not support thinking' });
  await window.turn('go');
  expect(server.requests.map(({ body }) => body.reasoning_effort)).toEqual(['high', undefined]);
  expect(window.texts('notice')).toEqual([expect.stringContaining('has no effort setting')]);
});

test.each([
  ['Ollama', '/api/ps', { models: [{ name: 'm:latest', context_length: 40_000 }] }],
  [
    'llama.cpp',
    '/v1/models',
    { data: [{ id: 'm', meta: { n_ctx: 40_000, n_ctx_train: 131_072 } }] },
  ],
  [
    'LM Studio',
    '/api/v0/models',
    { data: [{ id: 'm', state: 'loaded', loaded_context_length: 40_000 }] },
  ],
])(
  '%s tells its context size, and a prompt that it cut fails the turn',
  async (name, path, answer) => {
    const { server, window } = await launchBuiltin({ model: { contextWindow: 100_000 } });
    server.routes[path] = () => [200, answer];
    await window.turn('one');
    expect(window.session.usage.size).toBe(40_000);
    server.reply({ text: 'Blindly' }, { tokens: 40_001 });
    await window.turn('two');
    expect(failureIn(window)).toContain(`${name} runs it with 40,000 tokens`);
  },
);
