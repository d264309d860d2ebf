import { Play, X } from 'lucide-react';
import { useState, type KeyboardEvent, type ReactNode } from 'react';
import { isLive, type TerminalTab } from '#contract/terminal';
import { useStoreOf } from '../base/use-store-of';
import ConfirmDialog from '../ui/confirm-dialog';
import { Terminals } from './terminals';

const arrowSteps: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

interface TerminalTabsProps {
  readonly tabs: readonly TerminalTab[];
  readonly shownId: string | undefined;
}

export function TerminalTabs({ tabs, shownId }: TerminalTabsProps): ReactNode {
  const terminals = useStoreOf(Terminals);
  const [question, setQuestion] = useState<{ id: string; programs: readonly string[] } | null>(
    null,
  );
  const close = async (id: string): Promise<void> => {
    const programs = await terminals.close(id);
    if (programs.length > 0) setQuestion({ id, programs });
  };
  const onKey = ({ key, currentTarget }: KeyboardEvent, index: number): void => {
    if (key === 'Delete') void close(tabs[index]?.id ?? '');
    const next = (index + (arrowSteps[key] ?? 0) + tabs.length) % tabs.length;
    if (next === index) return;
    terminals.select(tabs[next]?.id ?? '', false);
    (currentTarget.parentElement?.children[next] as HTMLElement | undefined)?.focus();
  };

  return (
    <>
      {tabs.length > 0 && (
        <div
          role="tablist"
          aria-label="Terminals"
          className="flex min-w-0 gap-0.5 overflow-x-auto [scrollbar-width:none]"
        >
          {tabs.map((tab, index) => (
            <button
              key={tab.id}
              type="button"
              role="tab"
              aria-selected={tab.id === shownId}
              aria-keyshortcuts="Delete"
              tabIndex={tab.id === shownId ? 0 : -1}
              title={tab.programs.join('\n') || tab.name}
              className="group flex h-7 shrink-0 items-center gap-1.5 rounded-md pr-1 pl-2 text-xs text-soft hover:bg-hover aria-selected:bg-chosen aria-selected:text-ink"
              onClick={() => terminals.select(tab.id)}
              onAuxClick={({ button }) => button === 1 && void close(tab.id)}
              onKeyDown={(event) => onKey(event, index)}
            >
              {tab.kind === 'run' && (
                <Play className={`size-3 ${isLive(tab) ? 'fill-current text-good' : ''}`} />
              )}
              <span className="max-w-40 truncate">{tab.name}</span>
              {tab.ports[0] && <span className="text-good tabular-nums">:{tab.ports[0]}</span>}
              {/* A tab may not contain another control. From the keyboard, Delete closes the tab. */}
              <span
                aria-hidden
                title="Close"
                className="rounded p-0.5 opacity-0 group-hover:opacity-100 group-aria-selected:opacity-100 hover:bg-hover"
                onClick={(event) => {
                  event.stopPropagation();
                  void close(tab.id);
                }}
              >
                <X className="size-3" />
              </span>
            </button>
          ))}
        </div>
      )}
      {question && (
        <ConfirmDialog
          title="Close this terminal?"
          action="Close terminal"
          onConfirm={() => void terminals.close(question.id, true)}
          onClose={() => setQuestion(null)}
        >
          Closing it ends {question.programs.map((program) => `“${program}”`).join(', ')}.
        </ConfirmDialog>
      )}
    </>
  );
}
