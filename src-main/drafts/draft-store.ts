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
import { limits, pastLimit } from '#contract/limits';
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

/** The rules of drafts: every write is a compare-and-swap, and no typed text is dropped. */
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

  /** The one active draft of a session, or of a workspace's next session. */
  active(owner: Owner, profileIfNew?: Profile): Draft {
    return this.get(this.#activeRow(owner, profileIfNew).id);
  }

  summaries(): DraftSummary[] {
    return this.#rows.summaries();
  }

  /** What the last window showed, or else the draft of a standalone chat. */
  restoreTarget(): Draft {
    const id = this.#rows.restoreTarget();
    return id ? this.get(id) : this.active({ workspaceId: standaloneWorkspaceId, sessionId: null });
  }

  attachmentIds(): string[] {
    return this.#rows.attachmentIds();
  }

  /** Apart from the drafts of its sessions. */
  hasUnsentIn(workspaceId: string): boolean {
    const own = this.#rows.allIn(workspaceId).filter(({ sessionId }) => !sessionId);
    return own.some(({ id, preview }) => preview !== null || this.get(id).conflicts.length > 0);
  }

  removeAllIn(workspaceId: string): void {
    this.#rows.removeAllIn(workspaceId);
  }

  /** The other workspace has its own active draft, so this one's is set aside. */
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

      // What Holdfast itself joined may be past the limit, and must stay editable.
      if (isPastLimit(content)) checkLimits(content, this.#rows.contentOf(row.id));
      const saved = this.#rows.update(row, { revision: row.revision + 1 }, content, writer);
      return { outcome: 'saved', base: baseOf(saved) };
    });
  }

  /** The caret is no content: moving it must not make another window's save stale. */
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

  /** The content that a send captured, if that is exactly what the draft holds. */
  captured(draftId: string, base: DraftBase, digest: string): Draft {
    const draft = this.get(draftId);
    if (!isAt(draft, base) || sha256(canonicalContent(draft.content)) !== digest) {
      throw changed('so nothing was sent');
    }
    if (isBlank(draft.content)) throw new Refused('invalid', 'There is nothing to send.');
    checkLimits(draft.content);
    return draft;
  }

  /** Empties a draft whose content an operation has taken. It becomes that session's draft. */
  consume(draftId: string, sessionId: string): void {
    const row = this.#rows.get(draftId);
    const content = this.#rows.contentOf(draftId);
    this.attachments.seal(content.attachments);

    const role = row.role === 'edit' ? 'edit' : 'active';
    this.#empty(row, { sessionId, role, sent: messageDigest(content) });
    if (!row.sessionId) this.#activeRow(row, inheritedFrom(content.profile));
  }

  /** Puts a message behind what an owner's draft holds. Returns what `takeBack` needs. */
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

  /** A draft of its own for editing a queued message, so that those keys are kept too. */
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
    // A finished edit is shown nowhere, so its late text goes to the session's own draft.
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
    throw new Refused('too_large', pastLimit.draft);
  }
  if (
    attachments.length > Math.max(limits.attachmentsPerMessage, before?.attachments.length ?? 0)
  ) {
    throw new Refused('too_large', pastLimit.attachments);
  }
}
