import type { ReactNode } from 'react';

/** One of Holdfast's own sentences, with the command that it quotes in backticks drawn as code. */
export function WithCommand({ text }: { text: string }): ReactNode {
  const [, before, command, after] = /^([^`]*)`(.*)`([^`]*)$/.exec(text) ?? [];
  if (command === undefined) return text;
  return (
    <>
      {before}
      <code className="rounded bg-well px-1 font-mono text-xs">{command}</code>
      {after}
    </>
  );
}
