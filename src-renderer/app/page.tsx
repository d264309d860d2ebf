import { useEffect, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { isPlanAsk } from '#contract/session';
import { AsideDock } from '../aside/aside-dock';
import { Checks } from '../checks/checks';
import { Library } from '../library/library';
import { useStoreOf } from '../base/use-store-of';
import { Attachments } from '../composer/attachments';
import type { DraftEditor } from '../composer/draft-editor';
import { DropZone } from '../composer/drop-zone';
import { useShownEditor } from '../composer/use-shown-editor';
import { ShownFolderContext } from '../content/shown-folder';
import { useSetup } from '../library/use-library';
import { Panel } from '../navigation/panel';
import { Standings } from '../publishing/standings';
import { TerminalDock } from '../terminal/terminal-dock';
import { Terminals } from '../terminal/terminals';
import { TranscriptStore } from '../transcript/transcript-store';
import { Undoing } from '../undo/undoing';
import { useHasDrawn } from '../ui/after-frame';
import { Callout } from '../ui/callout';
import { focusComposer } from '../ui/composer-focus';
import { ErrorBoundary } from '../ui/error-boundary';
import { onDemand } from '../ui/on-demand';
import { SetupOffer } from './agent-choices';
import { DockedComposer } from './docked-composer';
import { PageHeader } from './page-header';
import { useFolderId } from './use-folder-id';
import { useShownFolder } from './use-shown-folder';
import { Welcome } from './welcome';

const Transcript = onDemand(() => import('../transcript/transcript'));
const UnfinishedUndoOffer = onDemand(() => import('../undo/unfinished-undo'));
const SidePanel = onDemand(() => import('../panel/side-panel'));
const DraftActionRow = onDemand(() => import('../publishing/draft-action-row'));
const CheckNotices = onDemand(() => import('../checks/check-notices'));
const SessionDock = onDemand(() => import('./session-dock'));

/**
 * The page stays mounted when the user switches drafts, which keeps switching fast. Any child that holds
 * state for one draft therefore needs a key.
 */
export function Page(): ReactNode {
  const editor = useShownEditor();
  const sessionId = useStore(editor.state, ({ stored }) => stored.sessionId);
  const { problems } = useSetup();
  const { unfinished } = useStore(useStoreOf(Undoing).state);

  const hasPanel = useStore(useStoreOf(Panel).layout, ({ isOpen }) => isOpen);
  const hasCheck = useStore(useStoreOf(Checks).state, ({ view }) => view !== null);
  const isRunning = useStore(
    useStoreOf(Library).state,
    ({ sessions }) => !!sessions.get(sessionId ?? '')?.turnId,
  );
  const hasPlan = useStore(useStoreOf(TranscriptStore).state, ({ activity }) =>
    isPlanAsk(activity?.asks[0]),
  );
  const hasDrawn = useHasDrawn();
  const folder = useShownFolder(editor);
  const folderId = useFolderId(editor);
  const hasTerminal = useStore(useStoreOf(Terminals).state, ({ shown }) => folderId in shown);
  const attachments = useStoreOf(Attachments);
  const attachOutput = (text: string): void => {
    attachments.addPaste(editor, text, 'Terminal output.txt');
    focusComposer();
  };

  return (
    <ShownFolderContext value={folder}>
      <main className="flex min-w-0 flex-1 flex-col [anchor-name:--page] in-data-panel:min-w-[min(420px,50vw)]">
        <PageHeader editor={editor} folderId={folderId} />
        {/* A long plan takes this space. The conversation then hides, instead of showing as a sliver. */}
        <div
          className={`relative flex-1 contain-strict [container-type:size] ${hasPlan ? 'min-h-3 *:[@container(height<6rem)]:invisible' : 'min-h-16'}`}
        >
          <ErrorBoundary key={editor.id} what="The transcript">
            <Conversation sessionId={sessionId} editor={editor} />
          </ErrorBoundary>
        </div>
        <div className="column flex min-h-0 flex-col gap-2 pb-4">
          <div className="flex min-h-0 flex-col gap-2 overflow-y-auto *:shrink-0 empty:hidden">
            {problems.length > 0 && (
              <Callout tone="warning" role="alert">
                {problems.slice(0, 5).join('\n')}
              </Callout>
            )}
            {unfinished.map((undo) => (
              <UnfinishedUndoOffer key={undo.id} undo={undo} />
            ))}
            <ErrorBoundary key={editor.id} what="The queue">
              {!sessionId && <DraftAction workspaceId={editor.stored.workspaceId} />}
              {hasCheck && !isRunning && <CheckNotices sessionId={sessionId} />}
              {sessionId && <SetupOffer editor={editor} sessionId={sessionId} />}
              {sessionId && <SessionDock sessionId={sessionId} />}
            </ErrorBoundary>
          </div>
          <AsideDock editor={editor} />
          <DockedComposer editor={editor} />
        </div>
        {hasTerminal && hasDrawn && (
          <TerminalDock folderId={folderId} onAddToMessage={attachOutput} />
        )}
        <DropZone editor={editor} />
      </main>
      {hasPanel && hasDrawn && (
        <ErrorBoundary key={editor.id} what="The side panel">
          {/* A first message can move the draft to a worktree, where the project's edits do not belong. */}
          <SidePanel key={folderId} editor={editor} />
        </ErrorBoundary>
      )}
    </ShownFolderContext>
  );
}

function DraftAction({ workspaceId }: { workspaceId: string }): ReactNode {
  const standings = useStoreOf(Standings);
  const action = useStore(standings.state, ({ actions }) => actions[workspaceId]);
  useEffect(() => void standings.loadAction(workspaceId), [standings, workspaceId]);
  return action && <DraftActionRow action={action} />;
}

function Conversation(props: { sessionId: string | null; editor: DraftEditor }): ReactNode {
  const { sessionId, editor } = props;
  // Delay the transcript by a frame, so that the Composer appears first.
  const hasDrawn = useHasDrawn();
  if (!sessionId) return <Welcome editor={editor} />;
  return hasDrawn && <Transcript sessionId={sessionId} editor={editor} />;
}
