import { useEffect, useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { useShownEditor } from '../composer/use-shown-editor';
import UndoDialog from '../undo/undo-dialog';
import { WorktreeActions } from '../worktrees/worktree-actions';
import { CommitMessage, useCommitDraft } from './commit-message';
import { Publisher } from './publisher';

export default function ApplyAndCommitDialog({ sessionId }: { sessionId: string }): ReactNode {
  const publisher = useStoreOf(Publisher);
  const worktrees = useStoreOf(WorktreeActions);
  const { id: draftId, workspaceId } = useShownEditor().stored;
  const branch = useStore(worktrees.offers, (offers) => offers[workspaceId]?.branch ?? undefined);
  useEffect(() => void worktrees.askOffer(workspaceId, false), [worktrees, workspaceId]);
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
          <>
            <CommitMessage
              draftId={draftId}
              draft={draft}
              paths={null}
              value={message}
              onChange={setTyped}
            />
            {branch && <p className="truncate text-soft">To {branch}, in the project folder</p>}
          </>
        ),
        run: ({ shown = [], skipped, forced, resolutions }) =>
          publisher.start('applyAndCommit', {
            draftId,
            branch,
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
