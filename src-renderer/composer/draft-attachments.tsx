import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { AttachmentList } from './attachment-list';
import type { DraftEditor } from './draft-editor';

export function DraftAttachments({
  editor,
  label,
}: {
  editor: DraftEditor;
  label: string;
}): ReactNode {
  const refs = useStore(editor.state, ({ content }) => content.attachments);
  if (refs.length === 0) return null;
  return (
    <div className="max-h-[22vh] w-full overflow-y-auto px-3 pt-3 in-data-compact:max-h-16">
      <AttachmentList label={label} refs={refs} editor={editor} />
    </div>
  );
}
