import { GitFork } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { SessionActions } from '../library/session-actions';
import { IconButton } from '../ui/button';
import { TranscriptStore } from './transcript-store';

export function ForkButton({ position }: { position: number }): ReactNode {
  const sessions = useStoreOf(SessionActions);
  const transcript = useStoreOf(TranscriptStore);
  const [isForking, setForking] = useState(false);
  const fork = async (): Promise<void> => {
    const { sessionId } = transcript.state.getState();
    setForking(true);
    if (sessionId) await sessions.fork(sessionId, position);
    setForking(false);
  };
  return (
    <IconButton
      icon={GitFork}
      label="Fork from here"
      disabled={isForking}
      onClick={() => void fork()}
    />
  );
}
