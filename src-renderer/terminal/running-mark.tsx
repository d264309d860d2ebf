import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRunningCommands } from './use-running-commands';

/** Shows in the sidebar that a Run command is running in a folder, and on which port. */
export function RunningMark({ folderId }: { folderId: string | undefined }): ReactNode {
  const running = useRunningCommands(folderId);
  if (running.length === 0) return null;
  const [port] = running.flatMap(({ ports }) => ports);
  const label = `Running ${running.map(({ name }) => name).join(', ')}`;
  return (
    <span className="flex shrink-0 items-center gap-0.5 text-good tabular-nums">
      <Play role="img" aria-label={label} className="size-2.5 fill-current" />
      {port && `:${port}`}
    </span>
  );
}
