import { SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { commands } from '#contract/commands';
import { useStoreOf } from '../base/use-store-of';
import { Button, IconButton } from '../ui/button';
import { Terminals } from './terminals';

export function TerminalButton({ folderId }: { folderId: string }): ReactNode {
  const terminals = useStoreOf(Terminals);
  const isOpen = useStore(terminals.state, ({ shown }) => folderId in shown);
  const isBusy = useStore(terminals.state, ({ tabs }) =>
    tabs.some((tab) => tab.folderId === folderId && tab.kind !== 'run' && tab.programs.length > 0),
  );
  return (
    <IconButton
      icon={SquareTerminal}
      label="Terminal"
      data-part="terminal"
      data-command="terminal"
      title={`Terminal (${commands.terminal.keys})`}
      aria-expanded={isOpen}
      aria-description={isBusy ? 'A program is running' : undefined}
      className={isBusy ? '[&_svg]:text-good' : ''}
      onClick={() => (isOpen ? terminals.hide() : terminals.open())}
    />
  );
}

export function RunInTerminalButton(props: { look?: 'quiet'; onClick: () => unknown }): ReactNode {
  return (
    <Button look={props.look} onClick={props.onClick}>
      <SquareTerminal className="size-3.5" /> Run in terminal
    </Button>
  );
}
