import { Paperclip } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { Attachments } from './attachments';
import type { DraftEditor } from './draft-editor';
import { useIsClosing } from './use-is-closing';

/** Files dropped anywhere in the window, or pasted outside any field, go to the shown draft. */
export function DropZone({ editor }: { editor: DraftEditor }): ReactNode {
  const attachments = useStoreOf(Attachments);
  const isClosing = useIsClosing();
  const [isOver, setOver] = useState(false);

  useEffect(() => {
    const take = (event: Event, data: DataTransfer | null): void => {
      if (!data?.files.length) return;
      event.preventDefault();
      if (!isClosing) attachments.addFiles(editor, [...data.files]);
    };
    const onDragOver = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      event.dataTransfer.dropEffect = 'copy';
      setOver(true);
    };
    const onDrop = (event: DragEvent): void => {
      setOver(false);
      take(event, event.dataTransfer);
    };
    const onPaste = (event: ClipboardEvent): void => {
      const isInField = event.target instanceof Element && event.target.matches('input, textarea');
      if (!isInField) take(event, event.clipboardData);
    };

    const listening = new AbortController();
    const options = { signal: listening.signal };
    window.addEventListener('dragenter', onDragOver, options);
    window.addEventListener('dragover', onDragOver, options);
    window.addEventListener('dragleave', (event) => event.relatedTarget ?? setOver(false), options);
    window.addEventListener('drop', onDrop, options);
    window.addEventListener('paste', onPaste, options);
    return () => listening.abort();
  }, [attachments, editor, isClosing]);

  if (!isOver) return null;
  return (
    <div className="pointer-events-none fixed inset-2 z-40 flex items-center justify-center gap-2 rounded-xl border-2 border-dashed border-accent bg-page/85 text-lg font-medium text-accent">
      <Paperclip className="size-5" /> Drop to attach
    </div>
  );
}
