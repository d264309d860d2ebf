import type { Message } from '#contract/draft';
import type { Comment, SentComment } from '#contract/review';
import type { AttachmentStore } from '../attachments/attachment-store';
import type { DraftStore } from '../drafts/draft-store';
import type { OperationStore } from '../operations/operation-store';
import type { ReviewStore } from './review-store';

interface CommentParts {
  readonly drafts: DraftStore;
  readonly operations: OperationStore;
  readonly attachments: AttachmentStore;
  readonly reviews: ReviewStore;
}

/** Lists the comments in a session's messages that the user has not resolved, each in its latest form. */
export function listSentComments(parts: CommentParts, draftId: string): SentComment[] {
  const { drafts, operations, reviews } = parts;
  const resolved = new Set(reviews.resolvedComments(draftId));
  const sent = operations
    .withAttachments(drafts.get(draftId).sessionId ?? '')
    .flatMap(({ phase, snapshot }) => {
      const isWaiting = ['queued', 'held', 'failed'].includes(phase);
      return commentsIn(parts, snapshot).map((comment) => ({
        ...comment,
        isOpen: false,
        isWaiting,
      }));
    });
  const latest = new Map(sent.map((comment) => [comment.id, comment]));
  return [...latest.values()].filter(({ id }) => !resolved.has(id));
}

export function resolveComment(
  { reviews }: CommentParts,
  draftId: string,
  commentId: string,
): void {
  reviews.setResolvedComments(draftId, [...reviews.resolvedComments(draftId), commentId]);
}

/** Call this when a message is sent. A comment that is sent again, as after a rewind, is open again. */
export function noteSent(parts: CommentParts, draftId: string, message: Message | null): void {
  const { reviews } = parts;
  const ids = new Set(commentsIn(parts, message).map(({ id }) => id));
  if (ids.size === 0) return;
  reviews.showPresent(draftId);
  reviews.setResolvedComments(
    draftId,
    reviews.resolvedComments(draftId).filter((id) => !ids.has(id)),
  );
}

function commentsIn({ attachments }: CommentParts, message: Message | null): Comment[] {
  return (message?.attachments ?? [])
    .flatMap(({ id }) => {
      const content = attachments.get(id)?.content;
      return (content?.kind === 'text' && content.comments) || [];
    })
    .filter(({ text }) => text.trim() !== '');
}
