import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { launchBuiltin, results } from '../../../testing/builtin';
import { until } from '../../../testing/in-process';
import { McpHost, mcpTool } from '../../../testing/mcp-host';
import { apis } from '../../../testing/model-server';
import { png } from '../../../testing/png';
import { isAlive } from '../../../testing/scratch';
import { nodeProgram } from '../../../testing/scripted-agent';
import { accessToken } from './oauth';

const near = nodeProgram('mcp-server.mjs');
const count = (server, fruit = 'pears') => ({ call: `${server}__count`, input: { fruit } });

/** `entries` is given the host's origin. */
async function launchWith(entries, { client, ...options } = {}) {
  const host = await McpHost.start(client);
  onTestFinished(() => host.stop());
  const settings = { mcpServers: entries(host.origin) };
  return { host, ...(await launchBuiltin({ settings, ...options })) };
}

const far = (origin) => ({ far: { url: `${origin}/mcp` } });

test('servers work over stdio, HTTP and SSE, outlast a Stop, and can be turned off', async () => {
  const launched = await launchWith((origin) => ({
    near,
    ...far(origin),
    old: { url: `${origin}/sse` },
  }));
  const { server, window } = launched;
  const [counted, ...others] = await results(launched, count('near'), count('far'), count('old'));
  expect(counted).toMatch(/^5 pears, counted by \d+$/);
  expect(others).toEqual(['count ran', 'count ran']);
  expect(server.said('system')[0]).toMatch(/“far”.*\nCount twice/);

  server.reply({ text: 'Slowly' }, 'hang');
  await window.send('slow');
  await until(() => window.texts('assistant').includes('Slowly'));
  await window.stop();
  expect(await results(launched, count('near'))).toEqual([counted]);

  window.choose({ mcpServers: ['far'] });
  expect(await results(launched, count('near'), count('far'))).toEqual([
    'There is no tool “near__count”.',
    'count ran',
  ]);
  expect(isAlive(Number(counted.split(' ').at(-1)))).toBe(false);
});

test('servers that speak only MCP 2026-07-28 work over stdio and HTTP', async () => {
  const launched = await launchWith((origin) => ({
    near: { ...near, env: { LEGACY: 'reject', COUNTER: 'wren' } },
    far: { url: `${origin}/modern` },
  }));
  expect(await results(launched, count('near'), count('far'))).toEqual([
    '5 pears, counted by wren',
    'count ran',
  ]);
  expect(launched.server.said('system')[0]).toContain('Count twice');
});

test('entries pasted from other apps work, for external agents too', async () => {
  const entries = (origin) => ({
    off: { command: 'nothing', disabled: true, autoApprove: [] },
    wiki: {
      type: 'stdio',
      ...near,
      cwd: '..',
      env: { COUNTER: '${WHO}/${env:WHO}/${NONE:-nobody}' },
    },
    events: { type: 'sse', url: `${origin}/sse`, headers: { 'x-who': '${WHO}' } },
    lost: { ...near, env: { TOKEN: '${env:NONE}' } },
  });
  const launched = await launchWith(entries, { environment: { WHO: 'wren' } });
  const { host, main, scratch, window } = launched;
  expect(main.parts.settings.problems).toEqual([]);
  expect(await results(launched, count('wiki'), count('events'))).toEqual([
    '5 pears, counted by wren/wren/nobody',
    'count ran',
  ]);
  expect(new Set(host.headers.map((headers) => headers['x-who']))).toEqual(new Set(['wren']));
  expect(window.texts('notice')).toEqual([expect.stringMatching(/“lost”.*NONE is not set/)]);

  window.choose({ agent: 'scripted', model: null });
  await window.turn('hello');
  const { mcpServers } = scratch.agent.seen('session/new')[0].params;
  expect(mcpServers.map(({ name }) => name)).toEqual(['wiki']);
  expect(mcpServers[0].env).toContainEqual({ name: 'COUNTER', value: 'wren/wren/nobody' });
  expect(window.texts('notice').slice(1).join()).toMatch(/“events”.*over SSE.*“lost”/);
});

test('a server that does not start is named once, and the others work', async () => {
  const broken = { command: 'sh', args: ['-c', 'echo no licence for $$ >&2'] };
  const launched = await launchWith((origin) => ({
    broken,
    gone: { url: `${origin}/gone` },
    near,
  }));
  await results(launched, count('near'));
  expect(await results(launched, count('near'))).toEqual([expect.stringContaining('5 pears')]);
  expect(launched.window.texts('notice')).toEqual([
    expect.stringMatching(/“broken”[^]*no licence/),
    expect.stringMatching(/“gone”[^]*status 404/),
  ]);
});

