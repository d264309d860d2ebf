// Undo and rewind through a window's stores, in Vitest.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { expect } from 'vitest';
import { checkpointLimits } from '../src-main/checkpoints/limits';
import { edgeMs } from '../src-main/undo/tracking/call-log';
import { describeConflicts } from '../src-preload/contract/conflicts';
import { groupOf, Ticks } from '../src-renderer/undo/ticks';
import { sh } from './folders';
import { Main, scratchForTest, until } from './in-process';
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

/** What the dialog warns of, for each file. */
export async function cautions(window, target) {
  const { files } = await preview(window, target);
  return Object.fromEntries(
    files.map(({ path, caution, conflicts }) => [
      path,
      caution ?? (conflicts ? describeConflicts(conflicts) : null),
    ]),
  );
}

/**
 * As the dialog does. `tick` names files to tick in spite of their caution, or is 'all' for All files.
 * A conflict in such a file is resolved with theirs, and any other with mine, unless `resolve` is given.
 * `group` is the heading of a group to tick. `skipped` names files to untick, or is 'all' for a rewind without its files.
 */
export async function tryApply(window, target, choices = {}) {
  const { tick = [], skipped = [], group, keepsOperation = false, resolve } = choices;
  const { files } = await preview(window, target);
  const named = (paths) => files.filter(({ path }) => paths.includes(path));
  const ticks = new Ticks()
    .keepingOperation(keepsOperation)
    .withWholeFiles(tick === 'all' ? files : [], true)
    .withFiles(tick === 'all' ? [] : named(tick), true)
    .withUncertain(group ? files.filter((file) => groupOf(file) === group) : [], true)
    .withFiles(skipped === 'all' ? [] : named(skipped), false);
  const byDefault = ({ path }) => (tick === 'all' || tick.includes(path) ? 'theirs' : 'mine');
  const resolutions = Object.fromEntries(
    ticks.conflictsIn(files).map((conflict) => [conflict.key, (resolve ?? byDefault)(conflict)]),
  );
  const request = { sessionId: window.sessionId, target, resolutions, ...ticks.asRequest(files) };
  const reply = await window.stores.undoing.apply(
    skipped === 'all' ? { ...request, skipped } : request,
  );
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
  const [{ id }] = main.rows('SELECT id FROM checkpoint_stores');
  return `${main.scratch.data}/checkpoints/${id}`;
}

/** Options for `launchIn` that replace some of the checkpoints' limits. */
export const limited = (limits) => ({ checkpointLimits: { ...checkpointLimits, ...limits } });

/** Puts a git on the PATH that runs this shell code first. Pass the result to `Main` as its options. */
export function withWrappedGit(scratch, code: string) {
  fs.chmodSync(scratch.write('bin/git', `#!/bin/sh\n${code}\nexec /usr/bin/git "$@"`), 0o755);
  return { environment: { PATH: `${scratch.root}/bin:/usr/bin:/bin` } };
}

/**
 * Runs the turn “go”, in which the agent takes some steps, thinks while `meanwhile` runs, and takes
 * more. A write at the very edge of a call is uncertain, so the agent pauses on both sides.
 */
export async function turnWithPause({ window, agent }, before, meanwhile, after = []) {
  const gate = randomUUID();
  const pause = { pause: 2 * edgeMs };
  const thinking = [pause, { say: gate }, { gate }, pause];
  agent.on('go', ...before, ...thinking, ...after);
  await window.send('go');
  await until(() => window.texts('assistant').some((text) => text.includes(gate)));
  await meanwhile();
  agent.open(gate);
  await window.quiet();
}
