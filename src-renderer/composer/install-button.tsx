import { useState, type ReactNode } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { SetupStore } from '../library/setup-store';
import { Button } from '../ui/button';

export function InstallButton({ agentId }: { agentId: string }): ReactNode {
  const setup = useStoreOf(SetupStore);
  const [isAsked, setAsked] = useState(false);
  const start = (): void => {
    setAsked(true);
    void setup.install(agentId);
  };
  return (
    <Button disabled={isAsked} onClick={start}>
      Install
    </Button>
  );
}
