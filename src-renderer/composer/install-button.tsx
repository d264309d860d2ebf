import type { ReactNode } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { SetupStore } from '../library/setup-store';
import { Button } from '../ui/button';

export function InstallButton({ agentId }: { agentId: string }): ReactNode {
  const setup = useStoreOf(SetupStore);
  // The second half of a double click would queue the command again.
  return (
    <Button onClick={({ detail }) => detail > 1 || void setup.install(agentId)}>Install</Button>
  );
}
