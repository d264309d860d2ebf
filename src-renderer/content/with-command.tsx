import type { ReactNode } from 'react';

/** Renders a Holdfast message, showing the command that it quotes in backticks as code. */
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
