import { useState, type ReactNode } from 'react';
import type { SignInMethod } from '#contract/operation';
import { useStoreOf } from '../base/use-store-of';
import { RunInTerminalButton } from '../terminal/terminal-button';
import { Button } from '../ui/button';
import { CopyButton } from '../ui/copy-button';
import { Form, TextField } from '../ui/form';
import { Operations } from './operations';

export function SignIn({
  method,
  onChoose,
  onRunInTerminal,
}: {
  method: SignInMethod;
  onChoose: () => void;
  onRunInTerminal: () => void;
}): ReactNode {
  const operations = useStoreOf(Operations);
  const [asksForKey, setAsksForKey] = useState(false);
  const { name, description, command, program, keyVariable } = method;
  const choose = async (key = ''): Promise<void> => {
    if (await operations.setAgentKey(method, key)) onChoose();
  };

  if (command !== null) {
    return (
      <div>
        {name}: once this command succeeds in Holdfast’s terminal, the message is sent. If you run
        it elsewhere, choose Retry.
        <p className="mt-1 flex items-center gap-1 rounded-md bg-page pl-2">
          <code className="verbatim flex-1">{command}</code>
          <CopyButton text={command} label="Copy command" />
          {program && <RunInTerminalButton onClick={onRunInTerminal} />}
        </p>
      </div>
    );
  }
  if (asksForKey) {
    const hint = `The agent is given it as ${keyVariable}. Leave it empty if the agent has one already.`;
    return (
      <Form onSubmit={(field) => choose(field('key'))}>
        <TextField label={name} hint={hint} name="key" type="password" autoFocus />
        <Button type="submit" look="primary">
          Sign in
        </Button>
      </Form>
    );
  }
  return (
    <p className="flex flex-wrap items-center gap-2 text-soft">
      <Button
        className="text-ink"
        onClick={() => (keyVariable ? setAsksForKey(true) : void choose())}
      >
        {name}
      </Button>
      {description}
    </p>
  );
}
