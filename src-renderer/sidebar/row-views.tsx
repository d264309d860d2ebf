import { Bookmark, PencilLine, Plus } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { DraftSummary } from '#contract/draft';
import type { Session, Workspace } from '#contract/session';
import { IconButton } from '../ui/button';
import { useMenu } from '../ui/menu';
import { StatusIcon, statusLabels } from '../ui/status';
import { useStores } from '../use-stores';

const row =
  'flex h-7 w-full items-center gap-2 rounded-md px-2 text-left hover:bg-hover aria-[current=page]:bg-chosen';

export const WorkspaceRow = memo(function WorkspaceRow({
  workspace,
}: {
  workspace: Workspace;
}): ReactNode {
  const { navigation } = useStores();
  const start = (): void => void navigation.newSession(workspace.id);
  const menu = useMenu(workspace.name, () => [{ label: 'New session', run: start }]);
  return (
    <>
      <div className="flex items-center pt-2 pl-2" onContextMenu={menu.open}>
        <h2
          className="min-w-0 flex-1 truncate text-xs font-medium text-soft"
          title={workspace.path ?? undefined}
        >
          {workspace.name}
        </h2>
        <IconButton icon={Plus} label={`Start a session in ${workspace.name}`} onClick={start} />
      </div>
      {menu.popup}
    </>
  );
});

export function DraftRow({ draft, isShown }: { draft: DraftSummary; isShown: boolean }): ReactNode {
  const { navigation } = useStores();
  const Icon = draft.role === 'kept' ? Bookmark : PencilLine;
  // An empty draft's row only marks where the user is. There is nothing to go back to.
  if (draft.preview === null) {
    return (
      <div aria-hidden className={`${row} bg-chosen text-soft`}>
        <Plus className="size-3.5" /> New
      </div>
    );
  }
  return (
    <button
      type="button"
      aria-current={isShown && 'page'}
      className={row}
      onClick={() => void navigation.open({ draftId: draft.id })}
    >
      <Icon className="size-3.5 text-accent" />
      Draft <span className="truncate text-soft">{draft.preview}</span>
    </button>
  );
}

interface SessionRowProps {
  readonly session: Session;
  readonly hasDraft: boolean;
  readonly isShown: boolean;
}

export const SessionRow = memo(function SessionRow({
  session,
  hasDraft,
  isShown,
}: SessionRowProps): ReactNode {
  const { navigation } = useStores();
  const status = session.status === 'stopped' ? 'idle' : session.status;
  const marks = [status !== 'idle' && statusLabels[status], hasDraft && 'Unsent text'].filter(
    Boolean,
  );

  return (
    <a
      href={`#${session.id}`}
      draggable={false}
      aria-current={isShown && 'page'}
      aria-description={marks.join(', ') || undefined}
      title={[session.title, ...marks].join('\n')}
      className={`${row} cursor-default`}
      onClick={(event) => {
        event.preventDefault();
        void navigation.open({ sessionId: session.id });
      }}
    >
      <span className="min-w-0 flex-1 truncate">{session.title}</span>
      {hasDraft && <PencilLine className="size-3.5 text-accent" />}
      <StatusIcon status={status} />
    </a>
  );
});
