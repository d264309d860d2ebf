import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { Overlays, type Overlay } from '../navigation/overlays';
import { onDemand } from '../ui/on-demand';

const Palette = onDemand(() => import('../palette/palette'));
const ShortcutList = onDemand(() => import('../palette/shortcut-list'));
const SettingsDialog = onDemand(() => import('../settings/settings-dialog'));
const ProviderDialog = onDemand(() => import('../settings/provider-dialog'));
const ProjectDialog = onDemand(() => import('../sidebar/project-dialog'));
const RenameDialog = onDemand(() => import('../sidebar/rename-dialog'));
const ImportDialog = onDemand(() => import('../sidebar/import-dialog'));
const BringInDialog = onDemand(() => import('../sidebar/bring-in-dialog'));
const UndoDialog = onDemand(() => import('../changes/undo-dialog'));
const CommitDialog = onDemand(() => import('../changes/commit-dialog'));
const BranchDialog = onDemand(() => import('../changes/branch-dialog'));
const RemovalDialog = onDemand(() => import('../changes/removal-dialog'));

export function OverlayView(): ReactNode {
  const overlays = useStoreOf(Overlays);
  const { shown } = useStore(overlays.state);
  return shown && dialogFor(shown, overlays);
}

function dialogFor(overlay: Overlay, overlays: Overlays): ReactNode {
  switch (overlay.kind) {
    case 'palette':
      return <Palette />;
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
      return ask && <RemovalDialog key={ask.question.worktree.id} {...ask} onClose={next} />;
    }
    case 'undo':
      return <UndoDialog sessionId={overlay.sessionId} target={overlay.target} />;
    case 'commit':
      return <CommitDialog draftId={overlay.draftId} paths={overlay.paths} />;
    case 'import':
      return <ImportDialog />;
    case 'bring-in':
      return <BringInDialog />;
  }
}
