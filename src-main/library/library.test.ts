import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { launch, Main, until } from '../../testing/in-process';
import { bodiesOf, importRecords, textsOf } from '../../testing/library';
import { isAlive } from '../../testing/scratch';
import { header, message } from '../../testing/session-files';
import { freeSpace, graceMs } from '../housekeeping/free-space';
import { fixMessage } from '../checks/notes';
import { resumeText } from '../controller/dispatch/briefing';

const change = (window, sessionIds, what) =>
  window.request('changeSessions', { sessionIds, change: what });
const later = () => Date.now() + graceMs + 1000;

test('every spelling of an id is one session, with one row, one draft and one lock', async () => {
  const { main, window } = await launch();
  const { id } = header();
  await importRecords(main, header({ id: id.toUpperCase() }));
  const drafts = await Promise.all(
    [id, id.toUpperCase()].map((sessionId) =>
      window.request('openDraft', { target: { sessionId } }),
    ),
  );
  expect(drafts[0].value.draft.id).toBe(drafts[1].value.draft.id);
  expect(main.rows('SELECT id FROM sessions')).toEqual([{ id }]);

  const gate = Promise.withResolvers();
  void main.parts.locks.hold(id.toUpperCase(), () => gate.promise);
  const seen = [];
  main.audience.observe((event) => event.type === 'session' && seen.push(event.session.shelf));
  const archiving = change(window, [id, id.toUpperCase()], { shelf: 'archived' });
  await window.request('listPrompts');
  expect(seen).toEqual([]);
  gate.resolve();
  await archiving;
  expect(seen).toEqual(['archived']);
});

test('a batch pins, archives and unarchives, and a session is on one shelf only', async () => {
  const { main, window } = await launch();
  const ids = [];
  for (const day of [1, 2, 3]) {
    ids.push(
      (await importRecords(main, header({ createdAt: `2026-12-0${day}T00:00:00Z` }))).sessionId,
    );
  }
  const on = (shelf) =>
    main.parts.catalog.page({ workspaceId: 'standalone', shelf }).sessions.map(({ id }) => id);

  await change(window, [ids[0]], { isPinned: true });
  expect(on('active')).toEqual([ids[0], ids[2], ids[1]]);
  expect((await change(window, [ids[0], 'gone', ids[1]], { shelf: 'archived' })).reason).toBe(
    'not_found',
  );
  expect([on('active'), on('archived')]).toEqual([[ids[2]], [ids[0], ids[1]]]);
  await change(window, ids, { shelf: 'active' });
  expect([on('active').length, on('archived')]).toEqual([3, []]);
});

test('a name that the user gave outlasts the agent’s title', async () => {
  const { window, agent } = await launch();
  agent.on(
    'two',
    { update: { sessionUpdate: 'session_info_update', title: 'Theirs' } },
    { say: 'ok' },
  );
  await window.turn('one');
  await change(window, [window.sessionId], { title: ' Mine\nalone ' });
  await window.turn('two');
  expect(window.session.title).toBe('Mine alone');
});

test('an agent’s title that only quotes a briefing, a resume or a fix attempt is ignored', async () => {
  const { window, agent } = await launch();
  await window.turn('!echo ready');
  await window.turn('one');
  const { title } = window.session;
  const briefed = agent.prompts[0].prompt.map(({ text }) => text).join(' ');
  const updates = [briefed, resumeText(undefined), fixMessage('make', '')].map((quoted) => ({
    update: { sessionUpdate: 'session_info_update', title: quoted },
  }));
  agent.on('two', ...updates, { say: 'ok' });
  await window.turn('two');
  expect(window.session.title).toBe(title);
});

test.each(['archived', 'deleted'])(
  'a running session is stopped before it is %s',
  async (shelf) => {
    const { main, window, agent, scratch } = await launch();
    agent.on('work', { run: scratch.stubbornTool() }, { stream: '.' });
    await window.send('work');
    await until(() => scratch.pidIn('tool-child.pid'));
    await window.send('queued');
    const { sessionId } = window;

    await change(window, [sessionId], { shelf });
    expect(main.parts.catalog.find(sessionId)).toMatchObject({
      shelf,
      status: 'stopped',
      turnId: null,
    });
    expect([agent.prompts[0].pid, scratch.pidIn('tool-child.pid')].some(isAlive)).toBe(false);
    expect(main.parts.operations.unsettled(sessionId)).toMatchObject([{ phase: 'held' }]);
    expect(agent.texts).toEqual(['work']);
  },
);

test('a send waits for the lock, and brings an archived session back', async () => {
  const { main, window, agent } = await launch();
  await window.turn('one');
  await change(window, [window.sessionId], { shelf: 'archived' });
  const gate = Promise.withResolvers();
  void main.parts.locks.hold(window.sessionId, () => gate.promise);
  await window.send('two');
  expect(window.operations('queued')).toHaveLength(1);

  gate.resolve();
  await window.quiet();
  expect(agent.texts).toEqual(['one', 'two']);
  expect(window.session.shelf).toBe('active');
});

