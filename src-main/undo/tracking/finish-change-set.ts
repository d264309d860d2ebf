// Completes a turn's change set: turns the attributed changes into stored entries, and adds the transcript's
// card.
import { randomUUID } from 'node:crypto';
import type { NamedFile } from '#contract/changes';
import type { Capture } from '../../checkpoints/capture/capturer';
import { isCounted, type ChangeEntry, type TurnChangeSet } from '../../checkpoints/change-sets';
import type { Checkpoint } from '../../checkpoints/checkpoint';
import { differenceOf, hasLostUnstored, uncoveredBetween } from '../../checkpoints/difference';
import { withCounts, type LineCounts, type VersionPair } from '../../checkpoints/version-pairs';
import type { ObjectStore } from '../../checkpoints/store/object-store';
import type { OpenStore } from '../../checkpoints/store/open-store';
import type { HostFolder } from '../../hosts/host';
import type { Journal } from '../../transcript/journal';
import { changesKey, messageKey } from '../../transcript/projection';
import { isChange, netChanges } from '../net-changes';
import { doubts } from './attribution';
import { commandOf } from './call-log';
import { cardOf } from './change-cards';
import { changesFrom, stepsFrom, type AttributedChange } from './change-set-entries';
import { othersIn, takenBack } from './others-changes';
import { withGitState } from './repository-changes';
import type { TrackingParts } from './tracking-parts';

const mayBeMoved = 'May be the only copy of something that checkpoints leave out, moved here';

export interface Findings {
  readonly opening: Checkpoint;
  readonly closing: Capture;
  readonly steps: readonly AttributedChange[];
  /** The commands that the turn ran. */
  readonly commands: readonly string[];
  /** Whether the turn may have written files that checkpoints leave out. */
  readonly mayHaveWritten: boolean;
  readonly unstoredEdits?: readonly NamedFile[];
  /** What the user wrote between the agent's last turn and this one. */
  readonly userEdits?: readonly VersionPair[];
  /** The turn ran a worktree's set-up command, and no other turn used the folder meanwhile. */
  readonly isSetUp?: boolean;
}

/**
 * Rebuilds the findings of a turn that was interrupted, or whose closing checkpoint failed. Changes that its
 * scans saved keep their attribution, and every later change is uncertain.
 */
export async function recoverFindings(
  journal: Journal,
  store: OpenStore,
  { cwd, signal }: HostFolder,
  turn: TurnChangeSet,
): Promise<Findings> {
  const closing = await store.folder(cwd).captureWhatFits(signal);
  const [opening, last] = [await store.load(turn.opening), await store.load(turn.last)];
  const { files, folders } = await differenceOf(store.objects, last, closing.checkpoint);
  const later = [...files, ...stepsFrom({ entries: [], folders })];
  const steps = [...stepsFrom(turn), ...later.map((step) => ({ ...step, doubt: doubts.cutOff }))];
  return { opening, closing, steps, commands: commandsOf(journal, turn), mayHaveWritten: true };
}

function commandsOf(journal: Journal, { sessionId, id }: TurnChangeSet): string[] {
  const first = journal.item(sessionId, messageKey(id));
  const items = first ? journal.newestFirst(sessionId, first.position) : [];
  return [...items].flatMap(({ turnId, body }) =>
    turnId === id && (body.type === 'tool' || body.type === 'shell') ? commandOf(body) : [],
  );
}

export async function closeTurn(
  parts: TrackingParts,
  store: OpenStore,
  folder: HostFolder,
  turn: TurnChangeSet,
  findings: Findings,
): Promise<void> {
  const { database, changeSets, journal } = parts;
  const { objects } = store;
  const { opening, closing, userEdits } = findings;
  const { checkpoint } = closing;

  const snapshots =
    findings.steps.length + findings.commands.length > 0
      ? await store.folder(folder.cwd).snapshots(closing, folder.signal)
      : [];
  const { steps, repositories } = await withGitState(
    folder,
    findings,
    turn.progress ?? [],
    snapshots,
  );
  const found = changesFrom(hasLostUnstored(opening, checkpoint) ? doubtingNewFiles(steps) : steps);
  const own = await listed(objects, found.entries, isCounted);
  const others = await listed(objects, found.entries, (entry) => !isCounted(entry));
  const changes = {
    entries: withRenames(found.entries, own),
    folders: found.folders,
    repositories,
    takenBack:
      userEdits && (await takenBack(objects, [...userEdits, ...othersIn(found.entries)], own)),
  };
  const uncovered = findings.mayHaveWritten ? uncoveredIn(findings, found.entries) : [];
  const last = await store.save(checkpoint);

  database.transaction('written', () => {
    changeSets.save({ ...turn, ...changes, last, progress: null });
    if (findings.isSetUp) noteSetUp(parts, turn, findings);
    const card = cardOf(changes, { own, others, uncovered });
    const hasNews =
      own.length + others.length > 0 ||
      card.operation ||
      (uncovered.length > 0 && !findings.isSetUp);
    if (!hasNews && !journal.item(turn.sessionId, changesKey(turn.id))) return;
    journal.append(turn.sessionId, turn.id, [{ type: 'changes', ...card }]);
  });
}

