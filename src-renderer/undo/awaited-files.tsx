import type { ReactNode } from 'react';
import type { Reply } from '#contract/reply';
import { Callout } from '../ui/callout';

/** Shows a loading message while main reads the folder, or the error if the read failed. */
export function AwaitedFiles({ reply }: { reply: Reply<unknown> | null | undefined }): ReactNode {
  if (reply?.ok) return null;
  return reply ? (
    <Callout tone="error" role="alert">
      {reply.message}
    </Callout>
  ) : (
    <p role="status" className="py-4 text-soft">
      Looking at the files…
    </p>
  );
}
