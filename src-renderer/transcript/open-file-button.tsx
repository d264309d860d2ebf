import { SquareArrowOutUpRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { IconButton } from '../ui/button';
import { useSession, useStores, useWorkspace } from '../use-stores';

export function OpenFileButton({ file }: { file: string }): ReactNode {
  const { transcript, projects } = useStores();
  const sessionId = useStore(transcript.state, (state) => state.sessionId);
  const workspace = useWorkspace(useSession(sessionId)?.workspaceId);
  if (workspace?.connection !== null) return null;
  return (
    <IconButton
      icon={SquareArrowOutUpRight}
      label="Open the file"
      className="-mr-2 [&_svg]:size-3.5"
      onClick={() => projects.open(workspace.id, sessionId, file)}
    />
  );
}
