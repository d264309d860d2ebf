import type { Payload } from '#contract/requests';
import type { LibraryParts } from '../library/session-actions';
import type { Panel } from '../navigation/panel';
import type { TranscriptStore } from '../transcript/transcript-store';
import type { Undoing } from '../undo/undoing';

interface ActionParts extends LibraryParts {
  readonly undoing: Undoing;
  readonly panel: Panel;
  readonly transcript: TranscriptStore;
}

export class FileActions {
  constructor(private readonly parts: ActionParts) {}

  openInEditor(request: Payload<'openInEditor'>): void {
    void this.parts.toasts.report(this.parts.connection.once('openInEditor', request));
  }

  async revert(request: Payload<'revertChange'>): Promise<void> {
    const { toasts, connection, undoing } = this.parts;
    const done = await toasts.report(connection.once('revertChange', request));
    if (!done) return;
    const undo = (): void => undoing.proposeIn(request.draftId, { kind: 'unrevert', ...done });
    const what = 'hunk' in request.drawn ? 'a hunk of ' : '';
    toasts.show(`Reverted ${what}${request.path}.`, { label: 'Undo', run: undo });
  }

  /** Says which turn wrote or removed a line, and offers to go to that turn. */
  async showTurn(request: Payload<'findTurnOfLine'>): Promise<void> {
    const { toasts, connection, navigation, transcript, panel } = this.parts;
    const turn = await toasts.report(connection.once('findTurnOfLine', request));
    if (turn === undefined) return;
    const deed = `${request.side === 'old' ? 'removed' : 'wrote'} line ${request.line}`;
    if (!turn) return toasts.show(`No turn ${deed}.`);

    const { sessionId, message, position } = turn;
    if (position === null) return toasts.show(`A turn that was rewound ${deed}: “${message}”`);
    const go = (): void => {
      panel.unmaximize();
      transcript.reveal(sessionId, position, []);
      if (navigation.draft?.sessionId !== sessionId) void navigation.open({ sessionId });
    };
    toasts.show(`This turn ${deed}: “${message}”`, { label: 'Go to turn', run: go });
  }
}
