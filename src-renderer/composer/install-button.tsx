import { useState, type ReactNode } from 'react';
import { standaloneWorkspaceId } from '#contract/session';
import type { Stores } from '../app/stores';
import { Button } from '../ui/button';
import { useStores } from '../use-stores';

/** Runs an agent's install command in the open session, or else in a new one on the same host. */
export function install(
  { connection, navigation, toasts, overlays }: Stores,
  agentId: string,
): Promise<void> {
  const { sessionId = null, workspaceId = standaloneWorkspaceId } = navigation.editor?.stored ?? {};
  const request = { requestId: crypto.randomUUID(), agentId, workspaceId, sessionId };
  overlays.close();
  return navigation.go(async () => {
    const operation = await toasts.report(connection.insist('installAgent', request));
    return operation ? { sessionId: operation.sessionId } : null;
  });
}

export function InstallButton({ agentId }: { agentId: string }): ReactNode {
  const stores = useStores();
  const [isAsked, setAsked] = useState(false);
  const start = (): void => {
    setAsked(true);
    void install(stores, agentId);
  };
  return (
    <Button disabled={isAsked} onClick={start}>
      Install
    </Button>
  );
}
