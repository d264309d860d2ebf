// Keeps what the user has typed but not yet sent. Typed text is never dropped: a save, discard or send names
// the revision that it was based on, and a stale save becomes a conflict copy instead of overwriting the
// draft. All changes to drafts go through this class. If a write fails, its transaction rolls back and the
// page, which still has the text, tries again.

import assert from 'node:assert';
import {
  baseOf,
  canonicalContent,
  isBlank,
  joinMessages,
  type Draft,
  type DraftBase,
  type DraftContent,
  type DraftSummary,
  type Message,
  type SaveResult,
} from '#contract/draft';
import type { Publish } from '#contract/events';
import { limits, limitMessages } from '#contract/limits';
import { defaultProfile, inheritedFrom, type Profile } from '#contract/profile';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { standaloneWorkspaceId } from '#contract/session';
import type { AttachmentStore } from '../attachments/attachment-store';
import { sha256 } from '../base/sha256';
import type { Database } from '../database/database';
import { DraftRows, type DraftRow } from './draft-rows';
import { RecentRequests } from './recent-requests';

type Owner = Pick<Draft, 'workspaceId' | 'sessionId'>;

export interface Appended {
  readonly before: Message;
  readonly digest: string;
}

export class DraftStore {
  readonly #rows: DraftRows;
  readonly #requests = new RecentRequests();

  constructor(
    private readonly database: Database,
    publish: Publish,
    private readonly attachments: AttachmentStore,
  ) {
    this.#rows = new DraftRows(database, publish);
  }

  get(id: string): Draft {
    return this.#rows.view(id);
  }

  has(id: string): boolean {
    return this.#rows.find(id) !== undefined;
  }

  /** Returns the active draft of a session, or of a workspace's next session, creating it if needed. */
  active(owner: Owner, profileIfNew?: Profile): Draft {
    return this.get(this.#activeRow(owner, profileIfNew).id);
  }

  summaries(): DraftSummary[] {
    return this.#rows.summaries();
  }

  restoreTarget(): Draft {
    const id = this.#rows.restoreTarget();
    return id ? this.get(id) : this.active({ workspaceId: standaloneWorkspaceId, sessionId: null });
  }

  attachmentIds(): string[] {
    return this.#rows.attachmentIds();
  }

  /** Ignores drafts that belong to a session. */
  hasUnsentIn(workspaceId: string): boolean {
    const own = this.#rows.allIn(workspaceId).filter(({ sessionId }) => !sessionId);
    return own.some(({ id, preview }) => preview !== null || this.get(id).conflicts.length > 0);
  }

  removeAllIn(workspaceId: string): void {
    this.#rows.removeAllIn(workspaceId);
  }

  /** The target workspace has its own active draft, so moved drafts with no session become `kept`. */
  moveAll(from: string, workspaceId: string): void {
    for (const row of this.#rows.allIn(from)) {
      this.#rows.update(row, { workspaceId, role: row.sessionId ? row.role : 'kept' });
    }
  }

  setRestoreTarget(draftId: string): void {
    this.#rows.setRestoreTarget(draftId);
  }

  save(request: Payload<'saveDraft'>, writer?: number): SaveResult {
    return this.#write(request, (row): SaveResult => {
      const { content } = request;
      this.attachments.expect(content.attachments);
      if (!isAt(row, request)) return this.#saveStale(row, request);

      // Joining two messages can push a draft over the limit. Such a draft may be edited, but may not grow.
      if (isPastLimit(content)) checkLimits(content, this.#rows.contentOf(row.id));
      const saved = this.#rows.update(row, { revision: row.revision + 1 }, content, writer);
      return { outcome: 'saved', base: baseOf(saved) };
    });
  }

  /** Leaves the revision unchanged, so that moving the caret does not make another window's save stale. */
  saveCaret({ draftId, revision, caret }: Payload<'saveCaret'>): void {
    this.#rows.setCaret(draftId, revision, caret);
  }

