// A script as someone would have written it against the release. It takes nothing from today's code.
import { hash, randomUUID } from 'node:crypto';
import { expect } from 'vitest';

const profile = {
  agent: null,
  model: null,
  effort: null,
  mode: null,
  permissionMode: null,
  mcpServers: null,
};

const write = ({ id, revision, generation }) => ({
  requestId: randomUUID(),
  draftId: id,
  revision,
  generation,
});

/**
 * `call` returns a method's value, and fails on a refusal. The scene is the released data folder, with
 * the agent `scripted` and the provider `mock`. Its agent asks for permission on "Ask me", and then
 * works until it is stopped.
 */
export async function makeEveryCall(call, { until, picture }) {
  const open = async (target) => (await call('openDraft', { target })).draft;
  const save = (draft, text, attachments = []) =>
    call('saveDraft', {
      ...write(draft),
      copyId: 'script',
      content: { text, caret: 0, attachments, profile },
    });
  async function send(target, text) {
    const draft = await open(target);
    const { base } = await save(draft, text);
    const digest = hash('sha256', JSON.stringify([text, [], ...Object.values(profile)]));
    return call('begin', { ...write({ ...draft, ...base }), digest });
  }
  const activityOf = async (sessionId) => (await call('readSession', { sessionId })).activity;

  const { workspaces, setup } = await call('start', {});
  const workspaceId = workspaces.find(({ path }) => path).id;
  expect(setup.agents.find(({ id }) => id === 'scripted').offer).toMatchObject({
    model: { initial: 'small' },
    commands: [{ id: 'review' }, { id: 'init' }],
  });
  const { sessions } = await call('listSessions', { workspaceId, shelf: 'active' });
  const idOf = (wanted) => sessions.find(({ title }) => title === wanted).id;
  const sessionId = idOf('Agent and shell');

  const conflicted = await open({ sessionId });
  const [copy] = conflicted.conflicts;
  const choice = { copyId: copy.id, copyRevision: copy.revision, keep: 'both' };
  const joined = await call('resolveConflict', { ...write(conflicted), ...choice });
  expect(joined.content.text).toBe('Half a thought\n\nTyped in another window');
  await call('saveCaret', { draftId: joined.id, revision: joined.revision, caret: 2 });
  expect((await call('discardDraft', write(joined))).content.text).toBe('');
  const { id: draftId } = await call('keepDraft', { draftId: (await open({ workspaceId })).id });
  await call('setRestoreTarget', { draftId });
  expect(await call('listPrompts', {})).toContainEqual({ text: 'Hello', attachments: [] });
  expect(await call('findFiles', { draftId, query: 'tree' })).toEqual(['trees.txt']);

  const file = new File([picture], 'a.png');
  const image = { attachmentId: 'image', name: 'a.png', workspaceId, file };
  expect(await call('attachFile', image)).toBe('verify');
  await call('attachImage', { attachmentId: 'image', image: 'original' });
  await call('attachText', { attachmentId: 'paste', name: 'a.txt', text: 'Pasted' });
  const attached = await call('readAttachments', { attachmentIds: ['image', 'paste'] });
  expect(attached.map(({ content }) => content.kind)).toEqual(['image', 'paste']);
  expect(await call('readAttachmentText', { attachmentId: 'paste' })).toBe('Pasted');

  const { session } = await send({ workspaceId }, 'Ask me');
  const ask = await until(async () => (await activityOf(session.id)).asks[0]);
  const answer = { kind: 'option', optionId: ask.options[0].id };
  await call('answerAsk', { sessionId: session.id, askId: ask.id, answer });
  const { operation } = await send({ sessionId: session.id }, 'Never mind');
  const removal = { operationId: operation.id, revision: 0, action: { kind: 'remove' } };
  expect(await call('changeOperation', removal)).toMatchObject({ phase: 'cancelled' });
  await call('stopTurn', { sessionId: session.id, turnId: session.turnId });
  await send({ sessionId }, '!sleep 600 >/dev/null 2>&1 &');
  const server = await until(async () => (await activityOf(sessionId)).processes[0]);
  await call('stopProcess', { sessionId, processId: server.id });

  const builtin = { sessionId: idOf('Built-in'), position: 1000, side: 'before' };
  const { turnId } = (await call('readTranscript', builtin)).items.at(-1);
  await call('resumeTurn', { sessionId: builtin.sessionId, turnId, profile });

  await call('changeSessions', { sessionIds: [sessionId], change: { title: 'Renamed' } });
  const [hit] = await call('searchSessions', { query: 'There are two' });
  expect(hit.message.snippet).toBe('There are two.');
  const [position] = await call('findInSession', { sessionId, phrase: 'are two' });
  expect(await call('forkSession', { sessionId, position })).toMatchObject({ parentId: sessionId });
  await call('exportSession', { sessionId, format: 'jsonl' });
  const [conflict] = await call('importSessions', {});
  expect(await call('importCopy', { file: conflict.file })).toMatchObject([
    { outcome: 'imported', damagedLines: [] },
  ]);
  const agent = { workspaceId, agentId: 'scripted' };
  const [{ id: agentSessionId }] = await call('listAgentSessions', agent);
  await call('bringInAgentSession', { ...agent, agentSessionId, title: 'Brought in' });

  await call('findAgents', {});
  await call('installAgent', { requestId: 'install', agentId: 'pi', workspaceId, sessionId: null });
  await call('changeSetting', { key: ['theme'], value: 'dark' });
  await call('setProviderKey', { providerId: 'mock', key: 'secret' });
  expect((await call('readSettings', {})).providers).toMatchObject([{ id: 'mock', hasKey: true }]);
  expect(await call('listModels', { providerId: 'mock' })).toContainEqual({ id: 'other' });
  await call('testModel', { model: 'mock/m' });

  const project = await call('openProject', {});
  await call('locateProject', { workspaceId: project.id });
  expect(await call('removeProject', { workspaceId: project.id, erasesDeleted: false })).toBe(0);
  await call('repairWorkspace', { sessionId });
  await call('openInWorkspace', { workspaceId, sessionId, file: 'trees.txt' });

  await call('setSidebarWidth', { width: 300 });
  await call('openLogs', {});
  await call('openWindow', { draftId });
  await call('openSettingsFile', {});
  await call('reportFlush', { flushId: 'none', state: 'saved', unsavedText: '' });
}
