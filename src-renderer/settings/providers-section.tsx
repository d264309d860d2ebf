import { Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { builtinAgentId } from '#contract/profile';
import type { SettingsView } from '#contract/settings';
import { useSetup } from '../library/use-library';
import { Button } from '../ui/button';
import { SelectField } from '../ui/form';
import { ProviderCard } from './provider-card';
import { ProviderSetup } from './provider-setup';
import { useSettingsForm } from './use-settings';

export function ProvidersSection({ view }: { view: SettingsView }): ReactNode {
  const { set, problem } = useSettingsForm();
  const [isAdding, setAdding] = useState(view.providers.length === 0);
  const offered = useSetup().agents.find(({ id }) => id === builtinAgentId)?.offer?.model;

  if (isAdding) {
    return (
      <>
        <p className="text-soft">
          The built-in agent needs only a model: an API key, or a local server.
        </p>
        <ProviderSetup view={view} presetId="openai" onDone={() => setAdding(false)} />
        {view.providers.length > 0 && (
          <Button onClick={() => setAdding(false)}>Back to the providers</Button>
        )}
      </>
    );
  }
  return (
    <>
      {offered?.initial && (
        <SelectField
          label="Default model of the built-in agent"
          choices={offered.choices.map(({ id }) => ({ id, name: id }))}
          value={offered.initial}
          onChange={({ currentTarget }) => void set(['defaultModel'], currentTarget.value)}
        />
      )}
      {problem}
      {view.providers.map((provider) => (
        <ProviderCard key={provider.id} provider={provider} hasKeyStore={view.hasKeyStore} />
      ))}
      <Button onClick={() => setAdding(true)}>
        <Plus /> Add a provider
      </Button>
    </>
  );
}
