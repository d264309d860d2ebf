import { Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '../ui/button';
import { Form, LinesField, TextField } from '../ui/form';
import { freeId, useSettingsForm } from './use-settings';

interface ProgramFormProps {
  readonly setting: 'agents' | 'mcpServers';
  readonly taken: readonly { id: string }[];
}

export function ProgramForm({ setting, taken }: ProgramFormProps): ReactNode {
  const { set, problem } = useSettingsForm();
  const [isOpen, setOpen] = useState(false);
  const [isRemote, setRemote] = useState(false);
  const isAgent = setting === 'agents';

  async function add(field: (name: string) => string): Promise<void> {
    const lines = (name: string): string[] =>
      field(name)
        .split('\n')
        .map((line) => line.trim())
        .filter(Boolean);
    const pairs = Object.fromEntries(lines('variables').map(pairOf));
    const [name, command] = [field('name'), field('command')];
    const program = { command, args: lines('arguments'), env: pairs };
    const entry: Record<string, string | string[] | Record<string, string | number>> = isAgent
      ? { name, ...program }
      : isRemote
        ? { url: command, headers: pairs, ...oauthIn(field) }
        : program;
    const id = freeId(name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-'), taken);
    if (await set([setting, id], entry)) setOpen(false);
  }

  if (!isOpen) {
    return (
      <Button
        onClick={() => {
          setRemote(false);
          setOpen(true);
        }}
      >
        <Plus /> {isAgent ? 'Add an agent' : 'Add a server'}
      </Button>
    );
  }
  return (
    <Form className="space-y-3 rounded-lg border p-3" onSubmit={add}>
      <div className="flex gap-2">
        <TextField label="Name" name="name" required autoFocus />
        <TextField
          label={isAgent ? 'Command' : 'Command or URL'}
          name="command"
          required
          onChange={({ target }) => setRemote(!isAgent && /^\s*https?:\/\//.test(target.value))}
        />
      </div>
      <div className="flex gap-2">
        <LinesField label="Arguments" name="arguments" hint="One on each line" />
        <LinesField
          label={isAgent ? 'Variables' : 'Variables or headers'}
          name="variables"
          hint="NAME=value, one on each line"
        />
      </div>
      {isRemote && (
        <div className="flex gap-2">
          <TextField
            label="OAuth client ID"
            name="clientId"
            placeholder="Only if the server asks for one"
          />
          <TextField
            label="OAuth callback port"
            name="callbackPort"
            type="number"
            min={1}
            max={65_535}
            placeholder="Any free port"
          />
        </div>
      )}
      {problem}
      <div className="flex gap-2">
        <Button type="submit" look="primary">
          Add
        </Button>
        <Button onClick={() => setOpen(false)}>Cancel</Button>
      </div>
    </Form>
  );
}

function oauthIn(field: (name: string) => string): Record<string, Record<string, string | number>> {
  const [clientId, port] = [field('clientId'), field('callbackPort')];
  const oauth = { ...(clientId && { clientId }), ...(port && { callbackPort: Number(port) }) };
  return clientId || port ? { oauth } : {};
}

/** Accepts `NAME=value`, and `Name: value` as HTTP headers are usually written. */
function pairOf(line: string): [string, string] {
  const [, name = line, value = ''] = /^(.*?)\s*[=:]\s*(.*)$/.exec(line) ?? [];
  return [name, value];
}
