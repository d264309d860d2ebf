import type { ReactNode } from 'react';
import type { ToolCall } from '#contract/transcript';
import { DiffView } from './diff-view';

/** Exactly what a tool is to do: its diff, or else its command or arguments. */
export function ToolRequest({
  tool: { title, input, diffs, paths, kind },
}: {
  tool: ToolCall;
}): ReactNode {
  // Some agents give a command only as the title.
  const words =
    kind === 'execute' ? input || title : diffs.length === 0 && (input || paths.join('\n'));
  return (
    <>
      {words && (
        <pre
          tabIndex={0}
          className="verbatim max-h-60 overflow-y-auto rounded-lg border bg-page px-3 py-2"
        >
          {words}
        </pre>
      )}
      {diffs.map((diff, index) => (
        <DiffView key={index} diff={diff} />
      ))}
    </>
  );
}