test('a delete can be undone, and later frees what only that session used', async () => {
  const main = new Main();
  const window = await main.window(null);
  const attach = (text) =>
    window.stores.attachments.addFiles(window.editor, [new File([text], 'a.txt')]);
  const stored = () => fs.readdirSync(path.join(main.scratch.data, 'attachments')).length;
  attach('shared with the fork');
  await window.turn('one');
  const { sessionId, session } = window;
  const fork = (await window.request('forkSession', { sessionId, position: 99 })).value;
  attach('only in the parent');
  await window.turn('two');
  window.type('unsent');
  await window.editor.flush();

  await window.stores.sessions.move([session], 'deleted');
  await until(() => window.sessionId === null);
  await freeSpace(main.parts);
  window.stores.toasts.state.getState().toasts[0].action.run();
  await until(() => main.parts.catalog.find(sessionId).shelf === 'active');
  await window.stores.navigation.open({ sessionId });
  expect(window.text).toBe('unsent');

  await change(window, [sessionId], { shelf: 'deleted' });
  await until(() => window.sessionId === null);
  attach('in a draft');
  await window.stores.attachments.settled();
  await window.editor.flush();
  expect(stored()).toBe(3);
  await freeSpace(main.parts, later());
  expect(stored()).toBe(2);
  const hasDirectory = (id) => fs.existsSync(main.parts.workspaces.directories.pathOf(id));
  expect([sessionId, fork.id].map(hasDirectory)).toEqual([false, true]);
  expect(main.rows('SELECT DISTINCT sessionId FROM journal')).toEqual([{ sessionId: fork.id }]);

  expect(main.parts.catalog.get(fork.id)).toMatchObject({ parentId: sessionId, parentTitle: null });
  const [{ attachments }] = await bodiesOf(main, fork.id);
  expect(await main.parts.reader.readText(attachments[0].id)).toBe('shared with the fork');
});

test('a launch does not return to a deleted session', async () => {
  const { main, window } = await launch();
  await window.turn('one');
  await window.stores.navigation.restoreTargetWritten();
  window.wire.cut();
  main.parts.catalog.change(window.sessionId, { shelf: 'deleted' });
  expect((await (await main.restart()).window(null)).sessionId).toBeNull();
});

test('a fork holds the transcript up to its message, and its agent is told that much', async () => {
  const { main, window, agent } = await launch();
  await window.turn('one');
  await window.turn('two');
  const parent = window.session;
  const { position } = window.stores.transcript.state.getState().items[1];

  await window.stores.sessions.fork(parent.id, position);
  expect(window.session).toMatchObject({ parentId: parent.id, parentTitle: 'one' });
  expect(await textsOf(main, window.sessionId)).toEqual(['one', 'echo: one']);
  await window.turn('three');
  const { prompt, sessionId } = agent.prompts.at(-1);
  expect(sessionId).not.toBe(agent.prompts[0].sessionId);
  expect(prompt[0].text).toContain('echo: one');
  expect(prompt[0].text).not.toContain('two');
});

test('a project can be removed only once nothing of the user’s is in it', async () => {
  const { main, window, scratch } = await launch();
  const { sessionId } = await importRecords(
    main,
    header({ source: 'project', cwd: scratch.project }),
    message('hi'),
  );
  const { workspaceId } = main.parts.catalog.get(sessionId);
  const remove = (erasesDeleted = true) =>
    window.request('removeProject', { workspaceId, erasesDeleted });
  expect((await remove()).ok).toBe(false);
  await change(window, [sessionId], { shelf: 'deleted' });
  window.type('x');
  await window.editor.flush();
  expect((await remove()).ok).toBe(false);

  window.editor.edit({ text: '', caret: 0 });
  await window.editor.flush();
  expect((await remove(false)).value).toBe(1);
  expect(main.parts.catalog.find(sessionId).shelf).toBe('deleted');
  expect((await remove()).value).toBe(0);
  await until(() => window.editor.stored.workspaceId === 'standalone');
  expect(fs.existsSync(scratch.project)).toBe(true);
});

test('an agent’s own session is listed, brought in once, and continued', async () => {
  const { main, window, agent, scratch } = await launch();
  const own = { sessionId: 'cli-1', cwd: scratch.project, title: 'From the terminal' };
  agent.plan({ continuity: 'load', sessions: [own, { sessionId: 'elsewhere', cwd: '/other' }] });
  const where = {
    workspaceId: window.editor.stored.workspaceId,
    agentId: 'scripted',
  };
  const list = async () => (await window.request('listAgentSessions', where)).value;
  expect(await list()).toEqual([{ id: 'cli-1', title: own.title, updatedAt: null }]);

  const request = { ...where, agentSessionId: 'cli-1', title: own.title };
  const [first, second] = await Promise.all(
    [1, 2].map(() => window.request('bringInAgentSession', request)),
  );
  expect(second.value.id).toBe(first.value.id);
  expect(await list()).toEqual([]);
  expect(scratch.processes()).toEqual([]);

  await window.stores.navigation.open({ sessionId: first.value.id });
  await window.turn('go on');
  expect(agent.prompts).toMatchObject([{ sessionId: 'cli-1', prompt: [{ text: 'go on' }] }]);
  expect(await textsOf(main, first.value.id)).toEqual([
    'replayed question',
    'replayed answer',
    'go on',
    'echo: go on',
  ]);
});

test('locating a project at a folder that is one already joins the two, drafts and all', async () => {
  const { main, window, scratch } = await launch();
  const { sessionId } = await importRecords(main, header({ source: 'project', cwd: '/elsewhere' }));
  const { workspaceId } = main.parts.catalog.get(sessionId);
  const other = await main.window(main.parts.drafts.active({ workspaceId, sessionId: null }).id);
  window.type('here');
  other.type('there');
  await Promise.all([window, other].map(({ editor }) => editor.flush()));

  main.desktop.chooseFolder = async () => scratch.project;
  const { value: joined } = await other.request('locateProject', { workspaceId });
  await other.wire.drained();
  expect(main.parts.workspaces.list().map(({ path }) => path)).toEqual([null, scratch.project]);
  expect(main.parts.catalog.get(sessionId).workspaceId).toBe(joined.id);
  expect(main.parts.drafts.summaries().map(({ preview, role }) => [preview, role])).toEqual([
    ['here', 'active'],
    ['there', 'kept'],
  ]);
  expect(other.text).toBe('there');
});
