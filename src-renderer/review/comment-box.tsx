import { Pencil, Trash2 } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { linesOf } from '#contract/review';
import { useIsClosing } from '../composer/use-is-closing';
import { Button, IconButton } from '../ui/button';
import { hasModifier, withModifier } from '../ui/keys';
import { focusDiffs } from './diffs-focus';
import { useReview } from './use-review';

interface CommentBoxProps {
  readonly id: string;
  /** The comment is not shown under its lines, so it quotes them. */
  readonly isDetached: boolean;
}

export function CommentBox({ id, isDetached }: CommentBoxProps): ReactNode {
  const { commenting } = useReview();
  const comment = useStore(commenting.state, ({ all }) => all.find((one) => one.id === id));
  const isActive = useStore(commenting.state, ({ activeId }) => activeId === id);
  const isClosing = useIsClosing();
  const field = useRef<HTMLTextAreaElement>(null);

  useEffect(() => {
    if (!isActive) return;
    // virtua 0.54 hides a row until it is measured, and a hidden field cannot take the focus.
    field.current?.style.setProperty('visibility', 'visible');
    field.current?.focus({ preventScroll: true });
  }, [isActive]);

  if (!comment) return null;
  const { path, code, text, isOpen, isOutdated } = comment;
  const finish = (): void => {
    focusDiffs();
    commenting.change(id, { isOpen: false });
  };

  return (
    <div className="px-3 py-2">
      <article
        aria-label={`On ${path}, ${linesOf(comment)}`}
        className="max-w-160 rounded-lg border border-edge bg-card shadow-card has-[textarea:focus]:border-accent"
      >
        <div className="flex h-8 items-center gap-2 pr-1 pl-3 text-xs text-soft">
          <span className="truncate">
            On {isDetached && `${path}, `}
            {linesOf(comment)}
          </span>
          {isOutdated && <span className="shrink-0 text-warn">Outdated: this code has gone</span>}
          <span className="ml-auto flex [&_svg]:size-3.5">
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
              onClick={() => {
                focusDiffs();
                commenting.remove(id);
              }}
            />
          </span>
        </div>
        {isDetached && (
          <pre
            tabIndex={0}
            className="verbatim mx-3 mb-2 max-h-28 overflow-y-auto rounded-md bg-well px-2 py-1"
          >
            {code.join('\n')}
          </pre>
        )}
        {isOpen ? (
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
                if (event.key !== 'Escape' && !(event.key === 'Enter' && hasModifier(event))) {
                  return;
                }
                event.preventDefault();
                finish();
              }}
            />
            <Button title={withModifier('Enter')} onClick={finish}>
              Done
            </Button>
          </div>
        ) : (
          <p className="px-3 pb-2.5 wrap-anywhere whitespace-pre-wrap select-text">{text}</p>
        )}
      </article>
    </div>
  );
}
