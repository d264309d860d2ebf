// Cuts Markdown into pieces that can be parsed separately. Parsing time grows faster than length, so a long
// table, list, paragraph or code block becomes several pieces.

export interface Piece {
  readonly kind: 'prose' | 'code' | 'definitions';
  /** The offset in the whole text. */
  readonly start: number;
  readonly source: string;
  /** For code, the line that opened its fence. For a table that is cut, its first two lines. */
  readonly head: string;
  /** The piece continues the previous piece's block. */
  readonly continues: boolean;
  /** Whether a code piece has its closing fence. */
  readonly isClosed?: boolean;
}

/** A piece's target size in characters. A delimiter that the parser must pair up counts as ten. */
const pieceWeight = 3000;
/** Each piece has an overhead, so short blocks share a piece until it reaches this weight. */
const minWeight = 500;
/** The hard limit for a piece that has no good place to cut. */
const maxWeight = 3 * pieceWeight;
const marks = /[*_~[\]<>`|$]|(?<=^|\s)(?:[-+]|\d+[.)])(?=\s)/g;

const fenceStart = /^( *(?:(?:[-+*]|\d+[.)]) +)?)(`{3,}(?=[^`]*$)|~{3,}|\$\$(?=\s*$)|\\\[(?=\s*$))/;
const listItem = /^(?:[-+*]|\d{1,9}[.)])\s/;
const tableRule = /^(?=[^|]*\|)(?=[^-]*-)[|:\s-]+$/;
const definition = /^ {0,3}\[[^\]^][^\]]*\]:\s*(?=\S*[./#:]\S)\S+(?:\s+["'(].*["')])?\s*$/;

/** When text was appended, only the end is cut again. Unchanged pieces keep their object identity. */
export function cutIntoPieces(text: string, earlier: readonly Piece[] = []): Piece[] {
  // A new line can change the last piece or merge it into the previous piece, so redo both.
  const from = earlier.at(-2);
  const cutter = new Cutter(from);
  for (let at = from?.start ?? 0; at < text.length;) {
    const line = lineAt(text, at);
    cutter.add(line, at, at > 0 && text[at - 1] !== '\n');
    at += line.length;
  }
  const fresh = cutter.pieces.map((piece, index) => {
    const known = from && earlier.at(index - 2);
    return known && JSON.stringify(known) === JSON.stringify(piece) ? known : piece;
  });
  return [...earlier.slice(0, from ? -2 : 0), ...fresh];
}

function weightOf(text: string): number {
  return text.length + 10 * (text.match(marks)?.length ?? 0);
}

/** Returns the line with its newline, or the first piece of a very long line. */
function lineAt(text: string, at: number): string {
  const some = text.slice(at, at + maxWeight);
  const line = some.slice(0, some.indexOf('\n') + 1 || undefined);
  let end = maxWeight;
  for (const { index } of line.matchAll(marks)) {
    if (index < end) end = Math.max(index + 1, end - 10);
  }
  if (line.length < end) return line;
  const most = line.slice(0, end);
  return most.slice(0, most.lastIndexOf(' ') + 1 || undefined).replace(/[\ud800-\udbff]$/, '');
}

function closes(opening: string, line: string): boolean {
  const [, lead = '', mark = ''] = fenceStart.exec(opening) ?? [];
  const text = line.trim();
  if (mark === '$$' || mark === '\\[') return text.endsWith(mark === '$$' ? mark : '\\]');
  const indent = line.length - line.trimStart().length - lead.length;
  return indent < 4 && text.startsWith(mark) && /^(`+|~+)$/.test(text);
}

class Cutter {
  readonly pieces: Piece[] = [];
  #weight = 0;
  #lastLine = '';
  /** The opening fence of the current maths block or list-item code. Blank lines inside end no block. */
  #inner: string | null = null;
  /** The header and rule lines of the current table. */
  #table = '';
  #isInList = false;

  constructor(from: Piece | undefined) {
    if (!from?.continues) return;
    this.pieces.push({ ...from, source: '', ...(from.kind === 'code' && { isClosed: false }) });
    if (from.kind === 'prose') this.#table = from.head;
  }

  /** `isRest` is true for the remainder of a line that was too long. */
  add(line: string, start: number, isRest: boolean): void {
    const piece = this.pieces.at(-1);
    if (piece?.kind === 'code' && !piece.isClosed) this.#addCode(piece, line, start, isRest);
    else this.#addOther(piece, line, start, isRest);
    this.#lastLine = line;
  }

  #addCode(piece: Piece, line: string, start: number, isRest: boolean): void {
    if (!isRest && closes(piece.head, line)) return this.#change({ isClosed: true });
    // A diagram cannot be drawn in parts, so cut it as late as possible.
    const most = /mermaid/.test(piece.head) ? maxWeight : pieceWeight;
    if (this.#weight > most) this.#begin({ ...piece, start, continues: true });
    this.#append(line, line.length);
  }

  #addOther(piece: Piece | undefined, line: string, start: number, isRest: boolean): void {
    const isBlank = line.trim() === '';
    const isAfterProse = piece?.kind === 'prose';
    if (isBlank && !isAfterProse) return;
    const fence = this.#inner === null && !isRest ? fenceStart.exec(line) : null;
    const indent = fence?.[1]?.length ?? 0;

    const isInItem = indent > 3 || (indent > 0 && (this.#isInList || fence?.[1]?.trim() !== ''));
    if (fence && /[`~]/.test(fence[0]) && !isInItem) {
      return this.#begin({ kind: 'code', start, head: line, continues: false, isClosed: false });
    }
    const isNewBlock = !isAfterProse || (!isBlank && this.#endsBlock(line));
    if (isNewBlock && definition.test(line)) {
      const hasRoom = piece?.kind === 'definitions' && this.#weight < pieceWeight;
      if (!hasRoom) this.#begin({ kind: 'definitions', start, head: '', continues: false });
      return this.#append(line, line.length);
    }

    const weight = weightOf(line);
    if (!line.includes('|') && line.endsWith('\n')) this.#table = '';
    const isSmall = isAfterProse && !piece.head && this.#weight < minWeight;
    if (isNewBlock && isSmall) this.#isInList = false;
    else if (isNewBlock) this.#begin({ kind: 'prose', start, head: '', continues: false });
    else if (!isBlank && this.#isFull(line, weight, isRest)) {
      if (this.#inner !== null && /[`~]/.test(this.#inner)) {
        return this.#leaveItem(this.#inner, line, start, isRest);
      }
      if (this.#table) this.#change({ head: this.#table });
      this.#begin({ kind: 'prose', start, head: this.#table, continues: true });
    }
    this.#follow(line, fence !== null);
    this.#append(line, weight);
  }

  /** The rest of a list item's long code becomes a code block of its own. */
  #leaveItem(opening: string, line: string, start: number, isRest: boolean): void {
    const head = opening.replace(/^[^`~]*/, (lead) => ' '.repeat(lead.length));
    this.#begin({ kind: 'code', start, head, continues: true, isClosed: false });
    this.add(line, start, isRest);
  }

  /** A block ends at a blank line, unless the next line continues a list or is indented. */
  #endsBlock(line: string): boolean {
    const isAfterBlank = this.#lastLine.endsWith('\n') && this.#lastLine.trim() === '';
    return (
      isAfterBlank &&
      this.#inner === null &&
      /^\S/.test(line) &&
      !(this.#isInList && listItem.test(line))
    );
  }

  #isFull(line: string, weight: number, isRest: boolean): boolean {
    if (this.#weight === 0) return false;
    const isGoodPlace = this.#inner === null && (!this.#isInList || listItem.test(line));
    return isRest || this.#weight + weight > (isGoodPlace ? pieceWeight : maxWeight);
  }

  #follow(line: string, opensFence: boolean): void {
    if (this.#inner !== null) {
      this.#inner = closes(this.#inner, line) ? null : this.#inner;
      return;
    }
    if (opensFence) this.#inner = line;
    if (listItem.test(line)) this.#isInList = true;
    if (!this.#table && this.#weight > 0 && tableRule.test(line)) {
      this.#table = this.#lastLine + line;
    }
  }

  #begin(piece: Omit<Piece, 'source'>): void {
    this.pieces.push({ ...piece, source: '' });
    [this.#weight, this.#inner, this.#isInList] = [0, null, false];
    this.#table = piece.kind === 'prose' ? piece.head : '';
  }

  #append(line: string, weight: number): void {
    this.#change({ source: (this.pieces.at(-1)?.source ?? '') + line });
    this.#weight += weight;
  }

  #change(change: Partial<Piece>): void {
    const piece = this.pieces.pop();
    if (piece) this.pieces.push({ ...piece, ...change });
  }
}
