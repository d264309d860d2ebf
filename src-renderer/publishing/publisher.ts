import type { Operation } from '#contract/operation';
import type { Reply } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { CommitDraft } from '#contract/review';
import type { Connection } from '../base/connection';
import { Lane } from '../base/lane';
import type { DraftEditor } from '../composer/draft-editor';
import type { Navigation } from '../navigation/navigation';
import type { Panel } from '../navigation/panel';
import type { TranscriptStore } from '../transcript/transcript-store';
import type { Toasts } from '../ui/toasts';

interface PublisherParts {
  readonly connection: Connection;
  readonly toasts: Toasts;
  readonly navigation: Navigation;
  readonly panel: Panel;
  readonly transcript: TranscriptStore;
}

type Unnumbered<Request> = Omit<Request, 'requestId'>;

/** Commits, pushes and creates pull requests, and saves a commit message as it is typed. */
export class Publisher {
  readonly #unsavedMessages = new Map<string, string>();
  readonly #messageLane = new Lane(() => {
    const [first] = this.#unsavedMessages;
    return first ? this.#writeMessage(...first) : null;
  });

  constructor(private readonly parts: PublisherParts) {}

  async prepareCommit(draftId: string): Promise<Reply<CommitDraft>> {
    await this.#messageLane.idle();
    return this.parts.connection.once('prepareCommit', { draftId });
  }

  saveMessage(editor: DraftEditor, message: string): void {
    this.#unsavedMessages.set(editor.id, message);
    this.#messageLane.wake();
    editor.waitFor(this.#messageLane.idle());
  }

  async commit(request: Unnumbered<Payload<'commit'>>): Promise<Reply<Operation>> {
    await this.#messageLane.idle();
    const requestId = crypto.randomUUID();
    return this.#watch(this.parts.connection.once('commit', { ...request, requestId }));
  }

  publish(
    name: 'push' | 'createPullRequest',
    request: Unnumbered<Payload<'push'>>,
  ): Promise<Reply<Operation | null>> {
    const requestId = crypto.randomUUID();
    return this.#watch(this.parts.connection.once(name, { ...request, requestId }));
  }

  /** Brings the command's output into view, in the new session if it made one. */
  async #watch<Started extends Operation | null>(
    starting: Promise<Reply<Started>>,
  ): Promise<Reply<Started>> {
    const { navigation, panel, transcript } = this.parts;
    const hasMovedOn = navigation.watch();
    const reply = await starting;
    if (!reply.ok || !reply.value || hasMovedOn()) return reply;
    const { sessionId } = reply.value;
    panel.makeRoom();
    if (sessionId === navigation.draft?.sessionId) transcript.jump(null);
    else await navigation.open({ sessionId });
    return reply;
  }

  async #writeMessage(draftId: string, message: string): Promise<void> {
    this.#unsavedMessages.delete(draftId);
    const saving = this.parts.connection.once('saveCommitMessage', { draftId, message });
    await this.parts.toasts.report(saving);
  }
}