/** Returns the net effect of the wanted entries on the files as the turn left them, with line counts. */
async function listed(
  objects: ObjectStore,
  entries: readonly ChangeEntry[],
  isWanted: (entry: ChangeEntry) => boolean,
): Promise<(VersionPair & LineCounts)[]> {
  const final = new Map(entries.map(({ path, from }) => [path, from]));
  const changes = await netChanges(objects, final, entries.filter(isWanted));
  return withCounts(objects, changes.filter(isChange));
}

/** Marks new files as uncertain. After `mv .git kept`, undoing them would delete the only copy. */
function doubtingNewFiles(steps: readonly AttributedChange[]): AttributedChange[] {
  const stored = new Set(steps.flatMap(({ before }) => before?.id ?? []));
  return steps.map((step) => {
    const { before, after, folder, isOthers, isNamedByEdit } = step;
    const isNew = folder ? folder.isMade : !before && !stored.has(after?.id ?? '');
    return isNew && !isOthers && !isNamedByEdit ? { ...step, doubt: mayBeMoved } : step;
  });
}

/** Links the halves of each rename. A deletion has no timestamp, so it gets the new file's attribution. */
function withRenames(
  entries: readonly ChangeEntry[],
  files: readonly (VersionPair & LineCounts)[],
): ChangeEntry[] {
  const oldPaths = new Map(
    files.flatMap(({ path, oldPath }) => (oldPath ? [[path, oldPath]] : [])),
  );
  const marked = entries.map((entry) =>
    isCounted(entry) && !entry.to ? { ...entry, renamedFrom: oldPaths.get(entry.path) } : entry,
  );
  const creations = new Map(marked.map((entry) => [entry.renamedFrom, entry]));
  return marked.map((entry) => {
    const creation = isCounted(entry) && !entry.from && creations.get(entry.path);
    return creation ? { ...entry, doubt: creation.doubt } : entry;
  });
}

/** Lists the files that the turn changed, or may have changed, and that have no stored earlier version. */
function uncoveredIn(
  { opening, closing, unstoredEdits = [] }: Findings,
  entries: readonly ChangeEntry[],
): NamedFile[] {
  const stored = new Set(entries.flatMap(({ path, isUncaptured }) => (isUncaptured ? path : [])));
  const all = [...unstoredEdits, ...uncoveredBetween(opening, closing.checkpoint)];
  return [...new Map(all.map((file) => [file.path, file])).values()].filter(
    ({ path }) => !stored.has(path),
  );
}

/**
 * Records what a worktree's set-up command did. The ignored files that it created can be recreated, so
 * removal may delete them. Files that it changed before the first message are not the session's work, so
 * Apply skips them.
 */
function noteSetUp(
  { worktrees, changeSets }: TrackingParts,
  { sessionId, storeId }: TurnChangeSet,
  { opening, closing, steps }: Findings,
): void {
  const { id: worktreeId, setUp } = worktrees.needed(sessionId);
  const { start, disposable } = worktrees.kept(worktreeId);
  const before = new Map(opening.leftOut);
  const madeAt = closing.startedAt + closing.clock.aheadMs + closing.clock.errorMs;
  const made = closing.checkpoint.leftOut
    .filter(([path, { reason }]) => reason === 'ignored' && !before.has(path))
    .map(([path, leftOut]) => [path, { ...leftOut, madeAt }] as const);
  worktrees.keep(worktreeId, { disposable: [...new Map([...disposable, ...made])] });
  if (setUp === 'over' || start?.storeId !== storeId) return;

  const own = steps.filter(({ folder, isOthers }) => !folder && !isOthers);
  const carried = own.map(({ path, before: from, after: to }) => ({ path, from, to }));
  const key = { sessionId, id: randomUUID(), kind: 'set-up', storeId, worktreeId } as const;
  changeSets.save({ ...key, entries: [], folders: [], carried });
}
