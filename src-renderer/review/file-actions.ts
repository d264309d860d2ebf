import type { Payload } from '#contract/requests';
import type { Connection } from '../base/connection';
import type { Navigation } from '../navigation/navigation';
import type { Toasts } from '../ui/toasts';
import type { Undoing } from '../undo/undoing';

interface FileActionParts {
  readonly connection: Connection;
  readonly toasts: Toasts;
  readonly navigation: Navigation;
  readonly undoing: Undoing;
}

/** Reverts a file or a hunk from the Changes panel, and opens a file in the user's editor. */
export class FileActions {
  constructor(private readonly parts: FileActionParts) {}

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
