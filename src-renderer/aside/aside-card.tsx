import { MessageCircleQuestionMark, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { ErrorText } from '../content/error-text';
import { Markdown } from '../content/markdown/markdown';
import { Button, IconButton } from '../ui/button';
import { CopyButton } from '../ui/copy-button';
import { Spinner } from '../ui/status';
import type { Aside } from './asides';

interface AsideCardProps {
  readonly aside: Aside;
  readonly onRetry: () => void;
  readonly onDismiss: () => void;
}

export default function AsideCard({ aside, onRetry, onDismiss }: AsideCardProps): ReactNode {
  return (
    // The card gives up its height first, so that a waiting request's buttons stay in view.
    <div
      role="group"
      aria-label="Ask aside"
      className="flex max-h-[30vh] min-h-9.5 shrink-1000 flex-col overflow-hidden rounded-lg border bg-well"
    >
      <div className="flex shrink-0 items-center gap-2 py-1 pr-1 pl-3">
        <MessageCircleQuestionMark className="text-soft" />
        <p className="min-w-0 flex-1 truncate font-medium select-text" title={aside.question}>
          {aside.question}
        </p>
        <span className="text-xs text-soft">Not part of the session</span>
        {aside.status === 'answered' && <CopyButton text={aside.answer} label="Copy the answer" />}
        {aside.status === 'failed' && (
          <>
            <CopyButton text={aside.question} label="Copy the question" />
            <Button onClick={onRetry}>Try again</Button>
          </>
        )}
        <IconButton
          icon={X}
          label="Dismiss the question"
          title="Dismiss (Esc)"
          onClick={onDismiss}
        />
      </div>
      <div
        tabIndex={0}
        aria-live="polite"
        className="min-h-0 overflow-y-auto px-3 pb-2 -outline-offset-2 select-text"
      >
        {aside.status === 'asking' && (
          <p className="flex items-center gap-2 text-soft">
            <Spinner /> Asking a read-only copy of the agent…
          </p>
        )}
        {aside.status === 'answered' && <Markdown text={aside.answer} />}
        {aside.status === 'failed' && (
          <div className="wrap-anywhere text-danger">
            <ErrorText text={aside.problem} />
          </div>
        )}
      </div>
    </div>
  );
}
