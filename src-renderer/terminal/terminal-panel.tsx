import { ChevronDown, MessageSquarePlus, Plus, RotateCw, Search, Square } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { isLive, type TerminalTab } from '#contract/terminal';
import { unlessOutdated } from '../base/unless-outdated';
import { useStoreOf } from '../base/use-store-of';
import { Button, IconButton } from '../ui/button';
import { terminalShortcut } from '../ui/keys';
import { Spinner } from '../ui/status';
import { RunCommands } from './run-commands';
import { TerminalFind } from './terminal-find';
import { TerminalScreen } from './terminal-screen';
import { TerminalTabs } from './terminal-tabs';
import { Terminals } from './terminals';
import type { XtermView } from './xterm-view';

export interface TerminalPanelProps {
  readonly folderId: string;
  readonly onAddToMessage: (text: string) => void;
}

export default function TerminalPanel({ folderId, onAddToMessage }: TerminalPanelProps): ReactNode {
  const terminals = useStoreOf(Terminals);
  const runs = useStoreOf(RunCommands);
  const tabs = useStore(terminals.state, (state) => state.tabs).filter(
    (one) => one.folderId === folderId,
  );
  const shownId = useStore(terminals.state, ({ shown }) => shown[folderId]);
  const tab = tabs.find(({ id }) => id === shownId);
  const [view, setView] = useState<XtermView | null>(null);
  // The find field is tied to one view. Otherwise it would reopen in the next tab and take the focus.
  const [find, setFind] = useState<{ view: XtermView; openings: number } | null>(null);

  const shortcuts = {
    F: () => setFind(view && { view, openings: (find?.openings ?? 0) + 1 }),
    A: () => view && onAddToMessage(view.excerpt()),
    T: () => void terminals.openShell(),
  };

  return (
    <>
      <div className="flex h-9 shrink-0 items-center gap-0.5 px-2">
        <TerminalTabs tabs={tabs} shownId={shownId} />
        <IconButton
          icon={Plus}
          label="New terminal"
          title={`New terminal (${terminalShortcut('T')})`}
          className="mr-auto"
          onClick={shortcuts.T}
        />
        {tab?.kind === 'run' && isLive(tab) && (
          <>
            <IconButton
              icon={RotateCw}
              label={`Restart ${tab.name}`}
              onClick={() => void runs.start(tab.name, { restarts: true })}
            />
            <IconButton
              icon={Square}
              label={`Stop ${tab.name}`}
              className="[&_svg]:size-3 [&_svg]:fill-current"
              onClick={() => void terminals.stop(tab.id)}
            />
          </>
        )}
        <IconButton
          icon={MessageSquarePlus}
          label="Add to message"
          title={`Add the selection, or else the last lines, to the message (${terminalShortcut('A')})`}
          onClick={shortcuts.A}
        />
        <IconButton
          icon={Search}
          label="Find in the terminal"
          title={`Find (${terminalShortcut('F')})`}
          onClick={shortcuts.F}
        />
        <IconButton icon={ChevronDown} label="Hide the terminal" onClick={() => terminals.hide()} />
      </div>
      <div className="relative min-h-0 flex-1">
        {tab && (
          <TerminalScreen
            key={`${tab.id} ${tab.generation}`}
            tab={tab}
            shortcuts={shortcuts}
            onView={setView}
          />
        )}
        {find && find.view === view && <TerminalFind {...find} onClose={() => setFind(null)} />}
      </div>
      {tab && <TabStatus key={tab.id} tab={tab} />}
    </>
  );
}

/** Says why nothing runs in the tab. It also starts the shell of a tab from an earlier launch. */
function TabStatus({ tab: { id, kind, name, state } }: { tab: TerminalTab }): ReactNode {
  const terminals = useStoreOf(Terminals);
  const runs = useStoreOf(RunCommands);
  const [refusal, setRefusal] = useState<string | null>(null);
  const isRestored = state.phase === 'restored';
  useEffect(() => {
    if (!isRestored) return;
    return unlessOutdated(
      terminals.reviveShell(id),
      (reply) => reply.ok || setRefusal(reply.message),
    );
  }, [terminals, id, isRestored]);

  const restart = async (): Promise<void> => {
    if (kind === 'run') return runs.start(name);
    terminals.select(id);
    const reply = await terminals.reviveShell(id);
    setRefusal(reply.ok ? null : reply.message);
  };
  if (state.phase === 'running') return null;
  const reason = refusal ?? (state.phase === 'ended' && state.reason);
  if (!reason || state.phase === 'starting') {
    return (
      <p className="absolute right-4 bottom-2 flex items-center gap-2 text-xs text-soft">
        <Spinner /> Starting…
      </p>
    );
  }
  const hasFailed = refusal !== null || (state.phase === 'ended' && state.hasFailed);
  return (
    <div className="flex shrink-0 items-center gap-2 border-t py-1 pr-2 pl-4">
      <p
        role="status"
        className={`min-w-0 flex-1 select-text ${hasFailed ? 'text-danger' : 'text-soft'}`}
      >
        {reason}
      </p>
      <Button onClick={() => void restart()}>{kind === 'run' ? 'Restart' : 'Start a shell'}</Button>
    </div>
  );
}
