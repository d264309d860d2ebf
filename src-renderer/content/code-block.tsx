import { memo, useEffect, useState, type ReactNode } from 'react';
import { CopyButton } from '../ui/copy-button';
import type { Line } from './highlight-messages';
import { Highlighting } from './highlighting';

export const CodeBlock = memo(function CodeBlock({
  text,
  language,
}: {
  text: string;
  language: string;
}): ReactNode {
  const [lines, setLines] = useState<readonly Line[]>([]);
  const [highlighting] = useState(() => new Highlighting(setLines));
  useEffect(() => highlighting.request(text, language), [highlighting, text, language]);
  useEffect(() => () => highlighting.cancel(), [highlighting]);

  // Colour trails a stream. The lines that it has not reached yet are shown plain.
  const coloured: Line[] = [];
  let offset = 0;
  for (const line of lines) {
    if (!text.startsWith(line.text, offset)) break;
    coloured.push(line);
    offset += line.text.length;
  }

  return (
    <figure className="rounded-lg bg-well">
      <figcaption className="flex h-8 items-center justify-between pr-1 pl-3 text-xs text-soft select-none">
        <span>{language}</span>
        <CopyButton text={text} label="Copy code" />
      </figcaption>
      <pre tabIndex={0} className="overflow-x-auto rounded-b-lg px-3 pb-2.5 font-mono text-xs/5">
        <code>
          {coloured.map((line, index) => (
            <ColouredLine key={index} line={line} />
          ))}
          {text.slice(offset)}
        </code>
      </pre>
    </figure>
  );
});

const ColouredLine = memo(function ColouredLine({ line }: { line: Line }): ReactNode {
  return line.tokens.map(({ content, color }, index) =>
    color ? (
      <span key={index} style={{ color }}>
        {content}
      </span>
    ) : (
      content
    ),
  );
});
