import type { PagePayload } from '#contract/bridge';
import type { Reply } from '#contract/reply';
import type { Payload, Result } from '#contract/requests';
import type { CommitDraft } from '#contract/review';
import type { DraftWrites } from '../base/draft-writes';
import type { Attachments } from '../composer/attachments';
import type { DraftEditor } from '../composer/draft-editor';
import type { LibraryParts } from '../library/session-actions';
import type { Panel } from '../navigation/panel';
import type { TranscriptStore } from '../transcript/transcript-store';
import type { Standings } from './standings';

export interface PublisherParts extends LibraryParts {
  readonly panel: Panel;
  readonly transcript: TranscriptStore;
  readonly draftWrites: DraftWrites;
  readonly attachments: Attachments;
  readonly standings: Standings;
}

type ActionName =
  | 'commit'
  | 'applyAndCommit'
  | 'push'
  | 'updateBranch'
  | 'finishLanding'
  | 'mergeBranch'
  | 'createPullRequest';

const fixRequests = {
  checks: { name: 'Failed checks of the pull request.txt', text: 'Fix the failed checks.' },
  comments: {
    name: 'Review comments of the pull request.txt',
    text: 'Address the review comments.',
  },
};

/** Starts git actions, and keeps the messages for them as they are typed. */
export class Publisher {
  constructor(readonly parts: PublisherParts) {}

  /** Starts an action, and brings the place where its output appears into view. */
  async start<Name extends ActionName>(
    name: Name,
    request: Omit<Payload<Name>, 'requestId'>,
  ): Promise<Reply<Result<Name>>> {
    const { connection, navigation, panel, transcript, draftWrites, standings } = this.parts;
    await draftWrites.flush();
    const hasMovedOn = navigation.watch();
    const payload = { ...request, requestId: crypto.randomUUID() } as PagePayload<Name>;
    const reply = await connection.once(name, payload);
    if (!reply.ok) void standings.refresh();
    if (!reply.ok || hasMovedOn()) return reply;
    panel.unmaximize();
    if (navigation.draft?.sessionId) transcript.jump(null);
    return reply;
  }

  async prepareCommit(draftId: string): Promise<Reply<CommitDraft>> {
    await this.parts.draftWrites.flush();
    return this.parts.connection.once('prepareCommit', { draftId });
  }

  saveMessage(draftId: string, message: string): void {
    const { connection, draftWrites } = this.parts;
    draftWrites.push(`message ${draftId}`, () =>
      connection.once('saveCommitMessage', { draftId, message }),
    );
  }

  savePullRequestText(request: Payload<'savePullRequestText'>): void {
    const { connection, draftWrites } = this.parts;
    draftWrites.push(`pull request ${request.draftId}`, () =>
      connection.once('savePullRequestText', request),
    );
  }

  writeMessage(request: Payload<'writeMessage'>): Promise<Reply<string>> {
    return this.parts.connection.once('writeMessage', request);
  }

  stopWriting(draftId: string): void {
    void this.parts.connection.once('stopWritingMessage', { draftId });
  }

  readConflicts(draftId: string): Promise<Result<'readUpdateConflicts'> | undefined> {
    return this.parts.toasts.report(this.parts.connection.once('readUpdateConflicts', { draftId }));
  }

  async resolveConflicts(request: Payload<'resolveUpdateConflicts'>): Promise<void> {
    const { toasts, connection, standings } = this.parts;
    await toasts.report(connection.once('resolveUpdateConflicts', request));
    await standings.refresh();
  }

  /**
   * Other people wrote a pull request's logs and comments, so they reach the agent only as an
   * attachment that the user sends.
   */
  async attachToFix(editor: DraftEditor, what: keyof typeof fixRequests): Promise<void> {
    const { toasts, connection, attachments } = this.parts;
    const described = await toasts.report(
      connection.once('describePullRequest', { draftId: editor.id, what }),
    );
    if (!described) return;
    attachments.addPaste(editor, described, fixRequests[what].name);
    if (editor.content.text === '') this.addToMessage(editor, fixRequests[what].text);
  }

  /** Adds to what the user has typed, and never replaces it. */
  addToMessage(editor: DraftEditor, addition: string): void {
    editor.append({ text: addition, attachments: [] });
    this.parts.panel.unmaximize();
  }

  changeDraftAction(request: Payload<'changeDraftAction'>): void {
    void this.parts.toasts.report(this.parts.connection.once('changeDraftAction', request));
  }
}
