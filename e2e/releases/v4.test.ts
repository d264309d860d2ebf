import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { parseSettings } from '../../src-main/settings/parse-settings';
import { Main, scratchForTest } from '../../testing/in-process';
import { ModelServer } from '../../testing/model-server';
import { answersFor, pinned, placeRelease } from './place-release';

/** Today's main process on the released data folder. */
async function upgraded() {
  const server = await ModelServer.start();
  onTestFinished(() => server.stop());
  const scratch = scratchForTest();
  scratch.settings({ providers: server.settings().providers });
  placeRelease(scratch);

  // The install command of an agent must reach no registry.
  fs.chmodSync(scratch.write('bin/npm', '#!/bin/sh\n'), 0o700);
  const main = new Main(scratch, { environment: { PATH: `${scratch.root}/bin:/usr/bin:/bin` } });
  const window = await main.window(null);
  const answers = answersFor(scratch);
  const call = async (name, payload) => {
    const reply = await window.request(name, payload);
    expect(reply, name).toMatchObject({ ok: true });
    return reply.value;
  };
  const open = async (title) => {
    await window.stores.navigation.open({ sessionId: answers.sessions[title].session.id });
    await window.quiet();
  };
  return { main, window, scratch, server, answers, call, open, agent: scratch.agent };
}

test('everything that the release stored reads as it did there', async () => {
  const { main, window, answers, call } = await upgraded();
  expect(window.editor.id).toBe(answers.lastDraftId);
  expect((await call('start', {})).workspaces).toMatchObject(answers.workspaces);

  const { id, workspaceId } = answers.sessions.Deleted.session;
  const deleted = await call('listSessions', { workspaceId, shelf: 'deleted' });
  expect(deleted.sessions).toMatchObject([answers.sessions.Deleted.session]);
  await call('changeSessions', { sessionIds: [id], change: { shelf: 'active' } });
  answers.sessions.Deleted.session.shelf = 'active';

  for (const { session, ...detail } of Object.values(answers.sessions)) {
    const sessionId = session.id;
    expect(await call('openDraft', { target: { sessionId } })).toMatchObject({ session });
    expect(await call('readSession', { sessionId }), session.title).toMatchObject(detail);
  }
  for (const draft of answers.drafts) {
    expect(await call('openDraft', { target: { draftId: draft.id } })).toMatchObject({ draft });
  }
  const attachmentIds = answers.attachments.map((attachment) => attachment.id);
  expect(await call('readAttachments', { attachmentIds })).toMatchObject(answers.attachments);
  for (const { content } of answers.attachments) {
    expect(await main.parts.blobs.read(content.sha256)).toHaveLength(content.size);
  }
  expect(await call('searchSessions', { query: 'frost' })).toMatchObject([
    { session: { title: 'Built-in' } },
  ]);
  expect(main.rows('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  expect(main.rows('PRAGMA foreign_key_check')).toEqual([]);
  expect(main.logged).toEqual([]);
});

test.each([
  ['Agent and shell', 'held', 'continue', 'Then water them'],
  ['Crashed', 'held', 'continue', 'Queued at the crash'],
  ['Failed', 'failed', 'retry', 'Refuse this'],
  ['Unknown', 'unknown', 'send-again', 'Die on this'],
])('in “%s”, a message that is %s still runs', async (title, phase, action, text) => {
  const { window, agent, open } = await upgraded();
  await open(title);
  expect(agent.texts).toEqual([]);
  await window.act(window.operations(phase)[0], action, { profile: window.editor.content.profile });
  await window.quiet();
  expect(agent.texts).toEqual([text]);
  expect(window.texts('assistant').at(-1)).toBe(`echo: ${text}`);
});

test('an agent resumes its own session, and is told only of the command that it missed', async () => {
  const { window, agent, open } = await upgraded();
  await open('Agent and shell');
  await window.turn();
  expect([agent.seen('session/resume').length, agent.seen('session/new').length]).toEqual([1, 0]);
  const [briefing, ...message] = agent.prompts[0].prompt.map(({ text }) => text);
  expect(briefing).toMatch(
    /^<context>\n.*\n\n\$ cat trees.txt\nquince\nmedlar\n\[exit code 0\]\n</,
  );
  expect(message).toEqual(['Half a thought', expect.stringContaining('Prune in winter.')]);
});

test('the agent of a fork is given the transcript', async () => {
  const { window, agent, open } = await upgraded();
  await open('Fork');
  await window.turn('Go on');
  expect(agent.prompts[0].prompt[0].text).toMatch(/User: Describe the orchard.*There are two\./s);
});

test('the built-in agent goes on from its compacted context', async () => {
  const { window, server, open } = await upgraded();
  await open('Built-in');
  await window.turn('And the quince?');
  expect(server.said('user').filter((text) => !text.startsWith('<system-update>'))).toEqual([
    expect.stringContaining('The orchard has a quince and a medlar.'),
    'When do they ripen?',
    'When is the medlar soft?',
    'And the quince?',
  ]);
  expect(server.said('assistant')).toEqual(['In October.', 'After a frost.']);
});

test('a chat still works in its own directory', async () => {
  const { window, open } = await upgraded();
  await open('Chat');
  await window.turn('!cat note.txt');
  expect(window.items.at(-1)).toMatchObject({ output: 'kept\n', exitCode: 0 });
});

test('every settings key of the release keeps its value', () => {
  const text = pinned('settings.json');
  expect(parseSettings(text)).toMatchObject({ settings: JSON.parse(text), problems: [] });
});
