import { randomUUID } from 'node:crypto';
import type { FixAttempt } from '#contract/checks';
import { isBlank, type DraftBase, type Message } from '#contract/draft';
import type { Publish } from '#contract/events';
import { limits, limitMessages } from '#contract/limits';
import type { Failure, Operation, Phase } from '#contract/operation';
import type { ResolvedProfile } from '#contract/profile';
import { Refused } from '#contract/reply';
import type { Database } from '../database/database';
import type { Script } from '../runtimes/shell/script';
import { canMove, unsettledPhases } from './phases';

/** The message and profile as they were at Send. This format is versioned apart from the schema. */
export interface Snapshot extends Message {
  readonly profile: ResolvedProfile;
  /** Set for a git action. The script runs, and the message's text only describes it. */
  readonly script?: Script;
  /** Set for a message that Holdfast sends because the check failed. */
  readonly fix?: FixAttempt;
  /** For an automatic resume, how many earlier resumes in a row the usage limit has refused. */
  readonly refusals?: number;
}

const snapshotVersion = 1;

/** Identifies the version of the draft from which an operation was made. */
export interface Capture extends DraftBase {
  readonly draftId: string;
  readonly digest: string;
}

export interface OperationRecord extends Omit<Operation, 'message'> {
  readonly snapshot: Snapshot | null;
  readonly capture: Capture | null;
}

interface Row extends Omit<Operation, 'message' | 'failure'> {
  readonly failure: string | null;
  readonly snapshotVersion: number;
  readonly snapshot: string;
  readonly draftId: string | null;
  readonly draftRevision: number;
  readonly draftGeneration: number;
  readonly digest: string;
}

type Change = Partial<
  Pick<OperationRecord, 'phase' | 'position' | 'failure' | 'editDraftId' | 'notBefore'>
> & {
  readonly snapshot?: Snapshot;
};

/** Owns the `operations` table. An update is refused if the row has changed since the caller read it. */
export class OperationStore {
  constructor(
    private readonly database: Database,
    private readonly publish: Publish,
    /** Called when a timed or a held message changes, because the session's row shows those. */
    private readonly onShownChange: (sessionId: string) => void,
  ) {}

  get(id: string): OperationRecord {
    const [record] = this.#select('id = ?', id);
    if (!record) throw new Refused('not_found', 'That message no longer exists.');
    return record;
  }

  byRequest(requestId: string): OperationRecord | undefined {
    return this.#select('requestId = ?', requestId)[0];
  }

  byCapture({ draftId, generation, digest }: Capture): OperationRecord | undefined {
    const condition = 'draftId = ? AND draftGeneration = ? AND digest = ?';
    return this.#select(condition, draftId, generation, digest)[0];
  }

  /** Returns the operations in queue order. */
  inPhases(phases: readonly Phase[], sessionId?: string): OperationRecord[] {
    return phases
      .flatMap((phase) =>
        sessionId
          ? this.#select('phase = ? AND sessionId = ?', phase, sessionId)
          : this.#select('phase = ?', phase),
      )
      .sort((a, b) => a.position - b.position);
  }

  /** The session's queued messages, except any that a newer version of Holdfast wrote. */
  queueOf(sessionId: string): OperationRecord[] {
    return this.inPhases(['queued'], sessionId).filter(({ snapshot }) => snapshot);
  }

  /** `limitFailure` marks the messages as held by a usage limit, so that resuming releases them. */
  holdQueue(sessionId: string, limitFailure: Failure | null = null): void {
    for (const record of this.queueOf(sessionId)) {
      this.update(record, { phase: 'held', failure: limitFailure });
    }
  }

  unsettled(sessionId: string): Operation[] {
    return this.inPhases(unsettledPhases, sessionId).map(viewOf);
  }

  /** A session's messages that have attachments and that the user has not taken back, oldest first. */
  withAttachments(sessionId: string): OperationRecord[] {
    const condition = `sessionId = ? AND phase NOT IN ('cancelled', 'dismissed')
      AND json_array_length(snapshot, '$.attachments') > 0 ORDER BY rowid`;
    return this.#select(condition, sessionId);
  }

  /** Returns the newest message first. */
  recentMessages(limit: number): Message[] {
    return this.#select('1 ORDER BY rowid DESC LIMIT ?', limit)
      .filter(({ snapshot }) => !snapshot?.fix && !snapshot?.script)
      .flatMap((record) => viewOf(record).message ?? [])
      .filter((message) => !isBlank(message));
  }

  /** After a restore, marks unsent messages as unknown: they may have been sent since the backup. */
  doubtUnsent(): void {
    this.database.transaction('synced', () =>
      this.database.run(
        `UPDATE operations SET phase = 'unknown', revision = revision + 1
         WHERE phase IN ('queued', 'starting', 'held', 'failed') AND snapshotVersion = ?`,
        snapshotVersion,
      ),
    );
  }

