import { Ellipsis, GitFork, PanelLeft } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { CheckButtons } from '../checks/check-buttons';
import type { Session, Usage } from '#contract/session';
import { useStoreOf } from '../base/use-store-of';
import { ChangesButton } from '../panel/changes-button';
import { useChangeSummary } from '../review/use-change-summary';
import type { DraftEditor } from '../composer/draft-editor';
import { needingUser } from '../library/attention';
import { Library } from '../library/library';
import { ProjectActions } from '../library/project-actions';
import { SessionActions } from '../library/session-actions';
import { useSession, useWorkspace } from '../library/use-library';
import { WorktreeActions } from '../worktrees/worktree-actions';
import { Navigation } from '../navigation/navigation';
import { Commands } from '../palette/commands';
import { RunButton } from '../terminal/run-button';
import { TerminalButton } from '../terminal/terminal-button';
import { afterFrame } from '../ui/after-frame';
import { Button, IconButton } from '../ui/button';
import { useMenu } from '../ui/menu';
import { StatusIcon, statusLabels } from '../ui/status';
import { useMarkRead } from './use-mark-read';
import { WorktreeButton } from '../worktrees/worktree-button';

export function PageHeader({
  editor,
  folderId,
}: {
  editor: DraftEditor;
  folderId: string;
}): ReactNode {
  const { workspaceId, sessionId } = useStore(editor.state, ({ stored }) => stored);
  const sessions = useStoreOf(SessionActions);
  const projects = useStoreOf(ProjectActions);
  const worktrees = useStoreOf(WorktreeActions);
  const workspace = useWorkspace(workspaceId);
  const session = useSession(sessionId);
  const library = useStoreOf(Library);
  const commands = useStoreOf(Commands).byId;
  const needing = useStore(library.state, (state) => needingUser(state.sessions).length);
  const isSidebarHidden = useStore(library.state, ({ sidebar }) => sidebar.isHidden);
  const title = session?.title ?? 'Draft';
  const status = session?.status ?? 'idle';
  const ofWorkspace = workspace ? projects.actionsFor(workspace, sessionId) : [];
  const ofWorktree = () => (session && workspace ? worktrees.actionsFor(session, workspace) : []);
  const menu = useMenu('Actions', () =>
    [session ? sessions.actionsFor([session]) : [], ofWorktree(), ofWorkspace]
      .filter((group) => group.length > 0)
      .flatMap((group, index) => (index > 0 ? ['separator' as const, ...group] : group)),
  );

  useMarkRead(sessionId);
  useChangeSummary(editor.id);
  useEffect(() => {
    document.title = `${needing > 0 ? `(${needing}) ` : ''}${title} — Holdfast`;
  }, [title, needing]);
  useEffect(
    () => afterFrame(() => void navigator.setAppBadge(needing).catch(console.warn)),
    [needing],
  );

  return (
    <header className="@container flex h-11 shrink-0 items-center gap-2 border-b px-4">
      {isSidebarHidden && (
        <IconButton
          icon={PanelLeft}
          label="Show the sidebar"
          className="-ml-2"
          onClick={commands.sidebar}
        />
      )}
      <span
        className="max-w-48 shrink-0 truncate text-soft @max-lg:hidden"
        title={workspace?.path ?? undefined}
      >
        {workspace?.name}
      </span>
      <span aria-hidden className="text-edge @max-lg:hidden">
        /
      </span>
      <h1 className="min-w-0 flex-1 truncate font-medium">{title}</h1>
      {session?.shelf === 'archived' && (
        <span className="rounded bg-well px-1.5 text-xs text-soft">Archived</span>
      )}
      {session?.parentId && <Parent session={session} />}
      {session?.worktree && <WorktreeButton worktree={session.worktree} actions={ofWorktree} />}
      {(session ?? workspace?.path) && <ChangesButton session={session} />}
      <div className="flex min-w-14 items-center justify-end @max-xs:-mx-2">
        {workspace?.path && (
          <RunButton
            folderId={folderId}
            projectPath={workspace.path}
            isLocal={workspace.connection === null}
          />
        )}
        <TerminalButton folderId={folderId} />
      </div>
      {workspace?.path && (
        <div className="-ml-2 flex shrink-0 items-center @max-xs:hidden">
          <CheckButtons draftId={editor.id} projectPath={workspace.path} />
        </div>
      )}
      {session?.usage && <UsageMeter usage={session.usage} />}
      <span
        role="status"
        aria-label="Session status"
        className="flex shrink-0 items-center gap-1.5 pl-2 text-soft @max-xs:pl-0"
      >
        <StatusIcon status={status} />
        {statusLabels[status]}
      </span>
      {(session ?? workspace?.path) && (
        <IconButton icon={Ellipsis} label="Actions" className="-mr-2" {...menu.trigger} />
      )}
      {menu.popup}
    </header>
  );
}

function Parent({ session }: { session: Session }): ReactNode {
  const navigation = useStoreOf(Navigation);
  const { parentId, parentTitle } = session;
  const label = `Forked from ${parentTitle ?? 'a session that is not here'}`;
  return (
    <Button
      look="quiet"
      className="max-w-[30%] min-w-8 text-xs disabled:opacity-100"
      title={label}
      disabled={!parentTitle}
      onClick={() => parentId && void navigation.open({ sessionId: parentId })}
    >
      <GitFork className="size-3.5" />{' '}
      <span className={session.worktree ? 'sr-only' : 'truncate'}>{label}</span>
    </Button>
  );
}

function UsageMeter({ usage: { used, size, cost } }: { usage: Usage }): ReactNode {
  const percent = size > 0 ? Math.min(100, Math.round((used / size) * 100)) : 0;
  const tokens = `${used.toLocaleString()} of ${size.toLocaleString()} tokens`;
  return (
    <span
      className="flex shrink-0 items-center gap-2 text-xs text-soft tabular-nums @max-md:sr-only"
      title={`Context: ${tokens}`}
    >
      <span
        role="meter"
        aria-label="Context used"
        aria-valuenow={percent}
        aria-valuetext={tokens}
        className="h-1 w-10 overflow-hidden rounded-full bg-chosen @max-lg:hidden"
      >
        <span
          className={`block h-full ${percent > 80 ? 'bg-warn' : 'bg-soft'}`}
          style={{ width: `${percent}%` }}
        />
      </span>
      <span>
        {percent}%
        {cost && cost.amount > 0 && (
          <span className="@max-lg:hidden">{` · ${cost.amount.toFixed(2)} ${cost.currency}`}</span>
        )}
      </span>
    </span>
  );
}
