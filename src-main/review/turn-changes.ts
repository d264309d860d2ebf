import { Refused } from '#contract/reply';
import type { ReviewedFile, Scope } from '#contract/review';
import { sha256 } from '../base/sha256';
import { doubtsIn, isCounted, type TurnChangeSet } from '../checkpoints/change-sets';
import { isSameVersion, type Checkpoint } from '../checkpoints/checkpoint';
import { idsOf, withCounts, type LineCounts, type VersionPair } from '../checkpoints/version-pairs';
import type { OpenStore } from '../checkpoints/store/open-store';
import { currentVersions } from '../undo/current-versions';
import { isChange, netChanges } from '../undo/net-changes';
import { sessionChanges } from '../undo/session-changes';
import type { ReviewContext, ReviewParts } from './review-context';

type StatedPair = VersionPair & Pick<ReviewedFile, 'state' | 'doubt'>;

/** Caches each folder's last list, so that a refresh skips the line counts if nothing has changed. */
const lastListed = new WeakMap<object, { key: string; files: (StatedPair & LineCounts)[] }>();

/**
 * Lists the changes of one turn, or of all a session's turns. The current file is compared with what it would
 * be without those changes, so that the line numbers match what an editor shows.
 */
export async function turnChanges(
  parts: Omit<ReviewParts, 'hosts'>,
  context: ReviewContext,
  scope: Scope,
): Promise<ReviewedFile[]> {
  const { sessionId, folder } = context;
  const { host, cwd } = folder;
  const storeId = turnIn(parts, context, scope)?.storeId;
  if (!storeId || !sessionId) return [];

  await parts.checkpointer.scanNow(folder);
  return parts.stores.use(storeId, host, async (store) => {
    const { checkpoint: now } = await store.folder(cwd).captureWhatFits();
    // Read the turn again, because it may have been closed or undone during the capture.
    const turn = scope.kind === 'turn' ? turnIn(parts, context, scope) : undefined;
    const files: (StatedPair & LineCounts)[] = turn
      ? await changesOf(store, cwd, now, turn)
      : await sessionChanges(parts, store, { sessionId, cwd, now });
    return files.map(({ path, oldPath, before, after, added, removed, state, doubt }) => {
      return { path, oldPath, storeId, before, after, added, removed, state, doubt };
    });
  });
}

/** Returns the turn that the scope names, or else the latest turn that has changes. */
export function turnIn(
  { changeSets }: Pick<ReviewParts, 'changeSets'>,
  { sessionId }: ReviewContext,
  scope: Scope,
): TurnChangeSet | undefined {
  if (!sessionId) return undefined;
  if (scope.kind !== 'turn' || !scope.turnId) return changeSets.turnsWithChanges(sessionId, 1)[0];
  const turn = changeSets.findTurn({ sessionId, id: scope.turnId });
  if (turn) return turn;
  throw new Refused('not_found', 'That turn’s checkpoints are gone, so it cannot be shown.');
}

async function changesOf(
  store: OpenStore,
  cwd: string,
  now: Checkpoint,
  { entries }: TurnChangeSet,
): Promise<(StatedPair & LineCounts)[]> {
  const { objects } = store;
  const own = entries.filter(isCounted);
  const current = await currentVersions(objects, cwd, now, own);
  const key = sha256(JSON.stringify([own, own.map(({ path }) => current.get(path))]));
  const last = lastListed.get(store.folder(cwd));
  if (last?.key === key) return last.files;

  const standing = own.filter(({ isUndone }) => !isUndone);
  const pairs = new Map<string, StatedPair>();
  for (const { path, from, to } of own.filter(({ isUndone }) => isUndone)) {
    const { before } = pairs.get(path) ?? { before: from };
    pairs.set(path, { path, before, after: to, state: 'undone' });
  }
  const inPresent = await netChanges(objects, current, standing);
  for (const change of inPresent) pairs.set(change.path, change);

  // If later edits replaced some of the turn's lines, show the file as the turn left it.
  const buried = new Set(inPresent.flatMap(({ path, isWhole }) => (isWhole ? [] : path)));
  const final = new Map(
    entries.flatMap(({ path, from, isUndone }) => (isUndone ? [] : [[path, from]])),
  );
  for (const change of await netChanges(
    objects,
    final,
    standing.filter(({ path }) => buried.has(path)),
  )) {
    const isPresent = isSameVersion(change.after, current.get(change.path) ?? null);
    pairs.set(change.path, isPresent ? change : { ...change, state: 'superseded' });
  }

  const doubts = doubtsIn(standing);
  const changes = [...pairs.values()].map((pair) => ({ ...pair, doubt: doubts.get(pair.path) }));
  const files = await withCounts(objects, changes.filter(isChange));
  lastListed.set(store.folder(cwd), { key, files });
  store.pinned.set(cwd, () => ({ trees: [], contents: files.flatMap(idsOf) }));
  return files;
}
