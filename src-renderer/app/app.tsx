import { useEffect, useLayoutEffect, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { Checks } from '../checks/checks';
import { useStoreOf } from '../base/use-store-of';
import { Library } from '../library/library';
import { useSetup } from '../library/use-library';
import { Panel } from '../navigation/panel';
import { Sidebar } from '../sidebar/sidebar';
import { ErrorBoundary } from '../ui/error-boundary';
import { ToastList } from '../ui/toast-list';
import { OverlayView } from './overlay-view';
import { Page } from './page';
import { useShortcuts } from './use-shortcuts';

export function App(): ReactNode {
  const { theme, projects } = useSetup();
  const { layout } = useStoreOf(Panel);
  const hasPanel = useStore(layout, ({ isOpen }) => isOpen);
  const isCovered = useStore(layout, ({ isOpen, fillsWindow }) => isOpen && fillsWindow);
  const hasSidebar = useStore(useStoreOf(Library).state, ({ sidebar }) => !sidebar.isHidden);
  useShortcuts();
  const checks = useStoreOf(Checks);
  // A pass applies to one check command, so the sidebar's passes are verified again when a command changes.
  const checkCommands = JSON.stringify(Object.values(projects).map(({ check }) => check));
  useEffect(() => {
    const verify = (): void => checks.verifyPasses();
    verify();
    window.addEventListener('focus', verify);
    return () => window.removeEventListener('focus', verify);
  }, [checks, checkCommands]);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  return (
    <div
      className={`flex h-screen ${isCovered ? 'invisible' : ''}`}
      data-panel={hasPanel || undefined}
    >
      <ErrorBoundary what="The sidebar">{hasSidebar && <Sidebar />}</ErrorBoundary>
      <Page />
      <div className="visible">
        <ToastList />
      </div>
      <OverlayView />
    </div>
  );
}
