import { Bookmark, ChevronRight, PencilLine, Plus, Server, ServerOff } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { useStore } from 'zustand';
import type { DraftSummary } from '#contract/draft';
import type { ConnectionState, Workspace } from '#contract/session';
import { useStoreOf } from '../base/use-store-of';
import { Library } from '../library/library';
import { ProjectActions } from '../library/project-actions';
import { SetupStore } from '../library/setup-store';
import { Navigation } from '../navigation/navigation';
import { RunningMark } from '../terminal/running-mark';
import { IconButton } from '../ui/button';
import { useMenu } from '../ui/menu';

const connectionLooks: Record<ConnectionState, { label: string; colour: string }> = {
  connecting: { label: 'Connecting', colour: 'text-warn' },
  connected: { label: 'Connected', colour: 'text-good' },
  disconnected: { label: 'Not connected', colour: 'text-soft' },
};

export const WorkspaceRow = memo(function WorkspaceRow({
  workspace,
}: {
  workspace: Workspace;
}): ReactNode {
  const navigation = useStoreOf(Navigation);
  const projects = useStoreOf(ProjectActions);
  const setup = useStoreOf(SetupStore);
  const { id, name, path, connection } = workspace;
  const library = useStoreOf(Library);
  const isFolded = useStore(library.state, ({ sidebar }) => sidebar.folded.includes(id));
  const start = (): void => void navigation.newSession(id);
  const connect = (): void => setup.findAgents(id);
  const menu = useMenu(name, () => [
    { label: 'New session', run: start },
    ...(connection === 'disconnected' ? [{ label: 'Connect', run: connect }] : []),
    ...projects.actionsFor(workspace, null),
  ]);
  const ConnectionIcon = connection === 'disconnected' ? ServerOff : Server;

  return (
    <>
      <div className="flex items-center gap-1 pt-2 pl-2 text-xs" onContextMenu={menu.open}>
        <h2 className="min-w-0 flex-1 font-medium text-soft" title={path ?? undefined}>
          <button
            type="button"
            aria-expanded={!isFolded}
            className="group flex h-7 w-full items-center gap-1 rounded-md hover:text-ink"
            onClick={() => library.toggleFolded(id)}
          >
            <span className="truncate">{name}</span>
            <ChevronRight
              className={`size-3 ${isFolded ? '' : 'rotate-90 opacity-0 group-hover:opacity-100 group-focus-visible:opacity-100'}`}
            />
          </button>
        </h2>
        <RunningMark folderId={id} />
        {connection && (
          <span
            className={`flex items-center gap-1 ${connectionLooks[connection].colour}`}
            title={path ?? undefined}
          >
            <ConnectionIcon className="size-3" />
            {connectionLooks[connection].label}
          </span>
        )}
        <IconButton icon={Plus} label={`Start a session in ${name}`} onClick={start} />
      </div>
      {menu.popup}
    </>
  );
});

export function DraftRow({ draft, isShown }: { draft: DraftSummary; isShown: boolean }): ReactNode {
  const navigation = useStoreOf(Navigation);
  const Icon = draft.role === 'kept' ? Bookmark : PencilLine;
  // An empty draft's row only marks the current page, so it is not a button.
  if (draft.preview === null) {
    return (
      <div aria-hidden className="side-row bg-chosen text-soft">
        <Plus className="size-3.5" /> New
      </div>
    );
  }
  return (
    <button
      type="button"
      aria-current={isShown && 'page'}
      className="side-row"
      onClick={() => void navigation.open({ draftId: draft.id })}
    >
      <Icon className="size-3.5 text-accent" />
      Draft <span className="truncate text-soft">{draft.preview}</span>
    </button>
  );
}
