import { memo, useState, type ReactNode } from 'react';
import { CodeBlock } from './code-block';
import { cutIntoPieces, type Piece } from './pieces';
import { Prose } from './prose';

type Definitions = ReadonlyMap<string, string>;

interface Reading {
  readonly text: string;
  readonly lines: number;
  readonly pieces: readonly Piece[];
  /** By label, the line that defines a reference link or a footnote. */
  readonly definitions: Definitions;
}

/** Pieces are rendered in groups, so that streamed text re-renders only the last group. */
const groupPieces = 24;

/** Beyond this many lines, prose is shown as plain text, because each line can become an element. */
const maxLines = 6000;

export function Markdown({ text }: { text: string }): ReactNode {
  const [reading, setReading] = useState(() => read(text));
  if (reading.text !== text) setReading(read(text, reading));
  return (
    <div className="prose">
      {groupsOf(reading.pieces).map((pieces, index) => (
        <Group
          key={index}
          pieces={pieces}
          definitions={reading.definitions}
          isPlain={reading.lines > maxLines}
        />
      ))}
    </div>
  );
}

function read(text: string, earlier?: Reading): Reading {
  const before = earlier && text.startsWith(earlier.text) ? earlier : undefined;
  const pieces = cutIntoPieces(text, before?.pieces);
  const known: Definitions = before?.definitions ?? new Map();
  const news = pieces
    .slice(Math.max(0, (before?.pieces.length ?? 0) - 2))
    .flatMap(definitionsIn)
    .filter(([label, line]) => known.get(label) !== line);
  const lines = (before?.lines ?? 0) + text.slice(before?.text.length).split('\n').length - 1;
  return {
    text,
    lines,
    pieces,
    definitions: news.length > 0 ? new Map([...known, ...news]) : known,
  };
}

/** Footnotes are drawn in place, so a footnote reference needs only the label and not the text. */
function definitionsIn({ kind, source }: Piece): (readonly [string, string])[] {
  if (kind === 'code') return [];
  const pattern = kind === 'definitions' ? /^ *\[([^\]]+)\]:.*/gm : /^\[(\^[^\]\s]+)\]:/gm;
  return [...source.matchAll(pattern)].map(([line, label = '']) => [label.toLowerCase(), line]);
}

/** A code block's pieces stay together. */
function groupsOf(pieces: readonly Piece[]): Piece[][] {
  const groups: Piece[][] = [];
  for (const piece of pieces) {
    const last = groups.at(-1);
    if (last && (last.length < groupPieces || (piece.kind === 'code' && piece.continues))) {
      last.push(piece);
    } else groups.push([piece]);
  }
  return groups;
}

interface GroupProps {
  readonly pieces: readonly Piece[];
  readonly definitions: Definitions;
  readonly isPlain: boolean;
}

const Group = memo(
  function Group({ pieces, definitions, isPlain }: GroupProps): ReactNode {
    return (
      <div className="prose-group">
        {pieces.map((piece, index) => {
          if (isPlain && piece.kind !== 'code') {
            return (
              <p key={index} className="whitespace-pre-wrap">
                {piece.source.trimEnd()}
              </p>
            );
          }
          if (piece.kind === 'prose') {
            return <ProsePiece key={index} piece={piece} definitions={definitions} />;
          }
          const isDrawn = piece.continues && pieces[index - 1]?.kind === 'code';
          if (piece.kind === 'definitions' || isDrawn) return null;
          const rest = pieces.slice(index + 1);
          const end = rest.findIndex((next) => next.kind !== 'code' || !next.continues);
          const parts = [piece, ...rest.slice(0, end < 0 ? undefined : end)];
          const [, indent = '', language = ''] = /^( *)[`~]+\s*(\S*)/.exec(piece.head) ?? [];
          const texts = parts.map(({ source }) =>
            indent ? source.replace(new RegExp(`^${indent}`, 'gm'), '') : source,
          );
          return (
            <CodeBlock
              key={index}
              texts={texts}
              language={language}
              isClosed={parts.at(-1)?.isClosed ?? false}
            />
          );
        })}
      </div>
    );
  },
  (before, now) =>
    before.definitions === now.definitions &&
    before.isPlain === now.isPlain &&
    before.pieces.length === now.pieces.length &&
    before.pieces.every((piece, index) => piece === now.pieces[index]),
);

const ProsePiece = memo(function ProsePiece(
  props: Omit<GroupProps, 'pieces' | 'isPlain'> & { piece: Piece },
): ReactNode {
  const { source, head, continues } = props.piece;
  const labels = new Set(
    [...source.matchAll(/\[([^[\]]+)\]/g)].map(([, label = '']) => label.toLowerCase()),
  );
  const needed = [...labels].flatMap((label) => props.definitions.get(label) ?? []);
  const whole = [(continues ? head : '') + source, ...needed].join('\n\n');
  return (
    <div
      className="prose-piece"
      data-continues={continues || undefined}
      data-cut-table={head ? true : undefined}
    >
      <Prose text={source} source={whole} />
    </div>
  );
});
