// Resumes a turn that was cut short, at once or after a usage limit resets.
//
// A resume is an operation with a blank message, which `Admission` turns into a request to go on. The
// turn's original message is never sent again. Each turn is resumed at most once.
import { emptyMessage, isBlank, isShellCommand } from '#contract/draft';
import { isLimitResume, resumeTimeOf, type Operation, type UsageLimit } from '#contract/operation';
import type { ResolvedProfile } from '#contract/profile';
import type { TurnKey } from '../sessions/turns';
import type { SettingsFile } from '../settings/settings-file';
import type { Journal } from '../transcript/journal';
import { viewOf, type OperationRecord, type OperationStore } from './operation-store';

/** After this many automatic resumes in a row have been refused, the user has to decide. */
const maxRefusals = 2;

interface ResumeRequest extends TurnKey {
  readonly profile: ResolvedProfile;
  readonly notBefore: number | null;
  readonly refusals?: number;
}

/** Queues the resume ahead of all other messages, and releases those that a usage limit held. */
export function queueResume(operations: OperationStore, request: ResumeRequest): Operation {
  const { sessionId, id: turnId, profile, notBefore, refusals } = request;
  const requestId = `resume ${sessionId} ${turnId}`;
  const snapshot = { ...emptyMessage, profile, refusals };
  let resume =
    operations.byRequest(requestId) ?? operations.enqueue(requestId, sessionId, snapshot, null);

  // An earlier attempt that certainly did not run does not count as the one resume.
  if (resume.phase === 'cancelled') resume = operations.update(resume, { phase: 'held' });
  if (!['queued', 'held', 'failed'].includes(resume.phase)) return viewOf(resume);
  // A later turn can reach the same limit. Its resume replaces the earlier resume, so that the
  // agent is asked only once.
  const earlier = limitResumeOf(operations, sessionId);
  if (earlier && earlier.id !== resume.id) operations.update(earlier, { phase: 'cancelled' });
  operations.putFirst([resume]);
  resume = operations.update(operations.get(resume.id), { snapshot, notBefore });

  for (const held of operations.inPhases(['held'], sessionId)) {
    if (held.failure?.limit) operations.update(held, { phase: 'queued' });
  }
  return viewOf(resume);
}

/** After "Continue with…", the messages that were waiting for the old agent go to the new one. */
export function readdressQueue(
  operations: OperationStore,
  sessionId: string,
  oldAgent: string,
  profile: ResolvedProfile,
): void {
  for (const record of operations.inPhases(['queued', 'held'], sessionId)) {
    const { snapshot } = record;
    if (snapshot?.profile.agent === oldAgent) {
      operations.update(record, { snapshot: { ...snapshot, profile } });
    }
  }
}

/** A new message does not wait for a usage limit. A command goes ahead of the resume, and a prompt replaces it. */
export function passLimitResume(operations: OperationStore, message: OperationRecord): void {
  const { sessionId, snapshot } = message;
  const resume = limitResumeOf(operations, sessionId);
  if (!resume) return;
  const commands = operations
    .queueOf(sessionId)
    .filter(({ position }) => position < resume.position);
  if (!isShellCommand(snapshot?.text ?? '')) removeResume(operations, resume);
  operations.putFirst([...commands, message].map(({ id }) => operations.get(id)));
}

/** The messages behind a resume were meant to follow the resumed turn, so without it they are held. */
export function removeResume(operations: OperationStore, resume: OperationRecord): void {
  operations.update(resume, { phase: 'cancelled' });
  const limitFailure = { message: 'A usage limit was reached.', limit: { resetsAt: null } };
  operations.holdQueue(resume.sessionId, resume.notBefore ? limitFailure : null);
}

function limitResumeOf(operations: OperationStore, sessionId: string): OperationRecord | undefined {
  return operations
    .inPhases(['queued', 'held'], sessionId)
    .find((one) => isLimitResume(viewOf(one)));
}

/** Schedules the resume of a turn that has just ended at a limit, if the user has asked for that. */
export function resumeAfterLimit(
  parts: { operations: OperationStore; journal: Journal; settings: SettingsFile },
  turn: TurnKey & { readonly profile: ResolvedProfile },
  limit: UsageLimit,
  operation: OperationRecord | undefined,
): void {
  const { operations, journal, settings } = parts;
  const scheduled = limitResumeOf(operations, turn.sessionId);
  // Keep the time of an earlier resume only if the limit has just held it, which means that it was
  // still queued when this turn ended.
  const chosenTime = scheduled?.failure?.limit ? scheduled.notBefore : null;
  const notBefore =
    (chosenTime ?? settings.current.resumeAfterLimit) ? (resumeTimeOf(limit) ?? chosenTime) : null;
  if (notBefore === null) return;

  const snapshot = operation?.notBefore ? operation.snapshot : null;
  const wasRefused = snapshot && isBlank(snapshot) && !hasWorked(journal, turn);
  const refusals = wasRefused ? (snapshot.refusals ?? 0) + 1 : 0;
  if (refusals < maxRefusals) queueResume(operations, { ...turn, notBefore, refusals });
  else journal.notice(turn.sessionId, 'warning', gaveUp);
}

const gaveUp =
  'The limit was still in force after two tries, so Holdfast will not resume this turn by itself.';

function hasWorked(journal: Journal, { sessionId, id }: TurnKey): boolean {
  for (const { turnId, body } of journal.newestFirst(sessionId, 0)) {
    if (turnId !== id) continue;
    if (body.type === 'user') break;
    if (['assistant', 'thought', 'tool'].includes(body.type)) return true;
  }
  return false;
}
