import { useLayoutEffect, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { DropZone } from './composer/drop-zone';
import { OverlayView } from './navigation/overlay-view';
import { Page } from './navigation/page';
import { useShortcuts } from './navigation/use-shortcuts';
import { Sidebar } from './sidebar/sidebar';
import { ErrorBoundary } from './ui/error-boundary';
import { ToastList } from './ui/toast-list';
import { useSetup, useStores } from './use-stores';

export function App(): ReactNode {
  const editor = useStore(useStores().navigation.state, (state) => state.editor);
  const { theme } = useSetup();
  useShortcuts();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  return (
    <div className="flex h-screen">
      <ErrorBoundary what="The sidebar">
        <Sidebar />
      </ErrorBoundary>
      {editor && <Page key={editor.id} editor={editor} />}
      {editor && <DropZone editor={editor} />}
      <ToastList />
      <ErrorBoundary what="The dialog">
        <OverlayView />
      </ErrorBoundary>
    </div>
  );
}
