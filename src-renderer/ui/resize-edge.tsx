import type { ReactNode } from 'react';

const keySteps: Record<string, number> = { ArrowLeft: -16, ArrowRight: 16 };

interface ResizeEdgeProps {
  readonly label: string;
  readonly edge: 'left' | 'right';
  readonly width: number;
  readonly limits: { readonly least: number; readonly most: number };
  readonly onResize: (width: number) => void;
  readonly onDone: () => void;
}

/** Resizes its parent element, by dragging or with the arrow keys. */
export function ResizeEdge(props: ResizeEdgeProps): ReactNode {
  const { label, edge, width, limits, onResize, onDone } = props;
  const { least, most } = limits;
  const resize = (wanted: number): void =>
    onResize(Math.round(Math.min(most, Math.max(least, wanted))));

  return (
    <div
      role="separator"
      aria-label={label}
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={least}
      aria-valuemax={most}
      tabIndex={0}
      className={`absolute inset-y-0 z-10 w-1 cursor-col-resize hover:bg-accent/40 ${edge === 'left' ? '-left-0.5' : '-right-0.5'}`}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        const box = currentTarget.parentElement?.getBoundingClientRect();
        if (!box || !currentTarget.hasPointerCapture(pointerId)) return;
        resize(edge === 'left' ? box.right - clientX : clientX - box.left);
      }}
      onLostPointerCapture={onDone}
      onKeyDown={({ key }) => {
        if (!keySteps[key]) return;
        resize(width + keySteps[key] * (edge === 'left' ? -1 : 1));
        onDone();
      }}
    />
  );
}
