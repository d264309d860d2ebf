import type { ReactNode } from 'react';
import type { FileWait } from '#contract/changes';
import { useStoreOf } from '../base/use-store-of';
import { Undoing } from './undoing';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';

const reasons: Record<FileWait, string> = {
  undo: 'Your message waits for an undo that is writing to this folder.',
  closing:
    'Your message waits for the checkpoint that ends an earlier turn in this folder. If you go without, this turn cannot be undone.',
  opening:
    'Your message waits for a checkpoint of the folder. Without one, this turn cannot be undone.',
  call: 'The agent’s next step waits while Holdfast records your files. If you go without, Undo may have to ask you who made each change.',
};

interface FolderWaitProps {
  readonly sessionId: string;
  readonly turnId: string;
  readonly waitingFor: FileWait;
}

/** The user can skip any wait except the wait for an undo. */
export function FolderWait({ waitingFor, ...turn }: FolderWaitProps): ReactNode {
  const undoing = useStoreOf(Undoing);
  const skip = <Button onClick={() => undoing.skipCheckpoint(turn)}>Skip the checkpoint</Button>;
  return (
    <Callout tone="info" actions={waitingFor !== 'undo' && skip}>
      {reasons[waitingFor]}
    </Callout>
  );
}
