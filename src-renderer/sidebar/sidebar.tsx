import { Archive, ArrowLeft, FolderOpen, Settings, SquarePen, X } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import { useStore } from 'zustand';
import { listedShelves } from '#contract/session';
import { sidebarWidths } from '#contract/limits';
import { useStoreOf } from '../base/use-store-of';
import { Library } from '../library/library';
import { SessionActions } from '../library/session-actions';
import { shelfLabels } from '../library/shelves';
import { Commands } from '../palette/commands';
import { useHasDrawn } from '../ui/after-frame';
import { Button, IconButton } from '../ui/button';
import { withModifier } from '../ui/keys';
import { ResizeEdge } from '../ui/resize-edge';
import { useMenu } from '../ui/menu';
import { ArchiveMerged } from './archive-merged';
import { SearchBox } from './search-box';
import { selectedSessions } from './selection';
import { SessionList } from './session-list';

export function Sidebar(): ReactNode {
  const commands = useStoreOf(Commands).byId;
  const library = useStoreOf(Library);
  const shelf = useStore(library.state, (state) => state.shelf);
  const width = useStore(library.state, (state) => state.sidebar.width);
  const hasDrawn = useHasDrawn();
  const shelves = useMenu('Show', () => [
    ...listedShelves.map((one) => ({
      label: shelfLabels[one],
      hint: one === 'deleted' ? 'Kept for a day' : null,
      isChosen: one === shelf,
      run: () => void library.showShelf(one),
    })),
    'separator',
    { label: 'Import sessions…', run: commands.import },
  ]);

  return (
    <aside
      aria-label="Sidebar"
      className="relative flex max-w-[40vw] max-[860px]:max-w-[27vw] min-w-32 shrink-0 flex-col border-r bg-side gives-way"
      style={{ width }}
      onKeyDown={moveByArrow}
    >
      <div className="flex h-11 shrink-0 items-center px-2">
        <Button
          look="quiet"
          className="w-full font-medium text-ink!"
          onClick={commands['new-session']}
        >
          <SquarePen /> <span className="truncate">New session</span>
          <kbd
            aria-hidden
            className="ml-auto font-sans text-xs font-normal text-soft max-sm:hidden"
          >
            {withModifier('N')}
          </kbd>
        </Button>
      </div>
      <SearchBox />
      {shelf !== 'active' && (
        <div className="mx-2 mt-2 flex items-center gap-0.5 font-medium">
          <IconButton
            icon={ArrowLeft}
            label="Back to active sessions"
            onClick={() => void library.showShelf('active')}
          />
          <span className="truncate">{shelfLabels[shelf]}</span>
        </div>
      )}
      <nav
        aria-label="Sessions"
        className="holds-virtual-list min-h-0 flex-1 overflow-y-auto px-2 pt-1 pb-2 contain-strict [overflow-anchor:none]"
      >
        {hasDrawn && <SessionList />}
      </nav>
      <ArchiveMerged />
      <SelectionBar />
      <div className="flex shrink-0 items-center gap-1 border-t p-2">
        <Button look="quiet" className="min-w-8 flex-1" onClick={commands['open-project']}>
          <FolderOpen /> <span className="truncate">Open project</span>
        </Button>
        <IconButton icon={Archive} label="Archive and import" {...shelves.trigger} />
        <IconButton icon={Settings} label="Settings" onClick={commands.settings} />
      </div>
      {shelves.popup}
      <ResizeEdge
        label="Sidebar width"
        edge="right"
        size={width}
        limits={sidebarWidths}
        onResize={(dragged) => library.resizeSidebar(dragged)}
        onDone={() => library.changeSidebar({})}
      />
    </aside>
  );
}

function SelectionBar(): ReactNode {
  const library = useStoreOf(Library);
  const sessions = useStoreOf(SessionActions);
  const count = useStore(library.state, ({ selected }) => selected.size);
  if (count === 0) return null;
  return (
    <div
      role="group"
      aria-label="Selected sessions"
      className="flex flex-wrap items-center gap-1.5 border-t p-2"
    >
      <div className="flex w-full items-center justify-between pl-1">
        {count} selected
        <IconButton icon={X} label="Clear the selection" onClick={() => library.select([])} />
      </div>
      {sessions
        .actionsFor(selectedSessions(library))
        .filter(({ label }) => !label.endsWith('…'))
        .map(({ label, run }) => (
          <Button key={label} onClick={run}>
            {label}
          </Button>
        ))}
    </div>
  );
}

function moveByArrow(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [
    ...event.currentTarget.querySelectorAll<HTMLElement>('input, :is(a, button).side-row'),
  ];
  const index = stops.indexOf(event.target as HTMLElement);
  if (!step || index < 0) return;
  event.preventDefault();
  stops[index + step]?.focus();
}
