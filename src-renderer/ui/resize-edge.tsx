import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { sidebarWidths } from '#contract/limits';
import { useStoreOf } from '../base/use-store-of';
import { Library } from '../library/library';

const keySteps: Record<string, number> = { ArrowLeft: -16, ArrowRight: 16 };

/** Resizes the sidebar, by a drag or by the arrow keys. */
export function SidebarEdge(): ReactNode {
  const library = useStoreOf(Library);
  const width = useStore(library.state, (state) => state.sidebarWidth);
  const { least, most } = sidebarWidths;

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
        currentTarget.hasPointerCapture(pointerId) && library.resizeSidebar(clientX)
      }
      onLostPointerCapture={() => library.saveSidebarWidth()}
      onKeyDown={({ key }) => {
        if (!keySteps[key]) return;
        library.resizeSidebar(width + keySteps[key]);
        library.saveSidebarWidth();
      }}
    />
  );
}
