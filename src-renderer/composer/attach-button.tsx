import { Paperclip } from 'lucide-react';
import { useRef, type ChangeEvent, type ReactNode } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { IconButton } from '../ui/button';
import { focusComposer } from '../ui/composer-focus';
import { Attachments } from './attachments';
import type { DraftEditor } from './draft-editor';

/** Files go to the draft that opened the file picker, even if another draft is shown by then. */
export function AttachButton({ editor }: { editor: DraftEditor }): ReactNode {
  const attachments = useStoreOf(Attachments);
  const picker = useRef<HTMLInputElement>(null);
  const asker = useRef<DraftEditor>(null);

  function ask(): void {
    asker.current = editor;
    picker.current?.click();
  }

  function attach({ currentTarget: input }: ChangeEvent<HTMLInputElement>): void {
    attachments.addFiles(asker.current ?? editor, [...(input.files ?? [])]);
    asker.current = null;
    input.value = '';
    focusComposer();
  }

  return (
    <>
      <IconButton icon={Paperclip} label="Attach files" onClick={ask} />
      <input ref={picker} type="file" multiple hidden onChange={attach} />
    </>
  );
}
