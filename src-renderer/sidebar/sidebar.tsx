import { FolderOpen, Settings, SquarePen } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { Button, IconButton } from '../ui/button';
import { withModifier } from '../ui/keys';
import { useStores } from '../use-stores';
import { SessionList } from './session-list';

export function Sidebar(): ReactNode {
  const { commands, navigation } = useStores();
  const editor = useStore(navigation.state, (state) => state.editor);

  return (
    <aside
      aria-label="Sidebar"
      className="flex w-64 max-w-[32vw] shrink-0 flex-col border-r bg-side"
    >
      <div className="flex h-11 shrink-0 items-center px-2">
        <Button
          look="quiet"
          className="w-full font-medium text-ink!"
          onClick={commands['new-session']}
        >
          <SquarePen /> New session
          <kbd
            aria-hidden
            className="ml-auto font-sans text-xs font-normal text-soft max-sm:hidden"
          >
            {withModifier('N')}
          </kbd>
        </Button>
      </div>
      <nav
        aria-label="Sessions"
        className="min-h-0 flex-1 overflow-y-auto px-2 pb-2 contain-strict [overflow-anchor:none]"
      >
        {editor && <SessionList editor={editor} />}
      </nav>
      <div className="flex shrink-0 items-center gap-1 border-t p-2">
        <Button look="quiet" className="min-w-0 flex-1" onClick={commands['open-project']}>
          <FolderOpen /> <span className="truncate">Open project</span>
        </Button>
        <IconButton icon={Settings} label="Settings" onClick={commands.settings} />
      </div>
    </aside>
  );
}
