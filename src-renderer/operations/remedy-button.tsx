import type { ReactNode } from 'react';
import type { Remedy } from '#contract/operation';
import { InstallButton } from '../composer/install-button';
import { Button } from '../ui/button';
import { useSession, useStores } from '../use-stores';

interface RemedyProps {
  readonly remedy: Remedy;
  readonly sessionId: string;
  readonly retry: () => void;
}

/** Removes what kept a message from being sent. */
export function RemedyButton({ remedy, sessionId, retry }: RemedyProps): ReactNode {
  const { connection, toasts, overlays } = useStores();
  const workspaceId = useSession(sessionId)?.workspaceId ?? '';
  const repair = async (): Promise<void> => {
    if ((await toasts.report(connection.once('repairWorkspace', { sessionId }))) === null) retry();
  };
  const locate = (
    <Button onClick={() => overlays.open({ kind: 'locate', workspaceId })}>Locate…</Button>
  );

  switch (remedy.kind) {
    case 'install':
      return <InstallButton agentId={remedy.agentId} />;
    case 'repair':
      return <Button onClick={() => void repair()}>Repair and retry</Button>;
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
