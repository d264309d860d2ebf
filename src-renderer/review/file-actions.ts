import type { Payload } from '#contract/requests';
import type { LibraryParts } from '../library/session-actions';
import type { Undoing } from '../undo/undoing';

export class FileActions {
  constructor(private readonly parts: LibraryParts & { undoing: Undoing }) {}

  openInEditor(request: Payload<'openInEditor'>): void {
    void this.parts.toasts.report(this.parts.connection.once('openInEditor', request));
  }

  async revert(request: Payload<'revertChange'>): Promise<void> {
    const { toasts, connection, undoing, navigation } = this.parts;
    const done = await toasts.report(connection.once('revertChange', request));
    if (!done) return;
    const undo = async (): Promise<void> => {
      const { draftId } = request;
      if (navigation.draft?.id !== draftId) await navigation.open({ draftId });
      undoing.propose({ kind: 'unrevert', ...done });
    };
    const what = 'hunk' in request.drawn ? 'a hunk of ' : '';
    toasts.show(`Reverted ${what}${request.path}.`, { label: 'Undo', run: () => void undo() });
  }
}
