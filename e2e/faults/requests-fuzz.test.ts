import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalContent } from '#contract/draft';
import { requests } from '#contract/requests';
import { sha256 } from '../../src-main/base/sha256';
import { Main } from '../../testing/in-process';
import { ModelServer } from '../../testing/model-server';
import { expectSound, fuzz, garbageFrom, oddTexts } from './fuzz';
import { column, hammer } from './hammer';
import { takeBrowserOffline } from './offline-browser';

/** Values that main knows, by the field that takes them. Without these, all would be "not found". */
function knownValues(main: Main, scratch) {
  const sessions = column(main, 'SELECT id FROM sessions ORDER BY number');
  const attachments = column(main, 'SELECT id FROM attachments ORDER BY rowid');
  const agents = () => ['scripted', 'builtin'];
  const commits = () => ['0'.repeat(40)];
  return {
    sessionId: sessions,
    sessionIds: sessions,
    agent: agents,
    agentId: agents,
    id: attachments,
    attachmentId: attachments,
    attachmentIds: attachments,
    draftId: column(main, 'SELECT id FROM drafts ORDER BY rowid'),
    workspaceId: column(main, 'SELECT id FROM workspaces ORDER BY rowid'),
    operationId: column(main, 'SELECT id FROM operations ORDER BY rowid'),
    copyId: column(main, 'SELECT id FROM conflict_copies ORDER BY rowid'),
    turnId: column(main, 'SELECT id FROM turns WHERE outcome IS NULL'),
    head: commits,
    base: commits,
    commit: commits,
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

/** A path that is read is always one in the scratch folder, and a terminal runs only a harmless line. */
function confined(payload, scratch) {
  if (typeof payload?.line === 'string') return { ...payload, line: 'true' };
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
  takeBrowserOffline(main);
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

  await hammer(main, {
    names: Object.keys(requests),
    rounds: 40,
    known: knownValues(main, scratch),
    inStep: (payload) => inStep(main, payload),
    confined: (payload) => confined(payload, scratch),
  });
  const client = main.audience.join(-2, null, () => undefined);
  for (const name of [...fc.sample(garbageFrom(), { seed: fuzz.seed }), ...oddTexts]) {
    expect(await main.route(client, name, {})).toMatchObject({ ok: false, reason: 'invalid' });
  }
  await expectSound(await main.restart());
});