  discard(request: Payload<'discardDraft'>): Draft {
    return this.#write(request, (row) => {
      if (!isAt(row, request)) throw changed('so it was not discarded');
      return this.get(this.#empty(row, { sent: null }).id);
    });
  }

  /** Sets a workspace's draft aside, and returns the empty one that takes its place. */
  keep(draftId: string): Draft {
    return this.database.transaction('written', () => {
      const row = this.#rows.get(draftId);
      if (row.sessionId) throw changed('and now belongs to a session');
      if (row.role === 'active' && row.preview !== null) this.#rows.update(row, { role: 'kept' });
      return this.get(this.#activeRow(row, inheritedFrom(this.#rows.contentOf(row.id).profile)).id);
    });
  }

  resolveConflict(request: Payload<'resolveConflict'>): Draft {
    return this.#write(request, (row) => {
      const { content, conflicts } = this.get(row.id);
      const copy = conflicts.find(({ id }) => id === request.copyId);
      if (!isAt(row, request) || copy?.revision !== request.copyRevision) {
        throw changed('so nothing was chosen');
      }
      const both = { ...content, ...joinMessages(content, copy.content) };
      const kept = { draft: content, copy: copy.content, both }[request.keep];
      const generation = row.generation + (request.keep === 'copy' ? 1 : 0);

      this.#rows.deleteCopy(row.id, copy.id);
      this.#rows.update(row, { revision: row.revision + 1, generation }, kept);
      return this.get(row.id);
    });
  }

  /** Returns the draft to send. Throws unless it is exactly what the page captured when Send was pressed. */
  captured(draftId: string, base: DraftBase, digest: string): Draft {
    const draft = this.get(draftId);
    if (!isAt(draft, base) || sha256(canonicalContent(draft.content)) !== digest) {
      throw changed('so nothing was sent');
    }
    if (isBlank(draft.content)) throw new Refused('invalid', 'There is nothing to send.');
    checkLimits(draft.content);
    return draft;
  }

  /** Empties a draft whose content has been copied into an operation, and assigns it to the session. */
  consume(draftId: string, sessionId: string): void {
    assert(this.database.connection.inTransaction, 'A draft must commit with its operation.');
    const row = this.#rows.get(draftId);
    const content = this.#rows.contentOf(draftId);
    this.attachments.seal(content.attachments);

    const role = row.role === 'edit' ? 'edit' : 'active';
    this.#empty(row, { sessionId, role, sent: messageDigest(content) });
    if (!row.sessionId) this.#activeRow(row, inheritedFrom(content.profile));
  }

  /** Appends a message to the owner's active draft. Returns what `takeBack` needs to undo that. */
  append(owner: Owner, message: Message): Appended {
    const row = this.#activeRow(owner);
    const { text, attachments, profile } = this.#rows.contentOf(row.id);
    const joined = joinMessages({ text, attachments }, message);
    this.#rows.update(
      row,
      { revision: row.revision + 1 },
      { ...joined, caret: joined.text.length, profile },
    );
    return { before: { text, attachments }, digest: messageDigest(joined) };
  }

  /** Undoes `append`, unless the user has changed the message since. */
  takeBack(owner: Owner, { before, digest }: Appended): void {
    const row = this.#activeRow(owner);
    const content = this.#rows.contentOf(row.id);
    if (messageDigest(content) !== digest) return;
    this.#rows.update(
      row,
      { revision: row.revision + 1 },
      { ...content, ...before, caret: before.text.length },
    );
  }

  /** Creates a separate draft for editing a queued message, so that those edits are saved as typed too. */
  createForEdit(owner: Owner, message: Message, profile: Profile): string {
    return this.#rows.insert(owner, 'edit', { ...message, caret: message.text.length, profile }).id;
  }

  #write<Answer>(
    request: { requestId: string; draftId: string },
    work: (row: DraftRow) => Answer,
  ): Answer {
    return this.#requests.once(request, () =>
      this.database.transaction('written', () => work(this.#rows.get(request.draftId))),
    );
  }

  #saveStale(row: DraftRow, { content, copyId, generation }: Payload<'saveDraft'>): SaveResult {
    const digest = messageDigest(content);
    const wasSent = generation < row.generation && digest === row.sent;
    const isStored = digest === messageDigest(this.#rows.contentOf(row.id));
    // No window shows a finished edit's draft, so text that arrives late goes to the session's draft.
    const home = row.role === 'edit' && row.generation > 0 ? this.#activeRow(row).id : row.id;

    if (wasSent || isStored || isBlank(content)) this.#rows.deleteCopy(home, copyId);
    else this.#rows.putCopy(home, copyId, content);

    return isStored && !wasSent
      ? { outcome: 'saved', base: baseOf(row) }
      : { outcome: 'stale', draft: this.get(row.id) };
  }

  #empty(row: DraftRow, change: Partial<DraftRow>): DraftRow {
    const next = { ...change, revision: row.revision + 1, generation: row.generation + 1 };
    return this.#rows.update(row, next, emptyContent(this.#rows.contentOf(row.id).profile));
  }

  #activeRow(owner: Owner, profile = defaultProfile): DraftRow {
    return (
      this.#rows.activeIn(owner.workspaceId, owner.sessionId) ??
      this.#rows.insert(owner, 'active', emptyContent(profile))
    );
  }
}

function emptyContent(profile: Profile): DraftContent {
  return { text: '', caret: 0, attachments: [], profile };
}

function isAt(draft: DraftBase, base: DraftBase): boolean {
  return draft.revision === base.revision && draft.generation === base.generation;
}

function messageDigest({ text, attachments }: Message): string {
  return sha256(JSON.stringify([text, attachments.map(({ id }) => id)]));
}

function changed(consequence: string): Refused {
  return new Refused('conflict', `The draft has changed in the meantime, ${consequence}.`);
}

function isPastLimit({ text, attachments }: Message): boolean {
  return text.length > limits.draftCharacters || attachments.length > limits.attachmentsPerMessage;
}

function checkLimits({ text, attachments }: Message, before?: Message): void {
  if (text.length > Math.max(limits.draftCharacters, before?.text.length ?? 0)) {
    throw new Refused('too_large', limitMessages.draft);
  }
  if (
    attachments.length > Math.max(limits.attachmentsPerMessage, before?.attachments.length ?? 0)
  ) {
    throw new Refused('too_large', limitMessages.attachments);
  }
}
