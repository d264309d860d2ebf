// Lays out a command's output as a terminal would show it, so that a progress bar that redraws itself takes
// one line. The page, the clipboard and the models all get this text. Lay output out before cutting it, or
// the redraws use up the room that the real messages need.
import type { IBufferCell, IBufferLine, IMarker, Terminal } from '@xterm/headless';
import { ignoreHugeCounts, writeNow } from './headless-screen';

const escape = '\x1b';
const colorCodes = new RegExp(`${escape}\\[[\\d;:]*m`, 'g');
/** Matches whatever needs an emulator. Most output has only text, colours and line ends. */
const movement = new RegExp(`\\r(?!\\n)|[\\b]|${escape}(?!\\[[\\d;:]*m)`);

/** A program can move the cursor back over this many rows. */
const rows = 100;
const cols = 250;
/** Rows that scroll off the screen are collected after each piece of this length. */
const pieceLength = 1000;
/** A terminal turns a tab into spaces. A model needs the tab, so a Unicode noncharacter stands in for it. */
const tabStandIn = '\uFDD0';
const alternateScreenModes = [47, 1047, 1049];

export function needsEmulator(output: string): boolean {
  return movement.test(output);
}

export function withoutColors(laidOut: string): string {
  return laidOut.replace(colorCodes, '');
}

export class OutputScreen {
  /** The lines that have scrolled off the screen or, until the emulator is needed, all of the output. */
  #finished = '';
  #screen: Terminal | undefined;
  #lastCollected: IMarker | undefined;

  constructor(
    /** Called only once the output needs an emulator, so that the library can be loaded then. */
    private readonly emulator: () => typeof Terminal,
    /** Applied to the finished lines after each write, to bound the memory that long output takes. */
    private readonly cut: (finished: string) => string = (finished) => finished,
  ) {}

  /** The laid-out text. Its only escape codes are those for colours and emphasis. */
  get text(): string {
    const buffer = this.#screen?.buffer.active;
    const shown = buffer ? textOf(buffer, buffer.baseY, buffer.length) : '';
    return (this.#finished + shown).trimEnd();
  }

  /** True if the next output starts a new line. `text` does not show this, because its end is trimmed. */
  get isOnEmptyLine(): boolean {
    const buffer = this.#screen?.buffer.active;
    if (!buffer) return this.#finished.endsWith('\n');
    return !buffer.getLine(buffer.baseY + buffer.cursorY)?.translateToString(true);
  }

  write(output: string): this {
    if (this.#screen) this.#emulate(this.#screen, output);
    else if (needsEmulator(output)) this.#startEmulator(output);
    else this.#finished += output.replaceAll('\r\n', '\n');
    this.#finished = this.cut(this.#finished);
    return this;
  }

  /** The program may redraw the lines that it printed last, so those move onto the screen first. */
  #startEmulator(output: string): void {
    const lines = this.#finished.split('\n');
    const recent = lines.splice(-rows).join('\n');
    this.#finished = lines.map((line) => `${line}\n`).join('');
    this.#screen = new (this.emulator())({
      rows,
      cols,
      scrollback: pieceLength + rows,
      convertEol: true,
      scrollOnEraseInDisplay: true,
      allowProposedApi: true,
      logLevel: 'off',
    });
    ignoreHarmfulSequences(this.#screen);
    ignoreHugeCounts(this.#screen, cols);
    this.#emulate(this.#screen, recent + output);
  }

  #emulate(screen: Terminal, output: string): void {
    const text = output.replaceAll('\t', tabStandIn);
    for (let start = 0; start < text.length; start += pieceLength) {
      writeNow(screen, text.slice(start, start + pieceLength));
      const buffer = screen.buffer.active;
      // A marker follows its row as older rows are dropped. Its line is -1 once the row itself is gone.
      const next = (this.#lastCollected?.line ?? -1) + 1;
      if (next >= buffer.baseY) continue;
      this.#finished += textOf(buffer, next, buffer.baseY);
      this.#lastCollected?.dispose();
      this.#lastCollected = screen.registerMarker(-buffer.cursorY - 1);
    }
  }
}

/** A command's output is a record, so these sequences must not hide or garble any of it. */
function ignoreHarmfulSequences({ parser }: Terminal): void {
  // A reset, the erasing of the scrollback, and the alternate screen would hide earlier lines.
  parser.registerEscHandler({ final: 'c' }, () => true);
  parser.registerCsiHandler({ final: 'J' }, ([part]) => part === 3);
  for (const final of ['h', 'l']) {
    parser.registerCsiHandler({ prefix: '?', final }, (modes) =>
      alternateScreenModes.some((mode) => modes.includes(mode)),
    );
  }
  // Binary output can select the line-drawing characters, which would garble every later letter.
  for (const intermediates of '()') {
    parser.registerEscHandler({ intermediates, final: '0' }, () => true);
  }
}

function textOf(buffer: Terminal['buffer']['active'], from: number, to: number): string {
  const cell = buffer.getNullCell();
  let text = '';
  for (let row = from; row < to; row++) {
    const line = buffer.getLine(row);
    if (line) text += styledText(line, cell) + (buffer.getLine(row + 1)?.isWrapped ? '' : '\n');
  }
  return text.replaceAll(tabStandIn, '\t');
}

function styledText(line: IBufferLine, cell: IBufferCell): string {
  let [text, style] = ['', ''];
  let remaining = line.translateToString(true).length;
  for (let column = 0; remaining > 0 && line.getCell(column, cell);) {
    const [characters, wanted] = [cell.getChars() || ' ', styleOf(cell)];
    text += wanted === style ? characters : `${escape}[0${wanted}m${characters}`;
    style = wanted;
    remaining -= characters.length;
    column += cell.getWidth() || 1;
  }
  return style ? `${text}${escape}[0m` : text;
}

function styleOf(cell: IBufferCell): string {
  if (cell.isAttributeDefault()) return '';
  const isBasicColor = cell.isFgPalette() && cell.getFgColor() < 16;
  const codes = [
    cell.isBold() && 1,
    cell.isDim() && 2,
    cell.isItalic() && 3,
    cell.isUnderline() && 4,
    isBasicColor && 30 + (cell.getFgColor() % 8),
  ];
  return codes.map((code) => (code ? `;${code}` : '')).join('');
}
