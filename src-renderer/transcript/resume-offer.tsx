import { builtinAgentId } from '#contract/profile';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import type { DraftEditor } from '../composer/draft-editor';
import { useProfile } from '../composer/use-profile';
import { useSession } from '../library/use-library';
import { TurnControls } from '../operations/turn-controls';
import { Button } from '../ui/button';
import { focusComposer } from '../ui/composer-focus';
import { TranscriptStore } from './transcript-store';

/** Offers to resume an unfinished turn of the built-in agent. */
export function ResumeOffer({
  sessionId,
  editor,
}: {
  sessionId: string;
  editor: DraftEditor;
}): ReactNode {
  const transcript = useStoreOf(TranscriptStore);
  const turns = useStoreOf(TurnControls);
  const session = useSession(sessionId);
  const { profile } = useProfile(editor);
  const turnId = useStore(transcript.state, ({ items }) => {
    // An attempt that never ran leaves a withdrawn message or a notice after the turn's ending.
    const last = items.findLast(
      ({ body }) =>
        !['quarantine', 'withdrawn', 'notice', 'changes', 'restored'].includes(body.type),
    );
    const wasShell = items.some(
      ({ turnId, body }) => turnId === last?.turnId && body.type === 'shell',
    );
    return last?.body.type === 'ending' && !wasShell ? last.turnId : null;
  });
  const isBuiltin = session?.profile?.agent === builtinAgentId && profile.agent === builtinAgentId;
  if (!turnId || !isBuiltin || session.turnId) return null;

  const resume = (): void => {
    turns.resume({ sessionId, turnId, profile });
    focusComposer();
  };
  return (
    <Button className="my-1" onClick={resume}>
      <Play className="size-3.5" /> Resume turn
    </Button>
  );
}
