import type { IBufferCellPosition, ILink, ILinkProvider, Terminal } from '@xterm/xterm';
import { parseReference } from '../content/markdown/reference-syntax';

/** A path, perhaps with `:12:3` after it, or with `(12,3)` as TypeScript's compiler writes it. */
const candidate = /([\p{L}\p{N}_./@][^\s"'`<>(){}[\],;*]*[\p{L}\p{N}_])(?:\((\d+),\d+\))?/gu;
const mostRows = 10;

export interface FileLinks {
  /** Returns each name's path in the folder, or null if there is no such file. */
  readonly find: (names: readonly string[]) => Promise<readonly (string | null)[]>;
  readonly reveal: (path: string, line?: number) => void;
}

/** Makes a link of each name of an existing file on the line under the pointer. */
export function fileLinkProvider(xterm: Terminal, files: FileLinks): ILinkProvider {
  async function linksAt(row: number): Promise<ILink[]> {
    const { text, places } = lineAround(xterm, row);
    const found = [...text.matchAll(candidate)].flatMap((match) => {
      const reference = parseReference(match[1] ?? '');
      const [start, end] = [places[match.index], places[match.index + match[0].length - 1]];
      if (!reference || !start || !end) return [];
      const line = Number(match[2]) || reference.line;
      return { file: reference.file, line, text: match[0], range: { start, end } };
    });
    const paths = found.length > 0 ? await files.find(found.map(({ file }) => file)) : [];
    return found.flatMap(({ line, text, range }, index) => {
      const path = paths[index];
      return path
        ? { text, range, activate: () => xterm.hasSelection() || files.reveal(path, line) }
        : [];
    });
  }
  return { provideLinks: (y, provide) => void linksAt(y - 1).then(provide) };
}

/** Joins a wrapped line. `places` has the cell of each UTF-16 unit, counted from 1 as links are. */
function lineAround({ buffer: { active } }: Terminal, row: number) {
  let first = row;
  while (first > row - mostRows && active.getLine(first)?.isWrapped) first--;
  let text = '';
  const places: IBufferCellPosition[] = [];
  for (let y = first; y === first || (y < row + mostRows && active.getLine(y)?.isWrapped); y++) {
    const line = active.getLine(y);
    for (let x = 0; line && x < line.length; x += line.getCell(x)?.getWidth() || 1) {
      text += line.getCell(x)?.getChars() || ' ';
      while (places.length < text.length) places.push({ x: x + 1, y: y + 1 });
    }
  }
  return { text, places };
}
