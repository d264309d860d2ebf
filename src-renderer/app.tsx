import { lazy, Suspense, useLayoutEffect, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { DropZone } from './composer/drop-zone';
import { Page } from './navigation/page';
import { useShortcuts } from './navigation/use-shortcuts';
import { Sidebar } from './sidebar/sidebar';
import { ToastList } from './ui/toast-list';
import { useSetup, useStores } from './use-stores';

const Palette = lazy(() => import('./palette/palette'));
const SettingsDialog = lazy(() => import('./settings/settings-dialog'));

export function App(): ReactNode {
  const stores = useStores();
  const editor = useStore(stores.navigation.state, (state) => state.editor);
  const overlay = useStore(stores.overlay);
  const { theme } = useSetup();
  useShortcuts();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  return (
    <div className="flex h-screen">
      <Sidebar />
      {editor && <Page key={editor.id} editor={editor} />}
      {editor && <DropZone editor={editor} />}
      <ToastList />
      <Suspense>
        {overlay === 'palette' && <Palette />}
        {overlay === 'settings' && <SettingsDialog />}
      </Suspense>
    </div>
  );
}
