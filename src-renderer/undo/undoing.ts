import { createStore } from 'zustand/vanilla';
import type { UndoPreview, UndoTarget, UnfinishedUndo } from '#contract/changes';
import type { Resolutions } from '#contract/conflicts';
import type { Reply } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { TranscriptPage } from '#contract/transcript';
import type { Editors } from '../composer/editors';
import type { LibraryParts } from '../library/session-actions';

interface UndoingParts extends LibraryParts {
  readonly editors: Editors;
}

export class Undoing {
  readonly state = createStore<{ readonly unfinished: readonly UnfinishedUndo[] }>(() => ({
    unfinished: [],
  }));

  constructor(private readonly parts: UndoingParts) {}

  receiveUnfinished(unfinished: readonly UnfinishedUndo[]): void {
    this.state.setState({ unfinished });
  }

  /** Opens the dialog, for the session that is shown. */
  propose(target: UndoTarget): void {
    const sessionId = this.parts.navigation.draft?.sessionId;
    if (sessionId) this.parts.overlays.open({ kind: 'undo', sessionId, target });
    else this.parts.toasts.show(`This session has nothing to ${target.kind} yet.`);
  }

  /** Goes to that draft's session first, because a toast can outlast a switch of session. */
  proposeIn(draftId: string, target: UndoTarget): void {
    const { navigation } = this.parts;
    if (navigation.draft?.id === draftId) this.propose(target);
    else void navigation.open({ draftId }).then(() => this.propose(target));
  }

  /** In a rewind, the conflicts of an earlier turn depend on how those of a later turn were resolved. */
  preview(
    sessionId: string,
    target: UndoTarget,
    resolutions?: Resolutions,
  ): Promise<Reply<UndoPreview>> {
    return this.parts.connection.once('previewUndo', { sessionId, target, resolutions });
  }

  async apply(request: Payload<'applyUndo'>): Promise<Reply<null>> {
    await this.#saveDraft();
    return this.parts.connection.once('applyUndo', request);
  }

  async undoRewind(sessionId: string, position: number): Promise<void> {
    await this.#saveDraft();
    await this.parts.toasts.report(
      this.parts.connection.once('undoRewind', { sessionId, position }),
    );
  }

  /** Restores the user's edits that a turn of the shown session reverted. */
  keepMine(turnId: string): void {
    const { connection, navigation, toasts } = this.parts;
    const sessionId = navigation.draft?.sessionId;
    if (sessionId) void toasts.report(connection.once('keepMine', { sessionId, turnId }));
  }

  readRewound(request: Payload<'readRewound'>): Promise<TranscriptPage | undefined> {
    return this.parts.toasts.report(this.parts.connection.once('readRewound', request));
  }

  async resolveUnfinished(request: Payload<'resolveUnfinishedUndo'>): Promise<Reply<null>> {
    await this.#saveDraft();
    return this.parts.connection.once('resolveUnfinishedUndo', request);
  }

  stopTurns(turns: UndoPreview['running']): void {
    for (const { sessionId, turnId } of turns) {
      void this.parts.toasts.report(
        this.parts.connection.insist('stopTurn', { sessionId, turnId }),
      );
    }
  }

  skipCheckpoint(request: Payload<'skipCheckpoint'>): void {
    void this.parts.toasts.report(this.parts.connection.insist('skipCheckpoint', request));
  }

  /** A rewind writes to the draft, so any unsaved typing would become a conflict copy. */
  async #saveDraft(): Promise<void> {
    await this.parts.editors.find(this.parts.navigation.draft?.id)?.flush();
  }
}
