import { CircleAlert, File, FileText, Folder, Link, MessageSquareCode, X } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { imageUrl, type AttachmentContent, type AttachmentRef } from '#contract/attachment';
import { useStoreOf } from '../base/use-store-of';
import { CommentCard } from '../content/comment-card';
import { IconButton } from '../ui/button';
import { onDemand } from '../ui/on-demand';
import { Spinner } from '../ui/status';
import { Attachments } from './attachments';
import { describeAttachment } from './describe-attachment';
import type { DraftEditor } from './draft-editor';

const AttachmentPreview = onDemand(() => import('./attachment-preview'));

const reading: AttachmentContent = { kind: 'reading' };

interface AttachmentListProps {
  readonly label: string;
  readonly refs: readonly AttachmentRef[];
  /** Omitted for the attachments of a sent message, which are read-only. */
  readonly editor?: DraftEditor;
}

export function AttachmentList({ label, refs, editor }: AttachmentListProps): ReactNode {
  const attachments = useStoreOf(Attachments);
  useEffect(() => void attachments.load(refs.map(({ id }) => id)), [attachments, refs]);
  return (
    <ul aria-label={label} className="flex flex-wrap items-end gap-2">
      {refs.map((ref) => (
        <Chip key={ref.id} attachment={ref} editor={editor} />
      ))}
    </ul>
  );
}

function Chip({
  attachment,
  editor,
}: {
  attachment: AttachmentRef;
  editor?: DraftEditor;
}): ReactNode {
  const attachments = useStoreOf(Attachments);
  const { id, name } = attachment;
  const content = useStore(attachments.state, (all) => all[id]?.content ?? reading);
  const [isOpen, setOpen] = useState(false);
  const isLarge = !editor && content.kind === 'image';
  const isFailed = content.kind === 'failed';

  if (!editor && content.kind === 'text' && content.comments) {
    const written = content.comments.filter(({ text }) => text.trim() !== '');
    return (
      <li aria-label={name} className="w-140 max-w-full space-y-2">
        {written.map((comment) => (
          <CommentCard key={comment.id} comment={comment} namesFile quotes className="bg-page" />
        ))}
      </li>
    );
  }

  return (
    <li
      aria-label={name}
      aria-busy={content.kind === 'reading'}
      className={`flex max-w-64 items-center rounded-lg border bg-page ${isFailed ? 'border-danger/50' : ''}`}
    >
      <button
        type="button"
        aria-label={`Preview ${name}`}
        title={name}
        className={`flex min-w-0 rounded-lg p-1 text-left ${isLarge ? 'flex-col gap-1' : 'items-center gap-2 pr-2'}`}
        onClick={() => setOpen(true)}
      >
        <span
          className={`flex shrink-0 items-center justify-center overflow-hidden rounded-md bg-well text-soft ${isLarge ? 'h-38 w-60 max-w-full *:object-scale-down' : 'size-9'}`}
        >
          <Thumbnail content={content} />
        </span>
        <span className="max-w-full min-w-0 text-xs">
          <span className="block truncate font-medium">{name}</span>
          <span className={`block truncate ${isFailed ? 'text-danger' : 'text-soft'}`}>
            {describeAttachment(content)}
          </span>
        </span>
      </button>
      {editor && (
        <IconButton
          icon={X}
          label={`Remove ${name}`}
          className="mr-1"
          onClick={() => attachments.remove(editor, id)}
        />
      )}

      {isOpen && (
        <AttachmentPreview
          attachment={attachment}
          content={content}
          editor={editor}
          onClose={() => setOpen(false)}
        />
      )}
    </li>
  );
}

function Thumbnail({ content }: { content: AttachmentContent }): ReactNode {
  switch (content.kind) {
    case 'reading':
      return <Spinner />;
    case 'failed':
      return <CircleAlert className="text-danger" />;
    case 'image':
      return (
        <img
          alt=""
          src={imageUrl(content.sent.sha256)}
          decoding="async"
          className="size-full object-cover"
        />
      );
    case 'link':
      return content.folder ? <Folder /> : <Link />;
    case 'file':
      return <File />;
    default:
      return content.comments ? <MessageSquareCode /> : <FileText />;
  }
}
