import { useEffect, useState, type ReactNode } from 'react';
import type { Operation } from '#contract/operation';
import { ownCommandNameIn } from '#contract/own-commands';
import { useStoreOf } from '../base/use-store-of';
import { DraftAttachments } from '../composer/draft-attachments';
import type { DraftEditor } from '../composer/draft-editor';
import { DraftNotices } from '../composer/draft-notices';
import { MessageField } from '../composer/message-field';
import { useProfile } from '../composer/use-profile';
import { Button } from '../ui/button';
import { focusComposer } from '../ui/composer-focus';
import { Operations } from './operations';

/** Edits a queued message in a separate draft. The message is not sent during the edit. */
export function QueueEditor({
  operation,
  draftId,
}: {
  operation: Operation;
  draftId: string;
}): ReactNode {
  const operations = useStoreOf(Operations);
  const [editor, setEditor] = useState<DraftEditor>();

  useEffect(() => {
    void operations.openEditor(draftId).then(setEditor);
  }, [operations, draftId]);

  return editor && <QueuedMessageForm operation={operation} editor={editor} />;
}

interface FormProps {
  readonly operation: Operation;
  readonly editor: DraftEditor;
}

function QueuedMessageForm({ operation, editor }: FormProps): ReactNode {
  const operations = useStoreOf(Operations);
  const { agent } = useProfile(editor);
  const finish = (kind: 'save-edit' | 'cancel-edit') => async (): Promise<void> => {
    // A queued message goes straight to the agent, which would take Holdfast's command for a prompt.
    const command = kind === 'save-edit' && ownCommandNameIn(editor.content.text, agent);
    if (command) return editor.refuse(`/${command} runs at once, so it cannot be queued.`);
    if (!(await editor.flush())) return;
    const hadFocus = document.activeElement?.closest('[aria-label="Queued messages"]');
    if ((await operations.change(operation, { kind })) && hadFocus) focusComposer();
  };
  const [save, cancel] = [finish('save-edit'), finish('cancel-edit')];

  return (
    <div className="bg-card">
      <DraftNotices editor={editor} />
      <DraftAttachments editor={editor} label="Queued files" />
      <MessageField
        label="Queued text"
        editor={editor}
        focusKey={operations.wasEditAskedHere(operation) ? 1 : null}
        onSubmit={() => void save()}
        onEscape={() => void cancel()}
      />
      <div className="flex items-center gap-2 px-3.5 pb-2">
        <span className="flex-1 text-xs text-soft">
          This message is not sent while you edit it.
        </span>
        <Button onClick={() => void cancel()}>Cancel</Button>
        <Button look="primary" onClick={() => void save()}>
          Save
        </Button>
      </div>
    </div>
  );
}
