// Turns a draft, or one of Holdfast's own commands, into a queued operation. The bridge's request handlers
// and the git actions call it.
//
// Invariant: one request creates at most one operation, even if it is repeated or two windows send the same
// draft. The operation is stored and the draft is emptied in one synced transaction, so after a failure the
// text is still in the draft and nothing has been sent.
import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import {
  emptyMessage,
  isShellCommand,
  previewOf,
  shellCommandOf,
  type Draft,
  type Message,
} from '#contract/draft';
import { resumeTimeOf, type Operation } from '#contract/operation';
import { resolveProfile, type Profile } from '#contract/profile';
import { Refused } from '#contract/reply';
import type { Begun, Payload } from '#contract/requests';
import { standaloneWorkspaceId } from '#contract/session';
import type { WorktreePlan } from '#contract/worktree';
import type { Log } from '../base/log';
import type { EarlyStart } from '../controller/early-start';
import type { DraftStore } from '../drafts/draft-store';
import { reusedRequestId } from '../drafts/recent-requests';
import type { AgentDirectory } from '../runtimes/agent-directory';
import type { Script } from '../runtimes/shell/script';
import { createSession, type CreationParts } from '../sessions/create-session';
import { viewOf, type OperationRecord, type Snapshot } from './operation-store';
import type { Worktrees } from '../sessions/worktree-records';
import type { Turns } from '../sessions/turns';
import type { Journal } from '../transcript/journal';
import { passLimitResume, queueResume, readdressQueue } from './resume';
import type { WorktreeSetUps } from './worktree-set-ups';
import { rejectWithReason, steer, type SteeringParts } from './steering';

export interface SenderParts extends SteeringParts, CreationParts {
  readonly drafts: DraftStore;
  readonly journal: Journal;
  readonly turns: Turns;
  readonly agents: AgentDirectory;
  readonly worktrees: Worktrees;
  readonly setUps: WorktreeSetUps;
  readonly earlyStart: Pick<EarlyStart, 'takeChatId'>;
  readonly log: Log;
}

/** Handles Send: queues the captured draft as an operation and empties the draft, in one transaction. */
export function begin(parts: SenderParts, request: Payload<'begin'>): Begun {
  const { database, operations, drafts, catalog, dispatcher } = parts;
  const { requestId, steers, rejects, notBefore, ...capture } = request;
  assert(!database.connection.inTransaction, 'A nested transaction would not be synced.');

  const record = database.transaction('synced', () => {
    const repeated = operations.byRequest(requestId);
    if (repeated) {
      const { draftId, digest } = repeated.capture ?? {};
      if (draftId !== capture.draftId || digest !== capture.digest) throw reusedRequestId();
      return repeated;
    }
    const winner = operations.byCapture(capture);
    if (winner) return winner;

    const draft = drafts.captured(capture.draftId, capture, capture.digest);
    if (draft.role === 'edit') throw new Refused('invalid', 'That message is already queued.');
    checkSendable(draft.content);
    const owner = { ...draft, plan: parts.setUps.planFor(draft) };
    const queued = enqueue(parts, requestId, owner, draft.content, draft.content.profile, capture);
    drafts.consume(draft.id, queued.sessionId);
    if (notBefore) return operations.update(queued, { notBefore });
    passLimitResume(operations, queued);
    return queued;
  });

  dispatcher.advance(record.sessionId);
  const queued = operations.get(record.id);
  const isWaiting = queued.phase === 'queued';
  if (rejects && isWaiting) {
    rejectWithReason(parts, queued, rejects).catch((error: unknown) =>
      parts.log('Could not reject with a reason', error),
    );
  }
  const notSteered = (steers && isWaiting && steer(parts, queued)) || undefined;
  const { revision, generation } = record.capture ?? capture;
  return {
    operation: viewOf(operations.get(record.id)),
    base: { revision: revision + 1, generation: generation + 1 },
    draft: drafts.get(capture.draftId),
    session: catalog.get(record.sessionId),
    notSteered,
  };
}

export function installAgent(parts: SenderParts, request: Payload<'installAgent'>): Operation {
  const { installCommand, name } = parts.agents.definition(request.agentId);
  if (!installCommand) {
    throw new Refused('invalid', `Holdfast does not know how to install ${name}.`);
  }
  return runAsTurn(parts, request, installCommand);
}

