import { GitBranch, GitFork, PanelLeft } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { useStore } from 'zustand';
import type { Session } from '#contract/session';
import { useStoreOf } from '../base/use-store-of';
import { CheckButtons } from '../checks/check-buttons';
import type { DraftEditor } from '../composer/draft-editor';
import { Library } from '../library/library';
import { useSession, useWorkspace } from '../library/use-library';
import { Navigation } from '../navigation/navigation';
import { Commands } from '../palette/commands';
import { ChangesButton } from '../panel/changes-button';
import { PreviewOffer } from '../preview/preview-offer';
import { ChangeSummaries } from '../review/change-summaries';
import { useChangeSummary } from '../review/use-change-summary';
import { RunButton } from '../terminal/run-button';
import { TerminalButton } from '../terminal/terminal-button';
import { IconButton } from '../ui/button';
import { StatusIcon, statusLabels } from '../ui/status';
import { WorktreeActions } from '../worktrees/worktree-actions';
import { WorktreeButton } from '../worktrees/worktree-button';
import { HeaderMenu } from './header-menu';
import { UsageMeter } from './usage-meter';
import { useHeaderOverflow } from './use-header-overflow';
import { useMarkRead } from './use-mark-read';
import { useWindowTitle } from './use-window-title';

interface PageHeaderProps {
  readonly editor: DraftEditor;
  readonly folderId: string;
}

/**
 * The title and the status always show. When space runs out, `data-part` elements overflow into the
 * Actions menu.
 */
export function PageHeader({ editor, folderId }: PageHeaderProps): ReactNode {
  const { workspaceId, sessionId } = useStore(editor.state, ({ stored }) => stored);
  const worktrees = useStoreOf(WorktreeActions);
  const commands = useStoreOf(Commands).byId;
  const workspace = useWorkspace(workspaceId);
  const session = useSession(sessionId);
  const isSidebarHidden = useStore(useStoreOf(Library).state, ({ sidebar }) => sidebar.isHidden);
  const header = useRef<HTMLElement>(null);
  const title = session?.title ?? 'Draft';
  const status = session?.status ?? 'idle';
  const projectPath = workspace?.path;
  const hasFolder = !!(session ?? projectPath);

  useMarkRead(sessionId);
  useChangeSummary(editor.id);
  useWindowTitle(title);
  useHeaderOverflow(header);

  return (
    <header ref={header} className="flex h-11 shrink-0 items-center border-b pr-2 pl-4">
      {isSidebarHidden && (
        <IconButton
          icon={PanelLeft}
          label="Show the sidebar"
          className="mr-1 -ml-2"
          onClick={commands.sidebar}
        />
      )}
      <span
        data-part="project"
        className="flex shrink-0 gap-2 pr-2"
        title={projectPath ?? undefined}
      >
        <span className="max-w-48 truncate text-soft">{workspace?.name}</span>
        <span aria-hidden className="text-edge">
          /
        </span>
      </span>
      <h1 className="min-w-0 truncate font-medium" title={title}>
        {title}
      </h1>
      {session?.shelf === 'archived' && (
        <span className="ml-2 rounded bg-well px-1.5 text-xs text-soft">Archived</span>
      )}
      <span
        role="status"
        aria-label="Session status"
        className="mr-auto flex shrink-0 items-center gap-1 px-2.5 text-xs text-soft"
      >
        <StatusIcon status={status} />
        {statusLabels[status]}
      </span>

      {session?.usage && <UsageMeter usage={session.usage} />}
      {session?.worktree && workspace ? (
        <WorktreeButton
          worktree={session.worktree}
          actions={() => worktrees.actionsFor(session, workspace)}
        />
      ) : (
        <Branch />
      )}
      <div data-actions="Header" className="flex shrink-0 items-center">
        {session?.parentId && <Parent session={session} />}
        {projectPath && <CheckButtons draftId={editor.id} projectPath={projectPath} />}
        {projectPath && <RunButton folderId={folderId} projectPath={projectPath} />}
        <PreviewOffer folderId={folderId} />
        <TerminalButton folderId={folderId} />
        {hasFolder && <ChangesButton session={session} />}
      </div>
      {hasFolder && <HeaderMenu header={header} session={session} workspace={workspace} />}
    </header>
  );
}

function Branch(): ReactNode {
  const branch = useStore(useStoreOf(ChangeSummaries).state, ({ summary }) => summary?.branch);
  if (!branch) return null;
  return (
    <span
      data-part="branch"
      className="flex max-w-44 shrink-0 items-center gap-1 px-2 text-xs text-soft"
      title={branch}
    >
      <GitBranch role="img" aria-label="Branch" className="size-3.5" />
      <span className="truncate">{branch}</span>
    </span>
  );
}

function Parent({ session: { parentId, parentTitle } }: { session: Session }): ReactNode {
  const navigation = useStoreOf(Navigation);
  return (
    <IconButton
      data-part="parent"
      icon={GitFork}
      label={`Forked from ${parentTitle ?? 'a session that is not here'}`}
      disabled={!parentTitle}
      onClick={() => parentId && void navigation.open({ sessionId: parentId })}
    />
  );
}
