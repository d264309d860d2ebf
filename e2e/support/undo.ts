// Undo and rewind through a window's stores, in Vitest.
import fs from 'node:fs';
import { expect } from 'vitest';
import { sh } from './folders';
import { Main, scratchForTest } from './in-process';
import { launchRemote } from './remote';

/** A window on a project that a script has set up, here or over SSH. */
export async function launchIn(script: string, { where = 'local', ...options } = {}) {
  const scratch = scratchForTest();
  sh(scratch, script);
  const main = new Main(scratch, options);
  const window = where === 'local' ? await main.window() : (await launchRemote(main)).window;
  const read = (name) => fs.readFileSync(`${scratch.project}/${name}`, 'utf8');
  return { scratch, main, window, read, agent: scratch.agent };
}

const itemsOf = (window, type) =>
  window.stores.transcript.state.getState().items.filter(({ body }) => body.type === type);

export const cardsIn = (window) =>
  itemsOf(window, 'changes').map(({ body, turnId }) => ({ ...body, turnId }));

/** The target for the turn whose card has this index. */
export const turnAt = (window, kind, index = -1) => ({
  kind,
  turnId: cardsIn(window).at(index).turnId,
});

export function messageAt(window, text) {
  const { position } = itemsOf(window, 'user').find(({ body }) => body.text === text);
  return { kind: 'rewind', position };
}

export async function preview(window, target) {
  const reply = await window.stores.undoing.preview(window.sessionId, target);
  expect(reply).toMatchObject({ ok: true });
  return reply.value;
}

export async function cautions(window, target) {
  const { files } = await preview(window, target);
  return Object.fromEntries(files.map(({ path, caution }) => [path, caution]));
}

/** As the dialog does. `tick` names files to tick in spite of their caution, or is 'all'. */
export async function tryApply(window, target, { tick = [], skipped = [] } = {}) {
  const { files } = await preview(window, target);
  const forced = files
    .filter(({ path }) => tick === 'all' || tick.includes(path))
    .map(({ token }) => token);
  const reply = await window.stores.undoing.apply({
    sessionId: window.sessionId,
    target,
    shown: files.map(({ path }) => path),
    skipped,
    forced,
  });
  await caughtUp(window);
  return reply;
}

export async function apply(window, target, ticks = {}) {
  expect(await tryApply(window, target, ticks)).toEqual({ ok: true, value: null });
}

export async function undoRewind(window) {
  await window.stores.undoing.undoRewind(
    window.sessionId,
    itemsOf(window, 'rewind').at(-1).position,
  );
  await caughtUp(window);
}

/** A rewind makes the page read its transcript again, which takes a second round. */
async function caughtUp(window) {
  await window.wire.drained();
  await window.quiet();
}

export function storeOf(main) {
  const [{ id }] = main.rows('SELECT id FROM checkpoint_stores WHERE isSetAside = 0');
  return `${main.scratch.data}/checkpoints/${id}`;
}
