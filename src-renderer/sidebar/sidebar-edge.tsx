import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { sidebarWidths } from '#contract/limits';
import { useStores } from '../use-stores';

const keySteps: Record<string, number> = { ArrowLeft: -16, ArrowRight: 16 };

/** Resizes the sidebar, by a drag or by the arrow keys. */
export function SidebarEdge(): ReactNode {
  const { library, connection, toasts } = useStores();
  const width = useStore(library.state, (state) => state.sidebarWidth);
  const { least, most } = sidebarWidths;
  const resize = (wanted: number): void =>
    library.state.setState({ sidebarWidth: Math.round(Math.min(most, Math.max(least, wanted))) });
  const save = (): void =>
    void toasts.report(
      connection.once('setSidebarWidth', { width: library.state.getState().sidebarWidth }),
    );

  return (
    <div
      role="separator"
      aria-label="Sidebar width"
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={least}
      aria-valuemax={most}
      tabIndex={0}
      className="absolute inset-y-0 -right-0.5 z-10 w-1 cursor-col-resize hover:bg-accent/40"
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) =>
        currentTarget.hasPointerCapture(pointerId) && resize(clientX)
      }
      onLostPointerCapture={save}
      onKeyDown={({ key }) => {
        if (!keySteps[key]) return;
        resize(width + keySteps[key]);
        save();
      }}
    />
  );
}
