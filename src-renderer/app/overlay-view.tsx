import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { Overlays, type Overlay } from '../navigation/overlays';
import { TranscriptStore } from '../transcript/transcript-store';
import { ErrorBoundary } from '../ui/error-boundary';
import { onDemandWithKeys } from '../ui/on-demand';

const Palette = onDemandWithKeys(() => import('../palette/palette'));
const OpenFileDialog = onDemandWithKeys(() => import('../files/open-file-dialog'));
const ShortcutList = onDemandWithKeys(() => import('../palette/shortcut-list'));
const SettingsDialog = onDemandWithKeys(() => import('../settings/settings-dialog'));
const ProviderDialog = onDemandWithKeys(() => import('../settings/provider-dialog'));
const ProjectDialog = onDemandWithKeys(() => import('../sidebar/project-dialog'));
const RenameDialog = onDemandWithKeys(() => import('../sidebar/rename-dialog'));
const ImportDialog = onDemandWithKeys(() => import('../sidebar/import-dialog'));
const BringInDialog = onDemandWithKeys(() => import('../sidebar/bring-in-dialog'));
const UndoDialog = onDemandWithKeys(() => import('../undo/undo-dialog'));
const CommitDialog = onDemandWithKeys(() => import('../publishing/commit-dialog'));
const MergeDialog = onDemandWithKeys(() => import('../publishing/merge-dialog'));
const PullRequestDialog = onDemandWithKeys(() => import('../publishing/pull-request-dialog'));
const ApplyAndCommitDialog = onDemandWithKeys(
  () => import('../publishing/apply-and-commit-dialog'),
);
const QuestionDialog = onDemandWithKeys(() => import('../ui/question-dialog'));
const ChooseCheckDialog = onDemandWithKeys(() => import('../checks/choose-check-dialog'));
const CheckOutputDialog = onDemandWithKeys(() => import('../checks/check-output-dialog'));
const BranchDialog = onDemandWithKeys(() => import('../worktrees/branch-dialog'));
const RemovalDialog = onDemandWithKeys(() => import('../worktrees/removal-dialog'));

export function OverlayView(): ReactNode {
  const overlays = useStoreOf(Overlays);
  const transcript = useStoreOf(TranscriptStore);
  const { shown } = useStore(overlays.state);
  return (
    shown && (
      <ErrorBoundary key={shown.kind} what="The dialog">
        {dialogFor(shown, overlays, transcript)}
      </ErrorBoundary>
    )
  );
}

function dialogFor(overlay: Overlay, overlays: Overlays, transcript: TranscriptStore): ReactNode {
  switch (overlay.kind) {
    case 'palette':
      return <Palette />;
    case 'open-file':
      return <OpenFileDialog />;
    case 'shortcuts':
      return <ShortcutList />;
    case 'settings':
      return <SettingsDialog section={overlay.section} />;
    case 'provider':
      return <ProviderDialog presetId={overlay.presetId} />;
    case 'open-project':
      return <ProjectDialog />;
    case 'locate':
      return <ProjectDialog movedId={overlay.workspaceId} />;
    case 'rename':
      return <RenameDialog sessionId={overlay.sessionId} />;
    case 'rename-branch':
      return <BranchDialog sessionId={overlay.sessionId} />;
    case 'removal': {
      const [ask, ...asks] = overlay.asks;
      const next =
        asks.length > 0 ? () => overlays.open({ kind: 'removal', asks }) : overlays.close;
      return ask && <RemovalDialog key={ask.question.folderId} {...ask} onClose={next} />;
    }
    case 'undo':
      return (
        <UndoDialog
          sessionId={overlay.sessionId}
          target={overlay.target}
          onRewound={() => transcript.jump(null)}
        />
      );
    case 'commit':
      return <CommitDialog {...overlay} />;
    case 'apply-and-commit':
      return <ApplyAndCommitDialog sessionId={overlay.sessionId} />;
    case 'merge':
      return <MergeDialog {...overlay} />;
    case 'pull-request':
      return <PullRequestDialog {...overlay} />;
    case 'question':
      return <QuestionDialog {...overlay} onClose={overlays.close} />;
    case 'choose-check':
      return <ChooseCheckDialog path={overlay.path} />;
    case 'check-output':
      return <CheckOutputDialog result={overlay.result} />;
    case 'import':
      return <ImportDialog />;
    case 'bring-in':
      return <BringInDialog />;
  }
}