  /** The attachments of messages that the user can still send, which no transcript may refer to yet. */
  attachmentIds(): string[] {
    const records = this.inPhases([...unsettledPhases, 'cancelled']);
    return records.flatMap(({ snapshot }) => snapshot?.attachments.map(({ id }) => id) ?? []);
  }

  enqueue(requestId: string, sessionId: string, snapshot: Snapshot, capture: Capture | null) {
    const waiting = this.database.get<{ count: number }>(
      "SELECT count(*) AS count FROM operations WHERE phase IN ('queued', 'held') AND sessionId = ?",
      sessionId,
    );
    // A resume is exempt from the limit, because a full queue could not move on without it.
    if (waiting && waiting.count >= limits.queuedMessages && !isBlank(snapshot)) {
      throw new Refused('too_large', limitMessages.queue);
    }

    const id = randomUUID();
    this.database.run(
      `INSERT INTO operations (
         id, requestId, sessionId, phase, revision, position,
         draftId, draftRevision, draftGeneration, digest, snapshotVersion, snapshot
       ) VALUES (
         @id, @requestId, @sessionId, 'queued', 0,
         (SELECT coalesce(max(position), 0) + 1 FROM operations WHERE sessionId = @sessionId),
         @draftId, @revision, @generation, @digest, @snapshotVersion, @snapshot)`,
      {
        id,
        requestId,
        sessionId,
        snapshotVersion,
        snapshot: JSON.stringify(snapshot),
        ...(capture ?? { draftId: null, revision: null, generation: null, digest: null }),
      },
    );
    return this.#changed(id);
  }

  update(record: OperationRecord, change: Change): OperationRecord {
    // A failure explains one phase, so it does not carry over into the next.
    const failure = (change.phase ?? record.phase) === record.phase ? record.failure : null;
    const next = { ...record, failure, ...change };
    const isAllowed = next.phase === record.phase || canMove(record.phase, next.phase);
    const applied =
      isAllowed &&
      this.database.run(
        `UPDATE operations SET revision = revision + 1, phase = @phase, position = @position,
           failure = @failure, editDraftId = @editDraftId, notBefore = @notBefore,
           snapshot = coalesce(@snapshot, snapshot)
         WHERE id = @id AND revision = @revision`,
        {
          ...next,
          failure: next.failure && JSON.stringify(next.failure),
          snapshot: change.snapshot ? JSON.stringify(change.snapshot) : null,
        },
      );
    if (!applied) throw outdated();
    if ([record, next].some(({ notBefore, phase }) => notBefore !== null || phase === 'held')) {
      this.onShownChange(record.sessionId);
    }
    return this.#changed(record.id);
  }

  /** Marks a message as received. Returns false if the user has dismissed the message meanwhile. */
  accept(id: string): boolean {
    const record = this.get(id);
    if (record.phase === 'dismissed') return false;
    this.update(record, { phase: 'accepted' });
    return true;
  }

  /** Puts messages at the head of their session's queue, in this order. */
  putFirst(records: readonly OperationRecord[]): void {
    const others = this.inPhases(unsettledPhases, records[0]?.sessionId);
    const first = (others[0]?.position ?? 0) - records.length;
    for (const [index, record] of records.entries()) {
      this.update(record, { phase: 'queued', position: first + index });
    }
  }

  #changed(id: string): OperationRecord {
    const record = this.get(id);
    this.database.afterCommit(() => this.publish({ type: 'operation', operation: viewOf(record) }));
    return record;
  }

  #select(condition: string, ...parameters: unknown[]): OperationRecord[] {
    const rows = this.database.all<Row>(
      `SELECT * FROM operations WHERE ${condition}`,
      ...parameters,
    );
    return rows.map(recordOf);
  }
}

export function outdated(): Refused {
  return new Refused(
    'conflict',
    'That message has changed or been sent in the meantime. Check it and try again.',
  );
}

function recordOf(row: Row): OperationRecord {
  const { id, sessionId, phase, revision, position, editDraftId, notBefore, draftId, digest } = row;
  const base = { revision: row.draftRevision, generation: row.draftGeneration };
  return {
    id,
    sessionId,
    phase,
    revision,
    position,
    editDraftId,
    notBefore,
    failure: JSON.parse(row.failure ?? 'null') as Failure | null,
    snapshot:
      row.snapshotVersion === snapshotVersion ? (JSON.parse(row.snapshot) as Snapshot) : null,
    capture: draftId === null ? null : { draftId, digest, ...base },
  };
}

export function viewOf(record: OperationRecord): Operation {
  const { id, sessionId, phase, revision, position, failure, editDraftId, notBefore, snapshot } =
    record;
  const message = snapshot && { text: snapshot.text, attachments: snapshot.attachments };
  return {
    id,
    sessionId,
    phase,
    revision,
    position,
    failure,
    editDraftId,
    notBefore,
    message,
    action: snapshot?.script?.title?.doing,
  };
}
