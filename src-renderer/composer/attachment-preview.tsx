import { useEffect, useRef, useState, type ReactNode } from 'react';
import { imageUrl, type AttachmentContent, type AttachmentRef } from '#contract/attachment';
import { limits, limitMessages } from '#contract/limits';
import type { Reply } from '#contract/reply';
import { useStoreOf } from '../base/use-store-of';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { Dialog } from '../ui/dialog';
import { Attachments } from './attachments';
import { describeAttachment } from './describe-attachment';
import type { DraftEditor } from './draft-editor';
import { useIsClosing } from './use-is-closing';

interface PreviewProps {
  readonly attachment: AttachmentRef;
  readonly content: AttachmentContent;
  readonly editor?: DraftEditor;
  readonly onClose: () => void;
}

export default function AttachmentPreview(props: PreviewProps): ReactNode {
  const { attachment, content, onClose } = props;
  if (content.kind === 'text' || content.kind === 'paste') return <TextPreview {...props} />;

  return (
    <Dialog
      title={attachment.name}
      width={content.kind === 'image' ? 'w-200' : undefined}
      onClose={onClose}
    >
      {content.kind === 'image' && (
        <img
          alt={attachment.name}
          src={imageUrl(content.sent.sha256)}
          className="mx-auto max-h-[62vh] rounded-md border"
        />
      )}
      {content.kind === 'link' && <p className="verbatim">{content.path}</p>}
      <p className="text-soft">
        {describeAttachment(content)}
        {content.kind === 'link' && '. The agent is given this path, and reads it there.'}
        {content.kind === 'file' && '. The agent is given the path of a copy.'}
      </p>
    </Dialog>
  );
}

function TextPreview({ attachment, content, editor, onClose }: PreviewProps): ReactNode {
  const attachments = useStoreOf(Attachments);
  const isClosing = useIsClosing();
  const [loaded, setLoaded] = useState<Reply<string> | null>(null);
  const [problem, setProblem] = useState<string | null>(null);
  const [edits] = useState(() =>
    editor && content.kind === 'paste' ? attachments.editPaste(editor, attachment) : null,
  );
  const field = useRef<HTMLTextAreaElement>(null);

  useEffect(() => {
    void attachments.readText(attachment.id).then(setLoaded);
  }, [attachments, attachment.id]);

  /** Stay open until the last edit is stored, so that the user cannot send an older text. */
  const close = (): void => void Promise.resolve(edits?.done()).then(onClose);

  function putInline(draft: DraftEditor): void {
    const { text, caret, attachments: refs } = draft.content;
    const pasted = field.current?.value ?? '';
    if (text.length + pasted.length > limits.draftCharacters) {
      return setProblem(limitMessages.draft);
    }
    draft.edit({
      text: text.slice(0, caret) + pasted + text.slice(caret),
      caret: caret + pasted.length,
      attachments: refs.filter(({ id }) => id !== attachment.id),
    });
  }

  const failure = problem ?? (loaded?.ok === false && loaded.message);
  return (
    <Dialog title={attachment.name} width="w-200" onClose={close}>
      {failure && (
        <Callout tone="warning" role="alert">
          {failure}
        </Callout>
      )}
      {loaded?.ok && (
        <textarea
          ref={field}
          autoFocus
          aria-label={attachment.name}
          defaultValue={loaded.value}
          readOnly={!edits || isClosing}
          spellCheck={false}
          className="field verbatim block h-[52vh] resize-none p-3"
          onInput={({ currentTarget }) => edits?.write(currentTarget.value)}
        />
      )}
      {editor && edits && loaded?.ok && (
        <div className="flex justify-end gap-2">
          <Button onClick={() => putInline(editor)}>Put inline</Button>
          <Button look="primary" onClick={close}>
            Done
          </Button>
        </div>
      )}
    </Dialog>
  );
}
