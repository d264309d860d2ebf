import type { ReactNode } from 'react';

const keyStep = 16;

const edges = {
  left: {
    grows: 'ArrowLeft',
    shrinks: 'ArrowRight',
    look: 'inset-y-0 -left-0.5 w-1 cursor-col-resize',
  },
  right: {
    grows: 'ArrowRight',
    shrinks: 'ArrowLeft',
    look: 'inset-y-0 -right-0.5 w-1 cursor-col-resize',
  },
  top: { grows: 'ArrowUp', shrinks: 'ArrowDown', look: 'inset-x-0 -top-0.5 h-1 cursor-row-resize' },
};

interface ResizeEdgeProps {
  readonly label: string;
  readonly edge: keyof typeof edges;
  readonly size: number;
  readonly limits: { readonly least: number; readonly most: number };
  readonly onResize: (size: number) => void;
  readonly onDone: () => void;
}

/** Resizes its parent element, by dragging or with the arrow keys. */
export function ResizeEdge(props: ResizeEdgeProps): ReactNode {
  const { label, edge, size, limits, onResize, onDone } = props;
  const { least, most } = limits;
  const { grows, shrinks, look } = edges[edge];
  const resize = (wanted: number): void =>
    onResize(Math.round(Math.min(most, Math.max(least, wanted))));

  return (
    <div
      role="separator"
      aria-label={label}
      aria-orientation={edge === 'top' ? 'horizontal' : 'vertical'}
      aria-valuenow={size}
      aria-valuemin={least}
      aria-valuemax={most}
      tabIndex={0}
      className={`absolute z-10 hover:bg-accent/40 ${look}`}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX, clientY }) => {
        const box = currentTarget.parentElement?.getBoundingClientRect();
        if (!box || !currentTarget.hasPointerCapture(pointerId)) return;
        resize(
          { left: box.right - clientX, right: clientX - box.left, top: box.bottom - clientY }[edge],
        );
      }}
      onLostPointerCapture={onDone}
      onKeyDown={({ key }) => {
        if (key !== grows && key !== shrinks) return;
        resize(size + (key === grows ? keyStep : -keyStep));
        onDone();
      }}
    />
  );
}
