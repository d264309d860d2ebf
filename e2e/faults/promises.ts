import { spawn } from 'node:child_process';
import { expect, vi } from 'vitest';
import { isOpen } from '#contract/transcript';
import { markerVariable } from '../../src-main/hosts/host';
import { freeSpace } from '../../src-main/housekeeping/free-space';
import { Main, until } from '../../testing/in-process';
import { breachesOfOnce, type Delivery } from '../support/once';
import { isAlive } from '../../testing/scratch';
import { watchDeliveries, wordsIn } from './recording';

/** All that a user could find: the listed sessions with their messages, and the drafts. */
export function contentsOf({ parts }: Main) {
  const { workspaces, catalog, journal, operations, drafts } = parts;
  const sessions = workspaces
    .list()
    .flatMap(({ id }) => ['active', 'archived'].map((shelf) => ({ workspaceId: id, shelf })))
    .flatMap((list) => catalog.page(list).sessions)
    .map((session) => ({
      ...session,
      items: [...journal.newestFirst(session.id, 0)].reverse(),
      operations: operations.unsettled(session.id),
    }));
  return { sessions, drafts: drafts.summaries().map(({ id }) => drafts.get(id)) };
}

type Contents = ReturnType<typeof contentsOf>;

export const acknowledged = (cut, request: string) =>
  cut.seen('acknowledged').filter(({ name }) => name === request);

const rewoundIn = (main: Main) =>
  main.rows(`SELECT key, body ->> 'type' AS type, body ->> 'text' AS text FROM transcript
    WHERE rewoundBy IS NOT NULL`);

/** Launches on what a cut left. `whole` is what the run that was not cut ended with. */
export async function checkPromises(scratch, cut, whole: Contents, checkFiles) {
  // The recorded run's processes are gone, so one with each one's marker stands in for it.
  const leftovers = [...new Set(cut.seen('spawned'))].map((marker) => {
    const env = { ...scratch.environment, [markerVariable]: marker };
    return spawn('sleep', ['600'], { env, detached: true, stdio: 'ignore' }).pid;
  });
  // A process's environment cannot be read until it has finished starting its program.
  await until(() => leftovers.every((pid) => scratch.processes().includes(pid)));
  const main = new Main(scratch);
  const delivered = cut.seen('delivered');
  watchDeliveries(main, (delivery) => delivered.push(delivery));
  try {
    await main.parts.ledger.clean(main.parts.hosts.local);
    expect(leftovers.filter(isAlive), 'Stopped: no process is left').toEqual([]);
    const contents = contentsOf(main);
    await checkBack(main, cut, contents, whole);
    expect(delivered, 'Back: nothing reruns').toEqual(cut.seen('delivered'));
    await checkKept(main, cut, contents);
    await checkFiles?.(main, cut);
    await checkOnce(main, contentsOf(main), delivered);
    expect(main.logged).toEqual([]);
  } finally {
    await main.close();
  }
}

