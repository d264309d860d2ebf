import { FolderGit2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { withoutPrefix, type SessionWorktree } from '#contract/worktree';
import type { Action } from '../library/session-actions';
import { Button } from '../ui/button';
import { useMenu } from '../ui/menu';

interface WorktreeButtonProps {
  readonly worktree: SessionWorktree;
  readonly actions: () => readonly Action[];
}

export function WorktreeButton({ worktree, actions }: WorktreeButtonProps): ReactNode {
  const { branch, path, isPresent } = worktree;
  const { trigger, popup } = useMenu('Worktree', () =>
    isPresent ? actions() : [{ note: 'It is not on disk. Sending a message makes it.' }],
  );
  const name = branch ?? 'Not made yet';
  return (
    <>
      <Button
        look="quiet"
        aria-label={`Worktree: ${name}`}
        title={[name, path].filter(Boolean).join('\n')}
        data-part="branch"
        className="max-w-44 shrink-0 text-xs"
        {...trigger}
      >
        <FolderGit2 className={`size-3.5 ${isPresent ? 'text-accent' : ''}`} />
        <span className="truncate">{withoutPrefix(name)}</span>
      </Button>
      {popup}
    </>
  );
}
