import { useEffect, useState } from 'react';

/** A hidden window draws no frames, so the work runs after this timeout at the latest. */
const timeoutMs = 100;

/** Runs work once the next frame has been drawn, so that it does not hold that frame up. */
export function afterFrame(work: () => void): void {
  let isDone = false;
  const runOnce = (): void => {
    if (!isDone) work();
    isDone = true;
  };
  requestAnimationFrame(() => setTimeout(runOnce));
  setTimeout(runOnce, timeoutMs);
}

export function useHasDrawn(): boolean {
  const [hasDrawn, setDrawn] = useState(false);
  useEffect(() => afterFrame(() => setDrawn(true)), []);
  return hasDrawn;
}
