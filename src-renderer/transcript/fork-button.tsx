import { GitFork } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { IconButton } from '../ui/button';
import { useStores } from '../use-stores';

export function ForkButton({ position }: { position: number }): ReactNode {
  const { sessions, transcript } = useStores();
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
