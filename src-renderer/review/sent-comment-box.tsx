import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { CommentCard } from '../content/comment-card';
import { Button } from '../ui/button';
import type { TrackedComment } from './commenting';

interface SentCommentBoxProps {
  readonly comment: TrackedComment;
  readonly isDetached: boolean;
  readonly onResolve: () => void;
}

export function SentCommentBox({ comment, isDetached, onResolve }: SentCommentBoxProps): ReactNode {
  const { isWaiting, isChanged } = comment;
  return (
    <CommentCard
      comment={comment}
      namesFile={isDetached}
      quotes={isDetached || !!isChanged}
      className="bg-side"
      marks={
        <>
          <span className="shrink-0 rounded-sm bg-chosen px-1.5 text-ink">
            {isWaiting ? 'Waiting to be sent' : 'Sent'}
          </span>
          {isChanged !== undefined && (
            <span className={`shrink-0 ${isChanged ? 'text-good' : ''}`}>
              {isChanged ? 'Changed since' : 'Not changed'}
            </span>
          )}
        </>
      }
      actions={
        <Button look="quiet" onClick={onResolve}>
          <Check /> Resolve
        </Button>
      }
    />
  );
}
