import { Check, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { isLocalServer, type ListedModel, type ProviderView } from '#contract/settings';
import { useStoreOf } from '../base/use-store-of';
import { Button, IconButton } from '../ui/button';
import { Form, TextField } from '../ui/form';
import { Spinner } from '../ui/status';
import { KeyField } from './key-field';
import { ModelForm } from './model-form';
import { SettingsStore } from './settings-store';
import { useSettingsForm } from './use-settings';

type Panel = 'edit' | 'works' | { readonly models: readonly ListedModel[] | null } | null;

export function ProviderCard({
  provider,
  hasKeyStore,
}: {
  provider: ProviderView;
  hasKeyStore: boolean;
}): ReactNode {
  const settings = useStoreOf(SettingsStore);
  const { make, set, problem, isBusy } = useSettingsForm();
  const [panel, setPanel] = useState<Panel>(null);
  const { id: providerId, baseUrl, models, hasKey, apiKeyEnv } = provider;
  const list = () => make(settings.listModels(providerId));
  const setKey = (key: string | null) => make(settings.setKey(providerId, key));

  async function test(): Promise<void> {
    setPanel(null);
    const model = models[0] && `${providerId}/${models[0].id}`;
    const answer = await (model ? make(settings.testModel(model)) : list());
    if (answer !== undefined) setPanel('works');
  }

  async function offerModels(): Promise<void> {
    const listed = await list();
    setPanel({
      models: listed?.filter(({ id }) => !models.some((model) => model.id === id)) ?? null,
    });
  }

  async function save(field: (name: string) => string): Promise<void> {
    if (!(await set(['providers', providerId, 'baseUrl'], field('address')))) return;
    if (!field('key') || (await setKey(field('key'))) !== undefined) setPanel(null);
  }

  const keySource = hasKey ? 'key entered' : apiKeyEnv ? `key from ${apiKeyEnv}` : 'no key';
  return (
    <section aria-label={providerId} className="space-y-3 rounded-lg border p-3">
      <div className="min-w-0">
        <h3 className="font-medium">{providerId}</h3>
        <p className="text-xs wrap-anywhere text-soft">{`${baseUrl} · ${keySource}`}</p>
      </div>
      <ul aria-label="Models" className="flex flex-wrap gap-1.5 empty:hidden">
        {models.map(({ id }, index) => (
          <li key={index} className="flex min-w-0 items-center rounded-md bg-well pl-2">
            <span className="truncate">{id}</span>
            <IconButton
              icon={X}
              label={`Remove ${id}`}
              disabled={isBusy}
              onClick={() => void set(['providers', providerId, 'models', index])}
            />
          </li>
        ))}
      </ul>
      <div className="flex flex-wrap items-center gap-2">
        <Button onClick={() => void offerModels()}>List models</Button>
        <Button onClick={() => void test()}>Test connection</Button>
        <Button onClick={() => setPanel(panel === 'edit' ? null : 'edit')}>Edit</Button>
        <Button
          onClick={() =>
            void set(['providers', providerId]).then((isGone) => isGone && setKey(null))
          }
        >
          Remove
        </Button>
        {isBusy && <Spinner />}
        <span role="status" className="flex items-center gap-1 text-good">
          {panel === 'works' && (
            <>
              <Check /> It works.
            </>
          )}
        </span>
      </div>
      {problem}
      {panel === 'edit' && (
        <Form className="space-y-3 border-t pt-3" onSubmit={save}>
          <TextField label="Address" name="address" type="url" required defaultValue={baseUrl} />
          <KeyField
            hasKeyStore={hasKeyStore}
            isRequired={false}
            placeholder={hasKey ? 'Unchanged' : ''}
          />
          <div className="flex gap-2">
            <Button type="submit" look="primary">
              Save
            </Button>
            {hasKey && <Button onClick={() => void setKey(null)}>Forget the key</Button>}
          </div>
        </Form>
      )}
      {panel && typeof panel === 'object' && (
        <ModelForm
          providerId={providerId}
          models={panel.models}
          isLocal={isLocalServer({ baseUrl })}
          action="Add model"
          onAdded={() => setPanel(null)}
        />
      )}
    </section>
  );
}
