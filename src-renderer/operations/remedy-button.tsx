import type { ReactNode } from 'react';
import type { Remedy } from '#contract/operation';
import { useStoreOf } from '../base/use-store-of';
import { InstallButton } from '../composer/install-button';
import { ProjectActions } from '../library/project-actions';
import { useSession } from '../library/use-library';
import { Overlays } from '../navigation/overlays';
import { Button } from '../ui/button';

interface RemedyProps {
  readonly remedy: Remedy;
  readonly sessionId: string;
  readonly retry: (remedies?: { startsAfresh: boolean }) => void;
}

/** Removes what kept a message from being sent. */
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
          title="Give up the agent’s own memory of this session, and tell it the transcript"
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
    case 'sign-in':
      return null;
  }
}
