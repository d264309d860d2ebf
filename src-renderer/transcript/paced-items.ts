import { afterFrame } from '../ui/after-frame';
import type { TranscriptStore } from './transcript-store';

/** The user counts as typing for this long after a keystroke. */
const typingMs = 300;

/** While the user types, a streaming reply is redrawn at most this often. */
const drawEveryMs = 200;

/**
 * An external store of the transcript's items. While the user types, updates are throttled and drawn just
 * after a keystroke, when they are least likely to delay the next keystroke.
 */
export function pacedItems({ state }: TranscriptStore) {
  let shown = state.getState().items;

  function subscribe(onChange: () => void): () => void {
    let typing: ReturnType<typeof setTimeout> | undefined;
    let shownAt = 0;
    const show = (): void => {
      shownAt = performance.now();
      shown = state.getState().items;
      onChange();
    };
    const stopTyping = (): void => {
      typing = undefined;
      show();
    };
    const onInput = (): void => {
      clearTimeout(typing);
      typing = setTimeout(stopTyping, typingMs);
      if (performance.now() - shownAt > drawEveryMs) afterFrame(show);
    };

    show();
    const unsubscribe = state.subscribe(({ items }) => {
      const hasOnlyGrown = items.length === shown.length && items[0]?.key === shown[0]?.key;
      if (!typing || !hasOnlyGrown) show();
    });
    window.addEventListener('input', onInput);
    return () => {
      unsubscribe();
      clearTimeout(typing);
      window.removeEventListener('input', onInput);
    };
  }
  return { subscribe, read: () => shown };
}
