import { X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { projectSettings } from '#contract/settings';
import { useSetup } from '../library/use-library';
import { Button, IconButton } from '../ui/button';
import { Form, TextField } from '../ui/form';
import { useSettingsForm } from './use-settings';

export function RunCommandFields({ path }: { path: string }): ReactNode {
  const { run = {} } = projectSettings(useSetup(), path);
  const { set, problem } = useSettingsForm();
  const [additions, setAdditions] = useState(0);
  const save = (name: string, line?: string): Promise<boolean> =>
    set(['projects', path, 'run', name], line);

  return (
    <>
      {problem}
      {Object.entries(run).map(([name, line]) => (
        <div key={name} className="flex items-end gap-1">
          <TextField
            label={`Run command “${name}”`}
            defaultValue={line}
            onChange={({ currentTarget: { value } }) =>
              value.trim() && void save(name, value.trim())
            }
          />
          <IconButton icon={X} label={`Remove ${name}`} onClick={() => void save(name)} />
        </div>
      ))}
      <Form
        key={additions}
        className="flex items-end gap-3"
        onSubmit={async (field) =>
          (await save(field('name'), field('line'))) && setAdditions(additions + 1)
        }
      >
        <TextField label="New Run command" name="name" placeholder="dev" maxLength={100} required />
        <TextField label="Its command line" name="line" placeholder="npm run dev" required />
        <Button type="submit">Add</Button>
      </Form>
    </>
  );
}
