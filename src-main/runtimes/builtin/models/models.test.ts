import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { launchBuiltin, resume, toolsIn } from '../../../../testing/builtin';
import { until } from '../../../../testing/in-process';
import { apis } from '../../../../testing/model-server';
import { png } from '../../../../testing/png';
import { freePort } from '../../../../testing/ssh-server';

const now = { 'retry-after': '0' };
const failureIn = (window) => window.texts('ending').at(-1);

function attachImage(window) {
  window.stores.attachments.addFiles(window.editor, [new File([png(4, 4)], 'shot.png')]);
}

describe.each(apis)('over the %s API', (api) => {
  test('images, effort and reasoning reach the model, and usage comes back', async () => {
    const { server, window } = await launchBuiltin({ api });
    window.choose({ effort: 'high' });
    attachImage(window);
    server
      .reply({ thought: 'Let me look.' }, { call: 'list' })
      .reply({ text: 'Ok' }, { tokens: 321 });
    await window.turn('what is this?');

    const { body } = server.requests[1];
    const sent = JSON.stringify(body);
    expect(sent).toContain(png(4, 4).toString('base64'));
    expect(sent).toContain('Let me look.');
    expect(window.texts('thought')).toEqual(['Let me look.']);
    expect(window.session.usage.used).toBe(321);
    if (api === 'openai') return expect(body.reasoning_effort).toBe('high');
    if (api === 'openai-responses') {
      expect(body).toMatchObject({ store: false, reasoning: { effort: 'high' } });
      return expect(sent).toContain('"encrypted_content":"sealed"');
    }

    expect(body.thinking.type).not.toBe('disabled');
    expect(sent).toContain('"signature":"');
    expect(body.system[0].cache_control).toEqual({ type: 'ephemeral' });
    expect(body.messages.at(-1).content.at(-1).cache_control).toEqual({ type: 'ephemeral' });
  });

  test('429 and 5xx are retried, visibly', async () => {
    const { main, server, window } = await launchBuiltin({ api });
    const shown = new Set();
    main.audience.observe(({ activity }) => activity?.retry && shown.add(activity.retry));
    server.reply({ status: 429, headers: now }).reply({ status: 503, headers: now });
    await window.turn('go');
    expect([...shown]).toEqual(['Rate limited, retry 1 of 4', 'Overloaded, retry 2 of 4']);
    expect(window.texts('assistant')).toEqual(['Done.']);
  });

  test('a failure after output is not retried', async () => {
    const { server, window } = await launchBuiltin({ api });
    server.reply({ text: 'Half' }, { error: 'Overloaded' });
    await window.turn('go');
    expect(server.requests).toHaveLength(1);
    expect(window.texts('assistant')).toEqual(['Half']);
    expect(failureIn(window)).toContain('Overloaded');
  });

  test('a body that simply ends is a failure', async () => {
    const { server, window } = await launchBuiltin({ api });
    server.reply({ text: 'Half a sen' }, 'end');
    await window.turn('go');
    expect(window.session.status).toBe('failed');
  });

  test('a reply that reached its limit is a failure', async () => {
    const { server, window } = await launchBuiltin({ api, model: { maxOutputTokens: 500 } });
    server.reply({ text: 'Half a sen' }, 'cut');
    await window.turn('go');
    expect(JSON.stringify(server.requests[0].body)).toMatch(/"max_(output_)?tokens":500\b/);
    expect(window.session.status).toBe('failed');
    expect(failureIn(window)).toContain('maxOutputTokens');
  });

  test('a reset before any output is retried', async () => {
    const { server, window } = await launchBuiltin({ api });
    server.reply('reset');
    await window.turn('go');
    expect(window.texts('assistant')).toEqual(['Done.']);
  });

  test('an error with status 200 shows the server’s reason', async () => {
    const { server, window } = await launchBuiltin({ api });
    server.reply({ status: 200, message: 'Out of credit' });
    await window.turn('go');
    expect(failureIn(window)).toContain('Out of credit');
  });

  test.each(['', '/v1/', '/v1/chat/completions'])(
    'an address that ends in “%s” works',
    async (end) => {
      const { server, scratch, window } = await launchBuiltin({ api });
      scratch.settings(server.settings(api, {}, { baseUrl: server.url.replace('/v1', end) }));
      await window.turn('go');
      expect(window.texts('assistant')).toEqual(['Done.']);
      expect((await window.request('listModels', { providerId: 'mock' })).value).toHaveLength(2);
    },
  );

  test('read shows the model an image', async () => {
    const { server, scratch, window } = await launchBuiltin({ api });
    scratch.write('orchard/shot.png', png(4, 4));
    server.reply({ call: 'read', input: { path: 'shot.png' } });
    await window.turn('go');
    expect(server.said('user')).toEqual(['go', '[image]']);
    expect(JSON.stringify(server.requests[1].body)).toContain(png(4, 4).toString('base64'));
  });

  test('a stalled stream times out', async () => {
    const { server, window } = await launchBuiltin({ api, provider: { timeoutSeconds: 0.3 } });
    server.reply('hang');
    await window.turn('go');
    expect(failureIn(window)).toContain('timed out');
  });

  test('a wrong key, model or address is named', async () => {
    const { server, scratch, main, window } = await launchBuiltin({ api });
    server.key = 'right-key';
    await window.request('setProviderKey', { providerId: 'mock', key: 'wrong-key' });
    await window.turn('go');
    expect(failureIn(window)).toContain('refused the API key');
    expect(JSON.stringify([main.rows('SELECT * FROM journal'), main.logged])).not.toContain(
      'wrong-key',
    );
    expect(await window.request('listModels', { providerId: 'mock' })).toMatchObject({
      message: expect.stringContaining('refused the API key'),
    });

    await window.request('setProviderKey', { providerId: 'mock', key: ' right-key\n' });
    expect((await window.request('listModels', { providerId: 'mock' })).value).toEqual([
      { id: 'm', contextWindow: 64_000 },
      { id: 'other' },
    ]);
    expect((await window.request('testModel', { model: 'mock/m' })).ok).toBe(true);
    server.reply({
      status: 404,
      message: api === 'openai' ? 'The model `m` does not exist' : 'model: m',
    });
    await resume(window);
    await window.quiet();
    expect(failureIn(window)).toContain('has no model “m”');

    for (const [baseUrl, words] of [
      [server.url.replace('/v1', '/wrong/v1'), 'There is no model API at'],
      [`http://127.0.0.1:${await freePort()}/v1`, 'cannot be reached'],
    ]) {
      scratch.settings(server.settings(api, {}, { baseUrl }));
      await window.turn('again');
      expect(failureIn(window)).toContain(words);
      expect(failureIn(window)).toContain(baseUrl);
    }
  });
});

