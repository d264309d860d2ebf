import { useEffect, useState, type ReactNode } from 'react';
import { unlessOutdated } from '../base/unless-outdated';
import { useStoreOf } from '../base/use-store-of';
import { Overlays } from '../navigation/overlays';
import { Button } from '../ui/button';
import { Dialog, DialogButtons } from '../ui/dialog';
import { Form, TextField } from '../ui/form';
import { useRequest } from '../ui/use-request';
import { AfterTurnSwitch } from './after-turn-switch';
import { Checks } from './checks';

export default function ChooseCheckDialog({ path }: { path: string }): ReactNode {
  const checks = useStoreOf(Checks);
  const overlays = useStoreOf(Overlays);
  const { make, problem, isBusy } = useRequest();
  const [declared, setDeclared] = useState<readonly string[]>([]);
  const [typed, setTyped] = useState<string>();
  const [isAutomatic, setAutomatic] = useState(false);
  useEffect(
    () =>
      unlessOutdated(checks.listCommands(), (reply) => setDeclared(reply.ok ? reply.value : [])),
    [checks],
  );
  const command = typed ?? declared[0] ?? '';
  const canRun = !isBusy && command.trim() !== '';

  async function run(): Promise<void> {
    if (
      canRun &&
      (await make(checks.saveAndRun(path, command.trim(), isAutomatic))) !== undefined
    ) {
      overlays.close();
    }
  }

  return (
    <Dialog title="Choose the project’s check" width="w-130" onClose={overlays.close}>
      <Form onSubmit={run}>
        <p className="text-soft">
          Holdfast runs this command itself, and shows Passed only for the exact files on which it
          exited with 0.
        </p>
        <TextField
          label="Check command"
          autoFocus
          value={command}
          onChange={({ currentTarget }) => setTyped(currentTarget.value)}
        />
        {declared.length > 1 && (
          <div
            role="group"
            aria-label="Commands that the project declares"
            className="flex flex-wrap gap-1.5"
          >
            {declared.map((line) => (
              <Button
                key={line}
                aria-pressed={line === command}
                className="font-mono text-xs aria-pressed:border-accent"
                onClick={() => setTyped(line)}
              >
                {line}
              </Button>
            ))}
          </div>
        )}
        <AfterTurnSwitch isOn={isAutomatic} onChange={setAutomatic} />
        {problem}
        <DialogButtons disabled={!canRun} onCancel={overlays.close}>
          Run check
        </DialogButtons>
      </Form>
    </Dialog>
  );
}
