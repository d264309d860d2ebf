import { Hourglass, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { describeTime } from '#contract/describe-time';
import { isLimitResume, resumeTimeOf, type UsageLimit } from '#contract/operation';
import { useStoreOf } from '../base/use-store-of';
import type { DraftEditor } from '../composer/draft-editor';
import { useProfile } from '../composer/use-profile';
import { useSession, useSetup } from '../library/use-library';
import { TurnControls } from '../operations/turn-controls';
import { useOperations } from '../operations/use-operations';
import { Button } from '../ui/button';
import { focusComposer } from '../ui/composer-focus';
import { useMenu } from '../ui/menu';
import { resumableEnding } from './resumable-ending';
import { TranscriptStore } from './transcript-store';

interface OfferProps {
  readonly sessionId: string;
  readonly editor: DraftEditor;
}

/** Offered after an agent's turn that failed, was stopped or was interrupted. */
export function ResumeOffer({ sessionId, editor }: OfferProps): ReactNode {
  const transcript = useStoreOf(TranscriptStore);
  const turns = useStoreOf(TurnControls);
  const session = useSession(sessionId);
  const ending = useStore(transcript.state, ({ items }) => resumableEnding(items));
  if (!ending?.turnId || ending.body.type !== 'ending' || !session || session.turnId) return null;

  const { turnId } = ending;
  const resume = (afterReset = false): void => {
    turns.resume({ sessionId, turnId, profile: editor.content.profile, afterReset });
    focusComposer();
  };
  const { limit } = ending.body;
  if (limit) return <LimitOffer {...{ sessionId, editor, limit, resume }} />;
  return (
    <Button className="my-1" onClick={() => resume()}>
      <Play className="size-3.5" /> Resume turn
    </Button>
  );
}

interface LimitOfferProps extends OfferProps {
  readonly limit: UsageLimit;
  readonly resume: (afterReset?: boolean) => void;
}

function LimitOffer({ sessionId, editor, limit, resume }: LimitOfferProps): ReactNode {
  const { agents } = useSetup();
  const { isFound, chooseAgent } = useProfile(editor);
  const limitedAgent = useSession(sessionId)?.profile?.agent;
  const scheduled = useOperations(sessionId, 'queued').find(isLimitResume)?.notBefore;
  const resumeAt = resumeTimeOf(limit);

  const menu = useMenu('Continue with', () => [
    ...agents
      .filter((agent) => agent.id !== limitedAgent && isFound(agent))
      .map(({ id, name }) => ({
        label: name,
        run(): void {
          chooseAgent(id);
          resume();
        },
      })),
    { note: 'Settings can add another agent, or a second account of Claude Code or Codex.' },
  ]);

  return (
    <div role="group" aria-label="Usage limit" className="my-1 space-y-2">
      <p className="flex items-center gap-2 text-soft">
        <Hourglass className="size-3.5" /> {describeWait(limit, scheduled)}
      </p>
      <div className="flex flex-wrap gap-2">
        {resumeAt !== null && !scheduled && (
          <Button look="primary" onClick={() => resume(true)}>
            Resume at {describeTime(resumeAt)}
          </Button>
        )}
        <Button onClick={() => resume()}>Resume turn</Button>
        <Button {...menu.trigger}>Continue with…</Button>
      </div>
      {menu.popup}
    </div>
  );
}

function describeWait({ resetsAt }: UsageLimit, scheduled: number | null | undefined): string {
  if (scheduled) {
    return `The turn resumes at ${describeTime(scheduled)}, and then the queue goes on.`;
  }
  return resetsAt
    ? `The limit resets at ${describeTime(resetsAt)}.`
    : 'It is not known when the limit resets.';
}
