import type { ReactNode } from 'react';
import { builtinAgentId } from '#contract/profile';
import { useStoreOf } from '../base/use-store-of';
import { Overlays } from '../navigation/overlays';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import type { DraftEditor } from './draft-editor';
import { InstallButton } from './install-button';
import { useProfile } from './use-profile';

export function InstallOffer({ editor }: { editor: DraftEditor }): ReactNode {
  const overlays = useStoreOf(Overlays);
  const { agent, isFound, lacksOnlyAdapter } = useProfile(editor);
  if (!agent || isFound(agent) !== false) return null;
  if (agent.id === builtinAgentId) {
    const connect = (): void => overlays.open({ kind: 'provider', presetId: 'openai' });
    return (
      <Callout tone="info" actions={<Button onClick={connect}>Connect a model</Button>}>
        The built-in agent needs a model: an API key, or a local server.
      </Callout>
    );
  }
  if (!agent.installCommand) return null;
  return (
    <Callout tone="info" actions={<InstallButton agentId={agent.id} />}>
      <p>
        {lacksOnlyAdapter(agent)
          ? `${agent.name} is installed, but its ACP adapter is missing. This command installs the adapter:`
          : `${agent.name} is not installed. This command installs it:`}
      </p>
      <p className="verbatim">{agent.installCommand}</p>
    </Callout>
  );
}
