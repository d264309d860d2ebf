import { useState, type ReactNode } from 'react';
import { builtinAgentId } from '#contract/profile';
import type { AgentSession } from '#contract/transfer';
import { useStoreOf } from '../base/use-store-of';
import { SessionActions } from '../library/session-actions';
import { useSetup, useWorkspace } from '../library/use-library';
import { Navigation } from '../navigation/navigation';
import { Overlays } from '../navigation/overlays';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Form, SelectField } from '../ui/form';
import { Spinner } from '../ui/status';
import { useRequest } from '../ui/use-request';

export default function BringInDialog(): ReactNode {
  const overlays = useStoreOf(Overlays);
  const navigation = useStoreOf(Navigation);
  const actions = useStoreOf(SessionActions);
  const workspaceId = navigation.draft?.workspaceId ?? '';
  const workspace = useWorkspace(workspaceId);
  const agents = useSetup().agents.filter(
    ({ id, foundOn }) => id !== builtinAgentId && foundOn[workspace?.hostId ?? ''] !== false,
  );
  const { make, problem, isBusy } = useRequest();
  const [found, setFound] = useState<{ agentId: string; sessions: readonly AgentSession[] }>();

  async function list(agentId: string): Promise<void> {
    const sessions = await make(actions.listOwnedBy(agentId, workspaceId));
    setFound(sessions && { agentId, sessions });
  }

  function bringIn(agentId: string, chosen: AgentSession): Promise<void> {
    const dialog = overlays.shown;
    return navigation.go(async () => {
      const session = await make(actions.bringIn(agentId, workspaceId, chosen));
      if (!session || overlays.shown !== dialog) return null;
      overlays.close();
      return { sessionId: session.id };
    });
  }

  const obstacle = workspace?.path
    ? agents.length === 0 && 'No agent is installed.'
    : 'Open the project in which the session was begun, then come back here.';
  return (
    <Dialog title="Bring in an agent’s own session" width="w-140" onClose={overlays.close}>
      <p className="text-soft">
        {obstacle ||
          `Go on here with a session that you began in ${workspace?.name} in a terminal.`}
      </p>
      {!obstacle && (
        <Form className="flex items-end gap-2" onSubmit={(field) => isBusy || list(field('agent'))}>
          <SelectField label="Agent" name="agent" choices={agents} />
          <Button type="submit">{isBusy && <Spinner />} List sessions</Button>
        </Form>
      )}
      {problem}
      {found?.sessions.length === 0 && (
        <p role="status">This agent has no other sessions in this project.</p>
      )}
      <ul className="divide-y empty:hidden">
        {found?.sessions.map((one) => (
          <li key={one.id} className="flex items-center gap-3 py-1.5">
            <span className="min-w-0 flex-1 truncate">{one.title || 'Untitled'}</span>
            <span className="text-xs text-soft">
              {one.updatedAt && new Date(one.updatedAt).toLocaleDateString()}
            </span>
            <Button disabled={isBusy} onClick={() => void bringIn(found.agentId, one)}>
              Bring in
            </Button>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
