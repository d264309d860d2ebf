import { CornerDownRight, ListChecks, Play } from 'lucide-react';
import { use, useState, type ReactNode } from 'react';
import type { FixAttempt } from '#contract/checks';
import { isBlank, isShellCommand, type Message } from '#contract/draft';
import { AttachmentList } from '../composer/attachment-list';
import { RevealedContext } from '../content/revealed';
import { Button } from '../ui/button';
import { CopyButton } from '../ui/copy-button';
import { Divider } from '../ui/divider';
import { Time } from '../ui/time';

const foldedCharacters = 3000;

/** Shows the text exactly as typed, without parsing it as Markdown. */
export function UserMessage({
  message,
  isSteered,
  fix,
  at,
  children,
}: {
  message: Message;
  isSteered?: boolean;
  fix?: FixAttempt;
  at?: number | null;
  children?: ReactNode;
}): ReactNode {
  const { text, attachments } = message;
  const [isWhole, setWhole] = useState(false);
  const isFolded = !use(RevealedContext) && !isWhole && text.length > foldedCharacters;
  const font = fix
    ? 'font-mono text-xs text-soft'
    : isShellCommand(text)
      ? 'font-mono'
      : 'text-base';
  if (isBlank(message)) return <Divider icon={Play}>Turn resumed</Divider>;

  return (
    <article className="group relative flex items-end justify-end gap-1 py-3">
      <Time at={at} />
      <div className="max-w-[85%] min-w-0 space-y-2 rounded-xl bg-well px-3.5 py-2">
        {fix && (
          <p className="flex items-center gap-1 text-xs font-medium">
            <ListChecks className="size-3" /> From Holdfast: attempt {fix.attempt} of {fix.of}
          </p>
        )}
        {isSteered && (
          <p className="flex items-center gap-1 text-xs text-soft">
            <CornerDownRight className="size-3" /> Steered into the turn
          </p>
        )}
        {attachments.length > 0 && <AttachmentList label="Sent files" refs={attachments} />}
        {text && (
          <p
            className={`wrap-anywhere whitespace-pre-wrap select-text [unicode-bidi:plaintext] ${font}`}
          >
            {isFolded ? `${text.slice(0, foldedCharacters)}…` : text}
          </p>
        )}
        {isFolded && <Button onClick={() => setWhole(true)}>Show all</Button>}
      </div>
      <div className="floating absolute right-2 -bottom-2 z-10! flex opacity-0 shadow-card! group-hover:opacity-100 focus-within:opacity-100 has-[[role=status]]:opacity-100">
        {children}
        <CopyButton text={text} label="Copy message" />
      </div>
    </article>
  );
}
