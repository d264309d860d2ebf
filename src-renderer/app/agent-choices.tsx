import { Bot, Check, Download, KeyRound, Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { builtinAgentId } from '#contract/profile';
import { useStoreOf } from '../base/use-store-of';
import type { DraftEditor } from '../composer/draft-editor';
import { useProfile } from '../composer/use-profile';
import { useSetup } from '../library/use-library';
import { Overlays } from '../navigation/overlays';
import { useOperations } from '../operations/use-operations';
import { Button } from '../ui/button';
import { focusComposer } from '../ui/composer-focus';
import { useMenu } from '../ui/menu';

/** Lists the available agents, or the ways to get an agent if there are none. */
export function AgentChoices({ editor }: { editor: DraftEditor }): ReactNode {
  const overlays = useStoreOf(Overlays);
  const { agents } = useSetup();
  const { profile, isFound, lacksOnlyAdapter, chooseAgent } = useProfile(editor);
  const ready = agents.filter((agent) => isFound(agent));
  const missing = agents.filter((agent) => isFound(agent) === false && agent.installCommand);
  const hasLooked = agents.some(
    (agent) => agent.id !== builtinAgentId && isFound(agent) !== undefined,
  );

  const choose = (id: string): void => {
    chooseAgent(id);
    focusComposer();
  };
  const installs = useMenu('Install an agent', () =>
    // Choosing a missing agent makes the Composer show its install command, and ask before running it.
    missing.map((agent) => ({
      label: agent.name,
      hint: lacksOnlyAdapter(agent)
        ? 'Installed, but its ACP adapter is missing'
        : agent.installCommand,
      run: () => choose(agent.id),
    })),
  );
  const halfInstalled = missing.filter(lacksOnlyAdapter).map(({ name }) => name);
  const connect = (presetId: string) => (): void => overlays.open({ kind: 'provider', presetId });

  return (
    <div className="space-y-3 pt-4">
      <div
        role="group"
        aria-label="Agents that were found"
        className="flex min-h-7 flex-wrap items-center justify-center gap-2"
      >
        {ready.map(({ id, name }) => (
          <Button
            key={id}
            aria-pressed={id === profile.agent}
            className="aria-pressed:border-accent"
            onClick={() => choose(id)}
          >
            {id === profile.agent ? (
              <Check className="text-accent" />
            ) : (
              <Bot className="text-soft" />
            )}
            {name}
          </Button>
        ))}
        {hasLooked && ready.length === 0 && (
          <p>
            {halfInstalled.length > 0
              ? `Holdfast found ${halfInstalled.join(' and ')}, but not the ACP adapter that it needs. Add that under Install an agent.`
              : 'No agent was found. Any one of these gets you going:'}
          </p>
        )}
      </div>
      {hasLooked && ready.length === 0 && (
        <div className="flex flex-wrap justify-center gap-2">
          <Button disabled={missing.length === 0} {...installs.trigger}>
            <Download /> Install an agent
          </Button>
          <Button onClick={connect('openai')}>
            <KeyRound /> Enter an API key
          </Button>
          <Button onClick={connect('ollama')}>
            <Server /> Use a local model
          </Button>
        </div>
      )}
      {installs.popup}
    </div>
  );
}

/** Shows the agent choices in a session whose message failed while no agent is available. */
export function SetupOffer({
  editor,
  sessionId,
}: {
  editor: DraftEditor;
  sessionId: string;
}): ReactNode {
  const { agents } = useSetup();
  const { isFound } = useProfile(editor);
  const hasFailed = useOperations(sessionId, 'failed').length > 0;
  return hasFailed && !agents.some((agent) => isFound(agent)) && <AgentChoices editor={editor} />;
}
