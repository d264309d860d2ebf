import { useLayoutEffect, type ReactNode } from 'react';
import { useSetup } from '../library/use-library';
import { Sidebar } from '../sidebar/sidebar';
import { ErrorBoundary } from '../ui/error-boundary';
import { ToastList } from '../ui/toast-list';
import { OverlayView } from './overlay-view';
import { Page } from './page';
import { useShortcuts } from './use-shortcuts';

export function App(): ReactNode {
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
      <Page />
      <ToastList />
      <ErrorBoundary what="The dialog">
        <OverlayView />
      </ErrorBoundary>
    </div>
  );
}
