import { lazy, Suspense, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { useStores } from '../use-stores';
import type { Overlay } from './overlays';

const Palette = lazy(() => import('../palette/palette'));
const ShortcutList = lazy(() => import('../palette/shortcut-list'));
const SettingsDialog = lazy(() => import('../settings/settings-dialog'));
const ProviderDialog = lazy(() => import('../settings/provider-dialog'));
const ProjectDialog = lazy(() => import('../sidebar/project-dialog'));
const RenameDialog = lazy(() => import('../sidebar/rename-dialog'));
const ImportDialog = lazy(() => import('../sidebar/import-dialog'));
const BringInDialog = lazy(() => import('../sidebar/bring-in-dialog'));

export function OverlayView(): ReactNode {
  const { shown } = useStore(useStores().overlays.state);
  return <Suspense key={shown?.kind}>{shown && dialogFor(shown)}</Suspense>;
}

function dialogFor(overlay: Overlay): ReactNode {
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
    case 'import':
      return <ImportDialog />;
    case 'bring-in':
      return <BringInDialog />;
  }
}