test.for(apis)('over the %s API, no odd tool takes the others down', async (api) => {
  const launched = await launchWith(far, { api });
  launched.host.tools.push(
    mcpTool('either', { anyOf: [{ properties: { a: { type: 'string' } } }] }),
    mcpTool('many', { type: 'object', properties: { list: { type: 'array' } } }),
    mcpTool('a name/with: signs'.repeat(5)),
    { description: 'No name' },
  );
  expect(await results(launched, count('far'), { call: 'far__either' })).toEqual([
    'count ran',
    'either ran',
  ]);
  expect(launched.window.texts('notice')).toEqual([expect.stringContaining('1 of its tools')]);
});

test('a tool that the model’s server refuses is left out', async () => {
  const { server, window } = await launchWith(far);
  server.reply({ status: 400, message: "Invalid schema for function 'far__count': too deep" });
  await window.turn('go');
  expect(server.requests.map(({ body }) => JSON.stringify(body.tools).includes('far__'))).toEqual([
    true,
    false,
  ]);
  expect(window.texts('assistant')).toEqual(['Done.']);
});

test('a restart, a new tool, an image and a result of 12 MB are all taken', async () => {
  const launched = await launchWith((origin) => ({ ...far(origin), near }));
  const { host, server, window } = launched;
  await window.turn('go');
  host.forgetSessions();
  host.answer = async (_, own) => {
    host.tools.push(mcpTool('fresh'));
    await own.sendToolListChanged();
    return [{ type: 'image', mimeType: 'image/png', data: png(4, 4).toString('base64') }];
  };
  const [, huge] = await results(launched, count('far'), count('near', 'mountain'));
  expect(server.said('user').at(-1)).toBe('[image]');
  expect(huge).toMatch(/^8 mountain/);
  expect(huge.length).toBeLessThan(100_000);
  await until(
    async () => (
      await window.turn('go'),
      JSON.stringify(server.requests.at(-1).body.tools).includes('far__fresh')
    ),
  );
});

test('a sign-in is kept in the key store, renewed, and can be undone', async () => {
  const flip = (bytes) => bytes.map((byte) => ~byte);
  const cipher = {
    isAvailable: () => true,
    encrypt: (text) => flip(Buffer.from(text)),
    decrypt: (bytes) => flip(bytes).toString(),
  };
  const first = await launchWith((origin) => ({ far: { url: `${origin}/private` } }), { cipher });
  const { host, scratch } = first;
  const tested = async ({ window }) =>
    (await window.request('testMcpServer', { server: 'far' })).value;
  expect(await tested(first)).toEqual({ needsSignIn: true });
  await first.window.turn('go');
  expect(first.window.texts('notice')).toEqual([expect.stringContaining('sign in')]);

  first.main.desktop.openInBrowser = (address) => fetch(address);
  expect(await first.window.request('signInToMcpServer', { server: 'far' })).toMatchObject({
    ok: true,
  });
  expect(await tested(first)).toMatchObject({ tools: [{ id: 'count' }] });
  expect(await results(first, count('far'))).toEqual(['count ran']);
  const [token] = host.accessTokens;
  expect(fs.readFileSync(path.join(scratch.data, 'keys.json'), 'utf8')).not.toContain(token);

  const renewals = [1, 2].map(() =>
    accessToken(first.main.parts.providers, `${host.origin}/private`),
  );
  expect(await Promise.all(renewals)).toEqual([...host.accessTokens].slice(1));

  host.accessTokens.clear();
  const second = { ...first, window: await (await first.main.restart({ cipher })).window() };
  expect(await results(second, count('far'))).toEqual(['count ran']);
  await second.window.request('signOutOfMcpServer', { server: 'far' });
  expect(await tested(second)).toEqual({ needsSignIn: true });
});

test('a server that registers no clients takes the client and the port from the settings', async () => {
  const blocker = net.createServer().listen(0, '127.0.0.1');
  await once(blocker, 'listening');
  const { port } = blocker.address();
  const redirect = `http://localhost:${port}/callback`;
  const oauth = {
    clientId: 'own',
    clientSecret: '${SECRET}',
    callbackPort: port,
    scopes: ['a', 'b'],
  };
  const launched = await launchWith(
    (origin) => ({ bare: { url: `${origin}/private` }, far: { url: `${origin}/private`, oauth } }),
    {
      client: { client_id: 'own', client_secret: 'hush', redirect_uris: [redirect] },
      environment: { SECRET: 'hush' },
    },
  );
  const { host, main, window } = launched;
  let asked;
  main.desktop.openInBrowser = (address) => ((asked = new URL(address)), fetch(address));
  const signIn = (server) => window.request('signInToMcpServer', { server });

  expect((await signIn('bare')).message).toContain('"oauth": { "clientId"');
  expect((await signIn('far')).message).toContain(`Port ${port} is in use`);
  await once(blocker.close(), 'close');
  expect(await signIn('far')).toMatchObject({ ok: true });
  expect(Object.fromEntries(asked.searchParams)).toMatchObject({
    redirect_uri: redirect,
    scope: 'a b',
  });

  host.accessTokens.clear();
  window.choose({ mcpServers: ['far'] });
  expect(await results(launched, count('far'))).toEqual(['count ran']);
});
