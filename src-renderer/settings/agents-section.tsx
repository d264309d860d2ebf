import type { ReactNode } from 'react';
import { builtinAgentId } from '#contract/profile';
import { localHostId } from '#contract/session';
import type { SettingsView } from '#contract/settings';
import { useStoreOf } from '../base/use-store-of';
import { InstallButton } from '../composer/install-button';
import { useSetup } from '../library/use-library';
import { Button } from '../ui/button';
import { SelectField } from '../ui/form';
import { ProgramForm } from './program-form';
import { ProgramRow } from './program-row';
import { SettingsStore } from './settings-store';
import { useSettingsForm } from './use-settings';

export function AgentsSection({ view }: { view: SettingsView }): ReactNode {
  const settings = useStoreOf(SettingsStore);
  const { agents, defaults } = useSetup();
  const { make, set, problem } = useSettingsForm();

  return (
    <>
      <SelectField
        label="Agent for new sessions"
        choices={defaults.agent ? agents : [{ id: '', name: 'None yet' }, ...agents]}
        value={defaults.agent ?? ''}
        onChange={({ currentTarget }) => void set(['defaultAgent'], currentTarget.value)}
      />
      {problem}
      <ul aria-label="Agents" className="divide-y rounded-lg border">
        {agents
          .filter(({ id }) => id !== builtinAgentId)
          .map(({ id, name, foundOn, programFoundOn, installCommand, canAddAccount }) => {
            const own = view.agents.find((agent) => agent.id === id);
            const isFound = foundOn[localHostId];
            const canInstall = isFound === false && installCommand;
            return (
              <ProgramRow key={id} name={name} detail={canInstall || own?.commandOrUrl}>
                {isFound && <span className="text-xs text-good">Installed</span>}
                {isFound === false && !canInstall && (
                  <span className="text-xs text-warn">Not found</span>
                )}
                {canInstall && programFoundOn[localHostId] && (
                  <span className="text-xs text-warn">Its ACP adapter is missing</span>
                )}
                {canInstall && <InstallButton agentId={id} />}
                {view.agentsWithKey.includes(id) && (
                  <Button onClick={() => void make(settings.forgetAgentKey(id))}>
                    Forget the key
                  </Button>
                )}
                {isFound && canAddAccount && (
                  <Button onClick={() => void make(settings.addAccount(id))}>Add an account</Button>
                )}
                {own && <Button onClick={() => void set(['agents', id])}>Remove</Button>}
              </ProgramRow>
            );
          })}
      </ul>
      <div className="flex flex-wrap items-start gap-2 [&>form]:w-full">
        <ProgramForm setting="agents" taken={agents} />
        <Button onClick={() => void make(settings.findAgents())}>Look again</Button>
      </div>
    </>
  );
}
