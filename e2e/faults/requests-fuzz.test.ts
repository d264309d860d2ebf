import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalContent } from '#contract/draft';
import { requests } from '#contract/requests';
import { sha256 } from '../../src-main/base/sha256';
import { Main } from '../support/in-process';
import { ModelServer } from '../support/model-server';
import { Random } from '../support/random';
import { expectSound, fuzz, garbageFrom, oddTexts } from './fuzz';
import { valueFor } from './schema-values';

const names = Object.keys(requests);

/** Values that main knows, by the field that takes them. Without these, all would be "not found". */
function knownValues(main: Main, scratch) {
  const column = (sql: string) => () => main.rows(sql).map((row) => Object.values(row)[0]);
  const sessions = column('SELECT id FROM sessions ORDER BY number');
  const attachments = column('SELECT id FROM attachments ORDER BY rowid');
  const agents = () => ['scripted', 'builtin'];
  return {
    sessionId: sessions,
    sessionIds: sessions,
    agent: agents,
    agentId: agents,
    id: attachments,
    attachmentId: attachments,
    attachmentIds: attachments,
    draftId: column('SELECT id FROM drafts ORDER BY rowid'),
    workspaceId: column('SELECT id FROM workspaces ORDER BY rowid'),
    operationId: column('SELECT id FROM operations ORDER BY rowid'),
    copyId: column('SELECT id FROM conflict_copies ORDER BY rowid'),
    turnId: column('SELECT id FROM turns WHERE outcome IS NULL'),
    providerId: () => ['mock'],
    model: () => ['mock/m', 'large'],
    key: () => ['theme', 'sendKey', 'permissionMode', 'notifications', 'nothing'],
    value: () => ['dark', 'ask', true],
    file: () => [scratch.project, '../orchard/notes.txt'],
  };
}

/** Brings a payload up to date, as a page that is in step would. */
function inStep(main: Main, payload) {
  const [table, id] = payload.operationId
    ? ['operations', payload.operationId]
    : ['drafts', payload.draftId ?? ''];
  const [{ revision, generation, content } = {}] = main.rows(
    `SELECT * FROM ${table} WHERE id = ?`,
    id,
  );
  const digest = content && sha256(canonicalContent(JSON.parse(content)));
  return revision === undefined ? payload : { ...payload, revision, generation, digest };
}

/** A path that is read is always one in the scratch folder. */
function confined(payload, scratch) {
  const path = payload?.source?.path;
  if (typeof path !== 'string') return payload;
  const name = ['notes.txt', '', 'absent', 'notes.txt/below', '\0'][path.length % 5];
  return { ...payload, source: { path: `${scratch.project}/${name}` } };
}

test('every request answers whatever it is given, and the app goes on working', async (context) => {
  const server = await ModelServer.start();
  context.onTestFinished(() => server.stop());
  const main = new Main(undefined, { timing: { startMs: 10_000 } });
  const { scratch } = main;
  scratch.settings({ providers: server.settings().providers });
  scratch.write('orchard/notes.txt', 'notes');
  const exported = `${scratch.root}/exported`;
  const nothing = async () => undefined;
  Object.assign(main.desktop, {
    openWindow: nothing,
    openPath: nothing,
    openWithoutRunning: nothing,
    openLogs: nothing,
    chooseFolder: async () => scratch.project,
    chooseNewFile: async () => exported,
    chooseSessionFiles: async () => [exported],
  });

  main.agent.on('busy', { say: 'working' }, { untilCancelled: true });
  const window = await main.window();
  await window.turn('hello');
  await window.send('busy');
  await window.send('queued');
  const client = main.audience.join(-1, null, (event) => structuredClone(event));

  const random = new Random(fuzz.seed);
  const known = knownValues(main, scratch);
  const garbage = fc.sample(garbageFrom(), { seed: fuzz.seed, numRuns: 200 });
  const faults = new Set<string>();
  const answered = new Set<string>();
  for (let round = 0; round < 40 * fuzz.scale; round++) {
    for (const name of names) {
      let payload = valueFor(requests[name].payload, '', { random, known });
      const field = random.pick(Object.keys(payload));
      const twist = random.below(8);
      if (twist > 3) payload = inStep(main, payload);
      if (twist === 0) payload = random.pick(garbage);
      if (twist === 1) payload = { ...payload, [field]: random.pick(garbage) };

      const reply = structuredClone(await main.route(client, name, confined(payload, scratch)));
      if (reply.ok || !reply.message.startsWith(`${name}`)) answered.add(name);
      if (!reply.ok) expect(reply.message).toEqual(expect.stringMatching(/\S/));
    }
  }
  for (const name of names) {
    for (const field of Object.keys(requests[name].payload.shape)) {
      const payload = valueFor(requests[name].payload, '', { random, known });
      await main.route(client, name, confined({ ...payload, [field]: Uint8Array.of(1) }, scratch));
    }
  }
  for (const name of [...garbage, ...oddTexts]) {
    expect(await main.route(client, name, {})).toMatchObject({ ok: false, reason: 'invalid' });
  }
  expect(names.filter((name) => !answered.has(name))).toEqual([]);

  // A plain Error was thrown on purpose, and Node declines a NUL in a path. Any other is a slip.
  for (const [what, error] of main.logged) {
    const isMeant = error.constructor === Error || /without null bytes/.test(error.message);
    if (!isMeant) faults.add(`${what}: ${error}`);
  }
  expect([...faults]).toEqual([]);

  await expectSound(await main.restart());
});
