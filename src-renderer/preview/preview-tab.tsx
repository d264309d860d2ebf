import { useEffect, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import type { DraftEditor } from '../composer/draft-editor';
import { PageFrame } from './page-frame';
import { Preview } from './preview';
import { PreviewPlaceholder } from './preview-placeholder';
import { PreviewToolbar } from './preview-toolbar';

export default function PreviewTab({ editor }: { editor: DraftEditor }): ReactNode {
  const preview = useStoreOf(Preview);
  const { page, isPicking } = useStore(preview.state);

  useEffect(() => preview.open(editor.id), [preview, editor.id]);
  useEffect(
    () =>
      preview.state.subscribe(({ shortcut }, before) => {
        if (!shortcut || shortcut === before.shortcut) return;
        window.dispatchEvent(new KeyboardEvent('keydown', { ...shortcut, cancelable: true }));
      }),
    [preview],
  );
  // While picking, Esc cancels the pick wherever the focus is, and must not also stop a turn.
  useEffect(() => {
    if (!isPicking) return;
    const cancel = (event: KeyboardEvent): void => {
      if (event.key !== 'Escape') return;
      event.preventDefault();
      void preview.control('stop-picking');
    };
    window.addEventListener('keydown', cancel, { capture: true });
    return () => window.removeEventListener('keydown', cancel, { capture: true });
  }, [preview, isPicking]);

  if (!page) return null;
  const isShown = page.status.kind === 'shown';
  return (
    <>
      <PreviewToolbar page={page} />
      {isShown && (
        <div data-actions="Preview" className="contents">
          <button
            type="button"
            className="sr-only shrink-0 border-b py-1 text-xs focus:not-sr-only"
            onClick={() => void preview.control('focus')}
          >
            Move the focus into the page
          </button>
        </div>
      )}
      {isShown ? <PageFrame /> : <PreviewPlaceholder page={page} />}
      {isShown && page.blocked && (
        <p role="status" className="shrink-0 border-t px-3 py-1.5 text-xs text-soft">
          The page tried to {page.blocked}, which Preview does not allow. Use Open in browser for
          that.
        </p>
      )}
    </>
  );
}
