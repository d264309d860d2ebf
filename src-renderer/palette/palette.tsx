import { Command } from 'cmdk';
import { useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { needingUser } from '../library/attention';
import { Library } from '../library/library';
import { SessionSearch } from '../library/session-search';
import { inShelfOrder } from '../library/shelves';
import { Navigation } from '../navigation/navigation';
import { Overlays } from '../navigation/overlays';
import { Finder } from '../transcript/finder';
import { Dialog } from '../ui/dialog';
import { statusLabels } from '../ui/status';
import { usePaletteActions, type PaletteEntry } from './use-palette-actions';

const recentSessions = 20;

export default function Palette(): ReactNode {
  const overlays = useStoreOf(Overlays);
  const library = useStoreOf(Library);
  const navigation = useStoreOf(Navigation);
  const finder = useStoreOf(Finder);
  const sidebarSearch = useStoreOf(SessionSearch);
  const actions = usePaletteActions();
  const { workspaces, sessions } = useStore(library.state);
  const [search] = useState(() => sidebarSearch.another());
  const { query, hits } = useStore(search.state);
  const [chosen, setChosen] = useState('');

  const words = query.toLowerCase().split(/\s+/);
  const matches = (label: string): boolean =>
    words.every((word) => label.toLowerCase().includes(word));
  const needing = needingUser(sessions).filter(({ id }) => id !== navigation.draft?.sessionId);
  const recent = [...sessions.values()]
    .filter((session) => session.shelf === 'active' && !needing.includes(session))
    .sort(inShelfOrder);
  const found =
    hits ?? recent.slice(0, recentSessions).map((session) => ({ session, message: null }));

  const groups: Record<string, PaletteEntry[]> = {
    'Needs you': (query ? [] : needing).map(({ id, title, status }) => ({
      id: `needs ${id}`,
      label: title,
      hint: status === 'idle' ? 'Finished' : statusLabels[status],
      run: () => navigation.open({ sessionId: id }),
    })),
    Actions: actions.filter(({ label }) => matches(label)),
    Sessions: found.map((hit) => ({
      id: hit.session.id,
      label: hit.session.title,
      hint: hit.message?.snippet ?? workspaces.get(hit.session.workspaceId)?.name,
      run: () => finder.openHit(hit, query),
    })),
  };
  const entries = Object.values(groups).flat();
  const firstId = entries[0]?.id ?? '';

  return (
    <Dialog title="Command palette" isBare width="w-140" onClose={overlays.close}>
      <Command
        label="Command palette"
        loop
        shouldFilter={false}
        value={entries.some(({ id }) => id === chosen) ? chosen : firstId}
        onValueChange={setChosen}
        className="flex min-h-0 flex-col"
      >
        <Command.Input
          placeholder="Type a command, or words from a session"
          className="h-11 shrink-0 border-b px-4 text-base outline-none"
          onValueChange={(text) => search.setQuery(text)}
        />
        <Command.List className="max-h-96 overflow-y-auto p-1.5">
          <Command.Empty className="p-4 text-center text-soft">Nothing matches.</Command.Empty>
          {Object.entries(groups).map(
            ([heading, group]) =>
              group.length > 0 && (
                <Command.Group
                  key={heading}
                  heading={<span className="block px-2 py-1 text-xs text-soft">{heading}</span>}
                >
                  {group.map(({ id, label, hint, run }) => (
                    <Command.Item
                      key={id}
                      value={id}
                      className="menu-row"
                      onSelect={() => {
                        // The dialog has to be gone first, or it would take back the focus that `run` moves.
                        flushSync(overlays.close);
                        run();
                      }}
                    >
                      <span className="min-w-0 flex-1 truncate">{label}</span>
                      <span className="max-w-1/2 truncate text-xs text-soft">{hint}</span>
                    </Command.Item>
                  ))}
                </Command.Group>
              ),
          )}
        </Command.List>
      </Command>
    </Dialog>
  );
}
