import type { Operation } from '#contract/operation';
import type { Reply } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { CommitDraft } from '#contract/review';
import { NewestOnly } from '../base/newest-only';
import type { DraftEditor } from '../composer/draft-editor';
import type { LibraryParts } from '../library/session-actions';
import type { Panel } from '../navigation/panel';
import type { TranscriptStore } from '../transcript/transcript-store';

interface PublisherParts extends LibraryParts {
  readonly panel: Panel;
  readonly transcript: TranscriptStore;
}

type Unnumbered<Request> = Omit<Request, 'requestId'>;

/** Commits, pushes and creates pull requests, and saves a commit message as it is typed. */
export class Publisher {
  readonly #messages = new NewestOnly<string>((message, draftId) =>
    this.parts.toasts.report(this.parts.connection.once('saveCommitMessage', { draftId, message })),
  );

  constructor(private readonly parts: PublisherParts) {}

  async prepareCommit(draftId: string): Promise<Reply<CommitDraft>> {
    await this.#messages.idle();
    return this.parts.connection.once('prepareCommit', { draftId });
  }

  saveMessage(editor: DraftEditor, message: string): void {
    this.#messages.push(message, editor.id);
    editor.waitFor(this.#messages.idle());
  }

  async commit(request: Unnumbered<Payload<'commit'>>): Promise<Reply<Operation>> {
    await this.#messages.idle();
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

  /** Shows the command's output, opening the command's session if that is not already shown. */
  async #watch<Started extends Operation | null>(
    starting: Promise<Reply<Started>>,
  ): Promise<Reply<Started>> {
    const { navigation, panel, transcript } = this.parts;
    const hasMovedOn = navigation.watch();
    const reply = await starting;
    if (!reply.ok || !reply.value || hasMovedOn()) return reply;
    const { sessionId } = reply.value;
    panel.unmaximize();
    if (sessionId === navigation.draft?.sessionId) transcript.jump(null);
    else await navigation.open({ sessionId });
    return reply;
  }
}
