import { FolderGit2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { WorktreeActions } from '../worktrees/worktree-actions';
import { IconButton } from '../ui/button';
import { Spinner } from '../ui/status';
import { TranscriptStore } from './transcript-store';

export function TryAgainButton({
  position,
  turnId,
}: {
  position: number;
  turnId: string;
}): ReactNode {
  const worktrees = useStoreOf(WorktreeActions);
  const transcript = useStoreOf(TranscriptStore);
  const isPossible = useStore(worktrees.retriable, ({ turnIds }) => turnIds.includes(turnId));
  const [isMaking, setMaking] = useState(false);
  const tryAgain = async (): Promise<void> => {
    const { sessionId } = transcript.state.getState();
    setMaking(true);
    if (sessionId) await worktrees.tryAgain(sessionId, position);
    setMaking(false);
  };

  if (!isMaking) {
    return (
      isPossible && (
        <IconButton
          icon={FolderGit2}
          label="Try again in a worktree"
          onClick={() => void tryAgain()}
        />
      )
    );
  }
  return (
    <span
      role="status"
      className="flex h-7 items-center gap-1.5 px-1 text-xs whitespace-nowrap text-soft"
    >
      <Spinner /> Making the worktree…
    </span>
  );
}
