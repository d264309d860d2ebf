import { SquareArrowOutUpRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { IconButton } from '../ui/button';
import { useSession, useStores, useWorkspace } from '../use-stores';

/** A file's name from its project on, whatever is said of it, and a way to open it. */
export function ChangedFile({ file, children }: { file: string; children: ReactNode }): ReactNode {
  const { transcript, projects } = useStores();
  const sessionId = useStore(transcript.state, (state) => state.sessionId);
  const workspace = useWorkspace(useSession(sessionId)?.workspaceId);
  const root = workspace?.path?.replace(/^ssh:\/\/[^/]*/, '');
  const isInside = root && file.startsWith(root) && /^[\\/]/.test(file.slice(root.length));

  return (
    <>
      <span className="verbatim min-w-0 flex-1" title={file}>
        {isInside ? file.slice(root.length + 1) : file}
      </span>
      {children}
      {workspace?.connection === null && (
        <IconButton
          icon={SquareArrowOutUpRight}
          label="Open the file"
          className="-mr-2 [&_svg]:size-3.5"
          onClick={() => projects.open(workspace.id, sessionId, file)}
        />
      )}
    </>
  );
}