async function checkBack(main: Main, cut, { sessions }: Contents, whole: Contents) {
  expect(main.rows('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  expect(main.rows('PRAGMA foreign_key_check')).toEqual([]);
  const window = await main.window(null);
  const lastView = acknowledged(cut, 'setRestoreTarget').at(-1).payload.draftId;
  const nextView = cut.seen('asked').findLast(({ name }) => name === 'setRestoreTarget');
  expect([lastView, nextView.payload.draftId], 'Back: the view').toContain(window.editor.id);

  for (const { id, status, turnId, items, operations, parentId } of sessions) {
    expect(turnId, 'Back: no turn runs').toBeNull();
    expect(['idle', 'stopped', 'interrupted', 'failed']).toContain(status);
    for (const { phase } of operations) expect(['held', 'failed', 'unknown']).toContain(phase);
    expect(items.filter(({ body }) => 'status' in body && isOpen(body.status))).toEqual([]);

    const wasAssembled = parentId || items[0]?.turnId === id;
    const { items: all } = whole.sessions.find((session) => session.id === id);
    if (wasAssembled) expect(items, 'Back: a copy is whole or absent').toEqual(all);
  }

  const folded = new Set(rewoundIn(main).map(({ key }) => key));
  for (const { type, session, sessionId, items } of cut.seen('shown')) {
    if (type === 'session') expect(sessions.map(({ id }) => id)).toContain(session.id);
    const found = type === 'transcript' && sessions.find(({ id }) => id === sessionId);
    const sequences = new Map(found ? found.items.map((item) => [item.key, item.sequence]) : []);
    const lost = found ? items.filter((item) => !(sequences.get(item.key) >= item.sequence)) : [];
    expect(
      lost.filter(({ key }) => !folded.has(key)),
      'Back: output that was shown',
    ).toEqual([]);
  }

  // A later cut has recorded the chat's directory, which could not be put back with its inode.
  vi.spyOn(main.parts.workspaces.directories, 'sweep').mockResolvedValue();
  await freeSpace(main.parts, Date.now() + 1);
  expect(main.rows('SELECT id FROM sessions'), 'Back: no debris').toHaveLength(sessions.length);
}

async function checkKept(main: Main, cut, { sessions, drafts }: Contents) {
  const messages = [
    ...drafts.map(({ content }) => content),
    ...sessions.flatMap(({ operations }) => operations.map(({ message }) => message)),
    ...sessions.flatMap(({ items }) => items.map(({ body }) => body)).filter(isUsers),
  ];
  const words = messages.flatMap(({ text }) => wordsIn(text));
  const placed = messages.flatMap(({ attachments }) => attachments.map(({ id }) => id));
  const mayBeDiscarded = cut.seen('asked').some(({ name }) => name === 'discardDraft');

  for (const { content } of acknowledged(cut, 'saveDraft').map(({ payload }) => payload)) {
    if (mayBeDiscarded && content.text === 'UNWANTED') continue;
    expect(words, 'Kept: text').toEqual(expect.arrayContaining(wordsIn(content.text)));
    for (const { id } of content.attachments) expect(placed, 'Kept: attachments').toContain(id);
  }
  if (acknowledged(cut, 'discardDraft').length > 0) expect(words).not.toContain('UNWANTED');

  const pastes = [...acknowledged(cut, 'attachText'), ...acknowledged(cut, 'attachFile')];
  for (const { attachmentId, text, source } of pastes.map(({ payload }) => payload)) {
    const pasted = text ?? Buffer.from(source.bytes).toString();
    expect(await main.parts.reader.readText(attachmentId), 'Kept: pastes').toBe(pasted);
  }
  for (const id of placed) expect(main.parts.attachments.get(id).content.kind).not.toBe('reading');
}

const isUsers = ({ type }) => type === 'user';

/** Takes up everything that is offered as not yet sent. Each must then have arrived exactly once. */
async function checkOnce(main: Main, { sessions, drafts }: Contents, delivered: Delivery[]) {
  // An agent that has lost its session is told the most.
  main.agent.plan({ scripts: {}, forgetful: true });
  const offered = [];
  const profile = { ...main.parts.agents.defaults(), agent: 'scripted' };
  const canBeSent = ({ attachments }) =>
    attachments.every(({ id }) => main.parts.attachments.get(id).content.kind !== 'failed');
  const isQuiet = () =>
    main.parts.operations.inPhases(['queued', 'starting', 'dispatching']).length === 0;

  const window = await main.window(null);
  for (let operation of sessions.flatMap(({ operations }) => operations)) {
    if (operation.phase === 'unknown') await window.act(operation, 'dismiss');
    if (operation.phase === 'unknown' || !canBeSent(operation.message)) continue;
    offered.push(...wordsIn(operation.message.text));
    // It may be held with a profile that fails, and then it takes a Retry as well.
    for (const kind of ['continue', 'retry']) {
      await window.act(operation, kind, { profile });
      await until(isQuiet);
      operation = main.parts.operations.get(operation.id);
    }
  }
  for (const { id, content } of drafts.filter((draft) => canBeSent(draft.content))) {
    offered.push(...wordsIn(content.text));
    const other = await main.window(id);
    other.choose(profile);
    await other.send();
  }
  for (const { id, workspaceId } of sessions) {
    const other = await main.window(main.parts.drafts.active({ workspaceId, sessionId: id }).id);
    other.choose(profile);
    await other.send('and now?');
  }
  await until(isQuiet);

  const accepted = main.rows(
    "SELECT snapshot ->> 'text' AS text FROM operations WHERE phase = 'accepted'",
  );
  const marks = new Set(accepted.flatMap(({ text }) => wordsIn(text)));
  const returned = rewoundIn(main).flatMap(({ type, text }) =>
    type === 'user' ? wordsIn(text) : [],
  );
  expect(breachesOfOnce(delivered, marks, returned), 'Once: nothing arrives twice').toEqual([]);
  const sent = delivered.flatMap(({ typed }) => typed);
  expect(sent, 'Once: the rest can be sent').toEqual(expect.arrayContaining(offered));
}
