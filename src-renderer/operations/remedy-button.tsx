import type { ReactNode } from 'react';
import type { Remedy } from '#contract/operation';
import type { WorktreeRepair } from '#contract/worktree';
import { useStoreOf } from '../base/use-store-of';
import { InstallButton } from '../composer/install-button';
import { ProjectActions } from '../library/project-actions';
import { useSession } from '../library/use-library';
import { WorktreeActions } from '../worktrees/worktree-actions';
import { Overlays } from '../navigation/overlays';
import { Button } from '../ui/button';

interface RemedyProps {
  readonly remedy: Remedy;
  readonly sessionId: string;
  readonly retry: (remedies?: { startsAfresh: boolean }) => void;
}

export function RemedyButton({ remedy, sessionId, retry }: RemedyProps): ReactNode {
  const projects = useStoreOf(ProjectActions);
  const overlays = useStoreOf(Overlays);
  const workspaceId = useSession(sessionId)?.workspaceId ?? '';
  const repair = async (): Promise<void> => {
    if (await projects.repair(sessionId)) retry();
  };
  const locate = (
    <Button onClick={() => overlays.open({ kind: 'locate', workspaceId })}>Locate…</Button>
  );

  switch (remedy.kind) {
    case 'install':
      return <InstallButton agentId={remedy.agentId} />;
    case 'repair':
      return <Button onClick={() => void repair()}>Repair and retry</Button>;
    case 'start-afresh':
      return (
        <Button
          title="Start a new agent session, and give it the transcript so far"
          onClick={() => retry({ startsAfresh: true })}
        >
          Start afresh from the transcript
        </Button>
      );
    case 'locate':
      return locate;
    case 'confirm':
      return (
        <>
          <Button onClick={() => void repair()}>Work in that folder</Button>
          {locate}
        </>
      );
    case 'worktree':
      return <WorktreeRepairButton way={remedy.way} sessionId={sessionId} retry={retry} />;
    case 'sign-in':
      return null;
  }
}

const repairLabels: Record<WorktreeRepair, string> = {
  remake: 'Make it again',
  relink: 'Link it again',
  'start-plainly': 'Start from the current branch, as committed',
  'use-project': 'Work in the project folder',
};

function WorktreeRepairButton(
  props: Omit<RemedyProps, 'remedy'> & { way: WorktreeRepair },
): ReactNode {
  const { way, sessionId, retry } = props;
  const worktrees = useStoreOf(WorktreeActions);
  const repair = async (): Promise<void> => {
    if (await worktrees.repair(sessionId, way)) retry();
  };
  return <Button onClick={() => void repair()}>{repairLabels[way]}</Button>;
}