/** Queues a command of Holdfast's as a shell turn, so it shows output, can be stopped, and runs once. */
export function runAsTurn(
  parts: SenderParts,
  { requestId, ...owner }: { requestId: string } & Pick<Draft, 'workspaceId' | 'sessionId'>,
  line: string,
  script?: Script,
): Operation {
  const { database, operations, agents, dispatcher } = parts;
  const message = { text: `!${line}`, attachments: [], script };
  const record = database.transaction('synced', () => {
    const repeated = operations.byRequest(requestId);
    if (repeated) return repeated;
    const queued = enqueue(parts, requestId, owner, message, agents.defaults(), null);
    passLimitResume(operations, queued);
    return queued;
  });
  dispatcher.advance(record.sessionId);
  return viewOf(operations.get(record.id));
}

/** Asks an agent to go on with a turn that was cut short. It may be another agent than the one that ran it. */
export function resumeTurn(parts: SenderParts, request: Payload<'resumeTurn'>): Operation {
  const { database, operations, dispatcher, journal, turns } = parts;
  const { sessionId, turnId: id, afterReset } = request;
  const { profile } = snapshotOf(parts, sessionId, emptyMessage, request.profile);
  const ending = journal.lastEnding(sessionId, id);
  if (!ending) {
    throw new Refused('not_found', 'That turn was not cut short, so it cannot be resumed.');
  }
  const notBefore = afterReset && ending.limit ? resumeTimeOf(ending.limit) : null;

  const resume = database.transaction('synced', () => {
    const oldAgent = turns.find({ sessionId, id })?.agentId;
    if (ending.limit && oldAgent && oldAgent !== profile.agent) {
      readdressQueue(operations, sessionId, oldAgent, profile);
    }
    return queueResume(operations, { sessionId, id, profile, notBefore });
  });
  dispatcher.advance(sessionId);
  return viewOf(operations.get(resume.id));
}

export function snapshotOf(
  { catalog, agents }: Pick<SenderParts, 'catalog' | 'agents'>,
  sessionId: string,
  { text, attachments, script, fix }: Omit<Snapshot, 'profile'>,
  profile: Profile,
): Snapshot {
  const own = catalog.get(sessionId);
  const resolved = resolveProfile(profile, own, agents.defaults());
  return { text, attachments, script, fix, profile: resolved };
}

export function checkSendable({ text, attachments }: Message): void {
  if (!isShellCommand(text)) return;
  if (shellCommandOf(text).trim() === '') {
    throw new Refused('invalid', 'Type a command after the “!”.');
  }
  if (attachments.length > 0) {
    throw new Refused(
      'invalid',
      'A shell command cannot take attachments. Remove them, or the “!”.',
    );
  }
}

interface Owner extends Pick<Draft, 'workspaceId' | 'sessionId'> {
  /** The id of the draft that is being sent. */
  readonly id?: string;
  readonly plan?: WorktreePlan | null;
}

/**
 * A chat's folder is named after the chat's id, so reuse the id of a folder that a terminal or an
 * early start has already created.
 */
function newSessionId({ workspaces, earlyStart }: SenderParts, { workspaceId, id }: Owner): string {
  if (workspaceId !== standaloneWorkspaceId) return randomUUID();
  return id && workspaces.directories.has(id) ? id : earlyStart.takeChatId();
}

function enqueue(
  parts: SenderParts,
  requestId: string,
  owner: Owner,
  message: Message,
  profile: Profile,
  capture: OperationRecord['capture'],
): OperationRecord {
  const sessionId = owner.sessionId ?? newSessionId(parts, owner);
  if (!owner.sessionId) {
    const { workspaceId, plan } = owner;
    const title = previewOf(message);
    const worktreeId = plan ? parts.worktrees.plan(workspaceId, title, plan) : undefined;
    createSession(parts, sessionId, workspaceId, { title, worktreeId });
  }
  const snapshot = snapshotOf(parts, sessionId, message, profile);
  if (!parts.catalog.get(sessionId).permissionMode) {
    parts.catalog.setPermissionMode(sessionId, snapshot.profile.permissionMode);
  }
  return parts.operations.enqueue(requestId, sessionId, snapshot, capture);
}
