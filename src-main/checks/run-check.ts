// Runs a folder's check, and stores its result.
import { randomUUID } from 'node:crypto';
import type { CheckResult } from '#contract/checks';
import type { SavedCheckpoint } from '../checkpoints/checkpoint';
import { describeError } from '../database/storage-failure';
import type { CheckParts, CheckTarget } from './check-parts';
import type { CheckRun } from './check-runs';
import { showStatus } from './check-status';
import { judge, type Verdict } from './execute';
import { fingerprintAt } from './fingerprint';
import { noteOnFailure, noteOnPass } from './notes';

const turnsForNotes = 50;

/** Returns null if the run gave no result. Never rejects. */
export async function check(
  parts: CheckParts,
  target: CheckTarget,
  stop = new AbortController(),
): Promise<CheckResult | null> {
  const { checkRuns, folderLocks } = parts;
  const { folderId, sessionId, folder } = target;
  const run: CheckRun = { folderId, sessionId, stop, startedAt: null, output: '' };
  checkRuns.lastRuns.delete(folderId);
  const running = checkRuns.run(run, async () => {
    showStatus(parts, target, 'checking');
    await folderLocks.settled(folder);
    return store(parts, target, await judge(parts, target, run), run.output);
  });
  if (!run.startedAt) showStatus(parts, target, 'waiting');
  try {
    const result = await running;
    checkRuns.lastRuns.set(folderId, { output: run.output, problem: null });
    return result;
  } catch (error) {
    checkRuns.lastRuns.set(folderId, { output: run.output, problem: describeError(error) });
    return null;
  }
}

/** The stored result for the files of a checkpoint, if there is one. */
export async function resultAt(
  parts: CheckParts,
  target: CheckTarget,
  checkpoint: SavedCheckpoint,
): Promise<CheckResult | undefined> {
  return parts.checkRecords.find(target, await fingerprintAt(parts, target, checkpoint));
}

async function store(
  parts: CheckParts,
  target: CheckTarget,
  { hasPassed, files, tookMs }: Verdict,
  output: string,
): Promise<CheckResult> {
  const { workspaceId, sessionId, folderId, command, storeId } = target;
  const { fingerprint } = files;
  const turns = parts.changeSets
    .turnsWithChanges(sessionId ?? '', turnsForNotes)
    .filter((turn) => turn.storeId === storeId && !turn.progress);
  const [last] = turns;
  const turn =
    last && (await fingerprintAt(parts, target, last.last).catch(() => null)) === fingerprint
      ? last
      : null;
  const note = hasPassed
    ? await noteOnPass(target, turns)
    : turn && noteOnFailure(await resultAt(parts, target, turn.opening).catch(() => undefined));
  const result = {
    id: randomUUID(),
    hasPassed,
    fingerprint,
    endedAt: Date.now(),
    tookMs,
    note,
    turnId: turn?.id ?? null,
  };
  parts.checkRecords.add({
    ...result,
    workspaceId,
    sessionId,
    folderId,
    command,
    output: output.toWellFormed(),
  });
  return result;
}
