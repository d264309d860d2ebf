import { Pencil, Trash2 } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { useStore } from 'zustand';
import type { Comment } from '#contract/review';
import { useIsClosing } from '../composer/use-is-closing';
import { CommentCard } from '../content/comment-card';
import { Button, IconButton } from '../ui/button';
import { hasModifier, withModifier } from '../ui/keys';
import type { Commenting } from './commenting';
import { SentCommentBox } from './sent-comment-box';

interface CommentBoxProps {
  readonly commenting: Commenting;
  readonly id: string;
  /** The comment is not shown under its lines, so it quotes them. */
  readonly isDetached: boolean;
  /** Moves the focus out of the box, before the focused control is removed. */
  readonly onLeave: () => void;
}

export function CommentBox(props: CommentBoxProps): ReactNode {
  const { commenting, id, isDetached, onLeave } = props;
  const unsent = useStore(commenting.state, ({ all }) => all.find((one) => one.id === id));
  const sent = useStore(commenting.state, (state) => state.sent?.find((one) => one.id === id));
  const resolve = (): void => (onLeave(), void commenting.resolve(id));
  return (
    <div className="px-3 py-2">
      {unsent && <UnsentComment {...props} comment={unsent} />}
      {sent && !unsent && (
        <SentCommentBox comment={sent} isDetached={isDetached} onResolve={resolve} />
      )}
    </div>
  );
}

function UnsentComment({
  commenting,
  id,
  isDetached,
  onLeave,
  comment,
}: CommentBoxProps & { comment: Comment }): ReactNode {
  const isActive = useStore(commenting.state, ({ activeId }) => activeId === id);
  const isClosing = useIsClosing();
  const field = useRef<HTMLTextAreaElement>(null);
  const { text, isOpen, isOutdated } = comment;

  useEffect(() => {
    if (!isActive) return;
    // virtua 0.54 hides a row until it is measured, and a hidden field cannot take the focus.
    field.current?.style.setProperty('visibility', 'visible');
    field.current?.focus({ preventScroll: true });
  }, [isActive]);

  const finish = (): void => {
    onLeave();
    commenting.change(id, { isOpen: false });
  };

  return (
    <CommentCard
      comment={comment}
      namesFile={isDetached}
      quotes={isDetached}
      className="border-edge bg-card shadow-card has-[textarea:focus]:border-accent"
      marks={isOutdated && <span className="shrink-0 text-warn">Outdated: this code has gone</span>}
      actions={
        <>
          {!isOpen && (
            <IconButton
              icon={Pencil}
              label="Edit"
              onClick={() => commenting.change(id, { isOpen: true })}
            />
          )}
          <IconButton
            icon={Trash2}
            label="Delete"
            onClick={() => (onLeave(), commenting.remove(id))}
          />
        </>
      }
    >
      {isOpen && (
        <div className="flex items-end gap-2 pr-2 pb-2 pl-3">
          <textarea
            ref={field}
            aria-label="Comment"
            placeholder="It goes to the agent with your next message"
            value={text}
            readOnly={isClosing}
            className="field-sizing-content max-h-60 min-h-12 min-w-0 flex-1 resize-none outline-none"
            onChange={({ currentTarget }) => commenting.change(id, { text: currentTarget.value })}
            onKeyDown={(event) => {
              if (event.key !== 'Escape' && !(event.key === 'Enter' && hasModifier(event))) return;
              event.preventDefault();
              finish();
            }}
          />
          <Button title={withModifier('Enter')} onClick={finish}>
            Done
          </Button>
        </div>
      )}
    </CommentCard>
  );
}