test('a back-off honours Retry-After, and Stop ends it', async () => {
  const { server, window } = await launchBuiltin();
  server.reply({ status: 429, headers: { 'retry-after': '300' } });
  await window.send('go');
  await until(() => window.activity.retry);
  await window.stop();
  expect(window.session.status).toBe('stopped');
  expect(server.requests).toHaveLength(1);
});

test('a long Retry-After is a usage limit, with its reset', async () => {
  const { server, window } = await launchBuiltin();
  server.reply({ status: 429, headers: { 'retry-after': '3600' } });
  const sentAt = Date.now();
  await window.turn('go');
  const { text, limit } = window.items.at(-1);
  expect([text, server.requests.length]).toEqual([
    expect.stringMatching(/^The usage limit of /),
    1,
  ]);
  expect(limit.resetsAt - 3_600_000).toBeGreaterThanOrEqual(sentAt);
  expect(limit.resetsAt - 3_600_000).toBeLessThanOrEqual(Date.now());
});

test('a server that stays busy fails the turn after five tries', async () => {
  const { server, window } = await launchBuiltin();
  for (let count = 0; count < 6; count++) server.reply({ status: 500, headers: now });
  await window.turn('go');
  expect(server.requests).toHaveLength(5);
  expect(window.session.status).toBe('failed');
  expect(failureIn(window)).toContain('status 500. The model’s server failed.');
});

test('an image that the model refuses does not poison the session', async () => {
  const { server, window } = await launchBuiltin();
  attachImage(window);
  server.reply({ status: 400, message: 'This model does not support image input' });
  await window.turn('look');
  expect(server.said('user')).toEqual(['look', '[The image “shot.png” cannot be shown to you.]']);
  expect(window.texts('assistant')).toEqual(['Done.']);
  await window.turn('again');
  expect(server.said('user')).not.toContain('[image]');
});

test('a key from the environment reaches the model and no tool', async () => {
  const provider = { apiKeyEnv: 'MOCK_KEY' };
  const { server, window } = await launchBuiltin({
    provider,
    environment: { MOCK_KEY: 'hush-hush' },
  });
  server.reply({ call: 'shell', input: { command: 'env' } });
  await window.turn('go');
  await window.turn('!env');
  expect(server.requests[0].key).toBe('hush-hush');
  expect(toolsIn(window)[0].output).toContain('HOME=');
  expect(JSON.stringify([window.items, await window.request('readSettings')])).not.toContain(
    'hush',
  );
});

