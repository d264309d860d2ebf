import { useState, type ReactNode } from 'react';
import { Button } from '../ui/button';
import { useStores } from '../use-stores';

/** Runs an agent's install command in the open session, or else in a new chat. */
export function InstallButton({ agentId }: { agentId: string }): ReactNode {
  const { connection, navigation, toasts, overlay } = useStores();
  const [isAsked, setAsked] = useState(false);

  async function install(): Promise<void> {
    setAsked(true);
    overlay.setState(null);
    const sessionId = navigation.editor?.state.getState().stored.sessionId ?? null;
    const request = { requestId: crypto.randomUUID(), agentId, sessionId };
    await navigation.go(async () => {
      const operation = await toasts.report(connection.insist('installAgent', request));
      return operation ? { sessionId: operation.sessionId } : null;
    });
  }

  return (
    <Button disabled={isAsked} onClick={() => void install()}>
      Install
    </Button>
  );
}
