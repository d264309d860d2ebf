import { useState, type ReactNode } from 'react';
import type { ListedModel } from '#contract/settings';
import { Button } from '../ui/button';
import { Form, SelectField, TextField } from '../ui/form';
import { useSettingsForm } from './use-settings';

interface ModelFormProps {
  readonly providerId: string;
  /** Null if the server gave no list, so that the model has to be typed. */
  readonly models: readonly ListedModel[] | null;
  readonly isLocal: boolean;
  readonly action: string;
  readonly onAdded: (model: string) => void;
}

export function ModelForm({
  providerId,
  models,
  isLocal,
  action,
  onAdded,
}: ModelFormProps): ReactNode {
  const { set, problem, isBusy } = useSettingsForm();
  const [chosen, setChosen] = useState(models?.[0]);

  async function add(field: (name: string) => string): Promise<void> {
    const id = field('model');
    const model = { id, ...(field('window') && { contextWindow: Number(field('window')) }) };
    if (await set(['providers', providerId, 'models', -1], model)) onAdded(`${providerId}/${id}`);
  }

  return (
    <Form className="space-y-3 border-t pt-3" onSubmit={(field) => isBusy || add(field)}>
      <div className="flex gap-2">
        {models?.length ? (
          <SelectField
            label="Model"
            name="model"
            autoFocus
            choices={models.map(({ id }) => ({ id, name: id }))}
            onChange={({ currentTarget }) => setChosen(models[currentTarget.selectedIndex])}
          />
        ) : (
          <TextField label="Model" name="model" required placeholder="Its exact name" />
        )}
        <TextField
          key={chosen?.id}
          label="Context window"
          name="window"
          type="number"
          min={1000}
          placeholder={`${chosen?.contextWindow ?? (isLocal ? 'In' : 128_000)} tokens`}
          hint={
            isLocal &&
            'Leave it empty for Ollama, llama.cpp and LM Studio, which are asked at each turn.'
          }
          defaultValue={isLocal ? undefined : chosen?.contextWindow}
        />
      </div>
      <Button type="submit" look="primary">
        {action}
      </Button>
      {problem}
    </Form>
  );
}
