import type { ReactNode } from 'react';
import type { ToolCall } from '#contract/transcript';
import { ToolDiff } from './diff/tool-diff';
import { Markdown } from './markdown/markdown';
import { ToolArguments } from './tool-arguments';

export function ToolRequest({
  tool: { title, input, diffs, paths, kind, plan },
}: {
  tool: ToolCall;
}): ReactNode {
  if (kind === 'switch_mode' && plan) {
    return (
      <div className="rounded-lg border bg-page px-4 py-2">
        <Markdown text={plan} />
      </div>
    );
  }
  // Some agents give a command only as the title.
  const words =
    kind === 'execute' ? input || title : diffs.length === 0 && (input || paths.join('\n'));
  return (
    <>
      {words && <ToolArguments text={words} isJson={kind !== 'execute'} />}
      {diffs.map((diff, index) => (
        <ToolDiff key={index} change={diff} />
      ))}
    </>
  );
}
