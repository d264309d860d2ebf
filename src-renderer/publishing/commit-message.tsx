import { useEffect, useState, type ReactNode } from 'react';
import type { Reply } from '#contract/reply';
import type { CommitDraft } from '#contract/review';
import { unlessOutdated } from '../base/unless-outdated';
import { useStoreOf } from '../base/use-store-of';
import { useIsClosing } from '../composer/use-is-closing';
import { LinesField } from '../ui/form';
import { hasModifier } from '../ui/keys';
import { Publisher } from './publisher';
import { WriteButton } from './write-button';

/** Loads the uncommitted files and the saved commit message. The returned function reloads them. */
export function useCommitDraft(draftId: string): [Reply<CommitDraft> | undefined, () => void] {
  const publisher = useStoreOf(Publisher);
  const [reply, setReply] = useState<Reply<CommitDraft>>();
  const [round, setRound] = useState(0);
  useEffect(
    () => unlessOutdated(publisher.prepareCommit(draftId), setReply),
    [publisher, draftId, round],
  );
  return [reply, () => setRound(round + 1)];
}

interface CommitMessageProps {
  readonly draftId: string;
  readonly draft: CommitDraft;
  /** The uncommitted files that the message is about, or null for all of the branch's work. */
  readonly paths: readonly string[] | null;
  readonly value: string;
  readonly onChange: (message: string) => void;
}

export function CommitMessage({
  draftId,
  draft,
  paths,
  value,
  onChange,
}: CommitMessageProps): ReactNode {
  const publisher = useStoreOf(Publisher);
  const isClosing = useIsClosing();
  // A suggestion is the session's title, or what the agent wrote last.
  const [suggestion, setSuggestion] = useState(draft.isKept ? '' : draft.message);
  const change = (message: string): void => {
    onChange(message);
    publisher.saveMessage(draftId, message);
  };

  return (
    <div className="space-y-1">
      <LinesField
        label="Commit message"
        autoFocus
        rows={4}
        value={value}
        readOnly={isClosing}
        onFocus={({ currentTarget }) =>
          value === draft.message &&
          currentTarget.setSelectionRange(draft.isKept ? value.length : 0, value.length)
        }
        onChange={({ currentTarget }) => change(currentTarget.value)}
        onKeyDown={(event) =>
          event.key === 'Enter' && hasModifier(event) && event.currentTarget.form?.requestSubmit()
        }
      />
      <WriteButton
        request={{ draftId, paths, purpose: 'commit' }}
        hasOwnText={value.trim() !== '' && value !== suggestion}
        onText={(text) => (setSuggestion(text), change(text))}
      />
    </div>
  );
}