test('with its variable unset, the message is not sent', async () => {
  const { server, window } = await launchBuiltin({ provider: { apiKeyEnv: 'MOCK_KEY' } });
  await window.turn('go');
  expect(window.operations('failed')[0].failure.message).toContain('MOCK_KEY is not set');
  expect(server.requests).toEqual([]);
});

test('a key is stored only encrypted, and only where there is a key store', async () => {
  const flip = (bytes) => bytes.map((byte) => ~byte);
  const cipher = {
    isAvailable: () => true,
    encrypt: (text) => flip(Buffer.from(text)),
    decrypt: (bytes) => flip(bytes).toString(),
  };
  const { server, scratch, main, window } = await launchBuiltin();
  const file = path.join(scratch.data, 'keys.json');
  await window.request('setProviderKey', { providerId: 'mock', key: 'hush-hush' });
  expect((await window.request('readSettings')).value.hasKeyStore).toBe(false);
  expect(fs.existsSync(file)).toBe(false);

  const withStore = await main.restart({ cipher });
  await (
    await withStore.window()
  ).request('setProviderKey', { providerId: 'mock', key: 'hush-hush' });
  expect(fs.readFileSync(file, 'utf8')).not.toMatch(new RegExp(`hush|${btoa('hush-hush')}`));
  await (await (await withStore.restart({ cipher })).window()).turn('go');
  expect(server.requests[0].key).toBe('hush-hush');
});

test('a change of model reaches the next request; another agent hands over the transcript', async () => {
  const { server, window } = await launchBuiltin();
  await window.turn('one');
  window.choose({ model: 'mock/other' });
  await window.turn('two');
  expect(server.requests.map(({ body }) => body.model)).toEqual(['m', 'other']);

  window.choose({ agent: 'scripted', model: null });
  await window.turn('three');
  window.choose({ agent: 'builtin' });
  await window.turn('four');
  expect(server.said('user')).toEqual([
    'one',
    'two',
    expect.stringMatching(/turn.\n\nUser: three\n\nAssistant: echo: three\n</),
    'four',
  ]);
  expect(server.said('assistant')).toEqual(['Done.', 'Done.']);
});

test.each([
  [400, 'input length and `max_tokens` exceed context limit', 'context window'],
  [404, 'This is not a chat model', 'cannot chat with tools'],
  [404, 'No endpoints found that support tool use', 'cannot chat with tools'],
  [403, 'model_not_found', 'has no model'],
  [403, 'Your region is not served', 'status 403.\nYour region is not served'],
  [429, 'Request too large for m on tokens per min', 'context window'],
  [400, "This model's maximum prompt length is 131072", 'context window'],
  [400, 'Please reduce the length of the messages or completion.', 'context window'],
  [400, 'Your request exceeded model token limit: 262144', 'context window'],
  [400, 'Prompt exceeds max length', 'context window'],
  [400, 'Range of input length should be [1, 30720]', 'context window'],
])('status %i with “%s” is understood', async (status, message, words) => {
  const { server, window } = await launchBuiltin();
  server.reply({ status, message });
  await window.turn('go');
  expect(failureIn(window)).toContain(words);
});

test('another model is not sent the ids of the first', async () => {
  const { server, window } = await launchBuiltin();
  server.reply({ call: 'list' });
  await window.turn('one');
  expect(JSON.stringify(server.requests.at(-1).body)).toContain('call_1');
  window.choose({ model: 'mock/other' });
  await window.turn('two');
  expect(JSON.stringify(server.requests.at(-1).body)).not.toContain('call_1');
});

test('a long transcript is handed over cut to the model’s window', async () => {
  const { server, window } = await launchBuiltin({ model: { contextWindow: 8000 } });
  window.choose({ agent: 'scripted' });
  await window.turn('words '.repeat(20_000));
  window.choose({ agent: 'builtin' });
  await window.turn('go on');
  expect(server.said('user')[0].length).toBeLessThan(17_000);
});

test('the model is told the system, the shell and the date, gives a title, and keeps a plan', async () => {
  const { server, window } = await launchBuiltin();
  const steps = [{ content: 'Prune', status: 'in_progress' }];
  server.title = '“Pruning the pears.”';
  server.reply({ call: 'plan', input: { steps } });
  await window.turn('could you see to the trees?');
  await until(() => window.session.title === 'Pruning the pears');
  expect(server.said('system')[0]).toMatch(/Linux|macOS|Windows/);
  expect(server.said('system')[0]).toMatch(/bash|PowerShell/);
  expect(server.said('system')[0]).toContain(String(new Date().getFullYear()));
  expect(window.items.find(({ type }) => type === 'plan').steps).toEqual(steps);
  await window.turn('more');
  expect(server.titleRequests).toHaveLength(1);
});
