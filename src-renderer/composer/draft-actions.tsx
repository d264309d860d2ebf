import { Bookmark, Clock, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { previewOf } from '#contract/draft';
import { ownCommandNameIn } from '#contract/own-commands';
import { useStoreOf } from '../base/use-store-of';
import { IconButton } from '../ui/button';
import { focusComposer } from '../ui/composer-focus';
import { onDemand } from '../ui/on-demand';
import type { DraftEditor } from './draft-editor';
import { Drafting } from './drafting';
import { useProfile } from './use-profile';

const ConfirmDialog = onDemand(() => import('../ui/confirm-dialog'));
const SendLaterDialog = onDemand(() => import('./send-later-dialog'));

interface Question {
  readonly editor: DraftEditor;
  readonly preview: string;
  readonly confirm: () => Promise<boolean>;
}

export function DraftActions({ editor }: { editor: DraftEditor }): ReactNode {
  const drafting = useStoreOf(Drafting);
  const { agent } = useProfile(editor);
  const canKeep = useStore(
    editor.state,
    ({ stored }) => stored.role === 'active' && !stored.sessionId,
  );
  const [question, setQuestion] = useState<Question | null>(null);
  if (question && question.editor !== editor) setQuestion(null);
  /** The draft for which Send later is open, so that the dialog never sends another draft. */
  const [timing, setTiming] = useState<DraftEditor | null>(null);
  const chooseTime = (): void => {
    // A scheduled message goes straight to the agent, which would take Holdfast's command for a prompt.
    const command = ownCommandNameIn(editor.content.text, agent);
    if (command) editor.refuse(`/${command} runs at once, so it cannot be sent later.`);
    else setTiming(editor);
  };
  const sendLater = (notBefore: number): void => {
    setTiming(null);
    editor.send({ notBefore });
  };
  const ask = (): void =>
    setQuestion({ editor, preview: previewOf(editor.content), confirm: editor.askToDiscard() });

  return (
    <>
      {canKeep && (
        <IconButton
          icon={Bookmark}
          label="Keep for later"
          onClick={() => void drafting.keepForLater(editor)}
        />
      )}
      <IconButton icon={Trash2} label="Discard draft" onClick={ask} />
      <IconButton icon={Clock} label="Send later" onClick={chooseTime} />
      {timing === editor && <SendLaterDialog onSend={sendLater} onClose={() => setTiming(null)} />}

      {question && (
        <ConfirmDialog
          title="Discard this draft?"
          action="Discard"
          onConfirm={() => void drafting.discard(editor, question.confirm).then(moveFocusOn)}
          onClose={() => setQuestion(null)}
        >
          “{question.preview}” and its attachments will be removed. This cannot be undone.
        </ConfirmDialog>
      )}
    </>
  );
}

/** The Discard button disappears with the text, so the focus needs a new place. */
function moveFocusOn(): void {
  const { activeElement } = document;
  if (activeElement === document.body || activeElement?.ariaLabel === 'Discard draft') {
    focusComposer();
  }
}
