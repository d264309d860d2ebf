import type { ReactNode } from 'react';
import { linesOf, type Comment } from '#contract/review';

interface CommentCardProps {
  readonly comment: Comment;
  readonly namesFile: boolean;
  /** Shows the code that the comment was written about. */
  readonly quotes: boolean;
  readonly className: string;
  readonly marks?: ReactNode;
  readonly actions?: ReactNode;
  /** Takes the place of the comment's text. */
  readonly children?: ReactNode;
}

export function CommentCard(props: CommentCardProps): ReactNode {
  const { comment, namesFile, quotes, className, marks, actions, children } = props;
  const { path, code, text } = comment;
  return (
    <article
      aria-label={`On ${path}, ${linesOf(comment)}`}
      className={`max-w-160 rounded-lg border ${className}`}
    >
      <div className="flex h-8 items-center gap-2 pr-1 pl-3 text-xs text-soft">
        <span className="truncate" title={path}>
          On {namesFile && `${path}, `}
          {linesOf(comment)}
        </span>
        {marks}
        <span className="ml-auto flex [&_svg]:size-3.5">{actions}</span>
      </div>
      {quotes && (
        <pre
          tabIndex={0}
          className="verbatim mx-3 mb-2 max-h-28 overflow-y-auto rounded-md bg-well px-2 py-1"
        >
          {code.join('\n')}
        </pre>
      )}
      {children || (
        <p className="px-3 pb-2.5 wrap-anywhere whitespace-pre-wrap select-text">{text}</p>
      )}
    </article>
  );
}
