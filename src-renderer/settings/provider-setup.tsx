import { useState, type ReactNode } from 'react';
import { isLocalServer, type ListedModel, type SettingsView } from '#contract/settings';
import { useStoreOf } from '../base/use-store-of';
import { Button } from '../ui/button';
import { Form, SelectField, TextField } from '../ui/form';
import { Spinner } from '../ui/status';
import { KeyField } from './key-field';
import { ModelForm } from './model-form';
import { presets } from './presets';
import { SettingsStore } from './settings-store';
import { freeId, useSettingsForm } from './use-settings';

interface ProviderSetupProps {
  readonly view: SettingsView;
  readonly presetId: string;
  /** Called with the chosen model, as `provider/model`. */
  readonly onDone: (model: string) => void;
}

/** Adds a provider: its address and key, and then one of the models that it lists. */
export function ProviderSetup({ view, onDone, ...initial }: ProviderSetupProps): ReactNode {
  const settings = useStoreOf(SettingsStore);
  const { make, set, problem, isBusy } = useSettingsForm();
  const [presetId, setPresetId] = useState(initial.presetId);
  const [added, setAdded] = useState<{
    providerId: string;
    isLocal: boolean;
    models: readonly ListedModel[] | null;
  }>();
  const {
    api = 'openai',
    baseUrl,
    needsKey = false,
  } = presets.find(({ id }) => id === presetId) ?? {};

  async function connect(field: (name: string) => string): Promise<void> {
    // Connecting again reuses the id of the first attempt, and never overwrites another provider.
    const providerId = added?.providerId ?? freeId(presetId, view.providers);
    if (!(await set(['providers', providerId], { api, baseUrl: field('address'), models: [] }))) {
      return;
    }
    const key = field('key') || null;
    if ((await make(settings.setKey(providerId, key))) === undefined) return;
    setAdded({
      providerId,
      isLocal: isLocalServer({ baseUrl: field('address') }),
      models: (await make(settings.listModels(providerId))) ?? null,
    });
  }

  /** Removes the half-added provider, which is useless without a model. */
  async function switchTo(otherId: string): Promise<void> {
    setPresetId(otherId);
    setAdded(undefined);
    if (!added) return;
    await make(settings.setKey(added.providerId, null));
    await set(['providers', added.providerId]);
  }

  return (
    <div className="space-y-3">
      <SelectField
        label="Provider"
        choices={presets}
        value={presetId}
        onChange={({ currentTarget }) => void switchTo(currentTarget.value)}
      />
      <Form key={presetId} onSubmit={(field) => isBusy || connect(field)}>
        <TextField label="Address" name="address" type="url" required defaultValue={baseUrl} />
        <KeyField
          hasKeyStore={view.hasKeyStore}
          isRequired={needsKey}
          placeholder={needsKey ? '' : 'Optional'}
        />
        <Button type="submit" look={added?.models ? 'plain' : 'primary'}>
          {isBusy && <Spinner />} Connect
        </Button>
      </Form>
      {problem}
      {added && (
        <ModelForm
          key={String(added.models?.length)}
          {...added}
          action="Use this model"
          onAdded={onDone}
        />
      )}
    </div>
  );
}
