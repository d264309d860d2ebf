import { useState, type ReactNode } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { useShownEditor } from '../composer/use-shown-editor';
import UndoDialog from '../undo/undo-dialog';
import { CommitMessage, useCommitDraft } from './commit-message';
import { Publisher } from './publisher';

export default function ApplyAndCommitDialog({ sessionId }: { sessionId: string }): ReactNode {
  const publisher = useStoreOf(Publisher);
  const draftId = useShownEditor().id;
  const [reply] = useCommitDraft(draftId);
  const [typed, setTyped] = useState<string>();
  const draft = reply?.ok ? reply.value : null;
  const message = typed ?? draft?.message ?? '';

  return (
    <UndoDialog
      sessionId={sessionId}
      target={{ kind: 'apply' }}
      variant={{
        action: 'Apply and commit',
        isReady: message.trim() !== '',
        fields: draft && (
          <CommitMessage
            draftId={draftId}
            draft={draft}
            paths={null}
            value={message}
            onChange={setTyped}
          />
        ),
        run: ({ shown = [], skipped, forced, resolutions }) =>
          publisher.start('applyAndCommit', {
            draftId,
            message,
            shown,
            forced,
            resolutions,
            skipped: skipped === 'all' ? shown : skipped,
          }),
      }}
    />
  );
}
