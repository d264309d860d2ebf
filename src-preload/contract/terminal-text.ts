// Renders terminal output as a screen would. The page, the clipboard and models all get this text.

const escape = '\x1b';
/** Matches an OSC sequence, such as a window title or a hyperlink. */
const command = new RegExp(`${escape}\\][^\\p{Cc}]*\\p{Cc}\\\\?`, 'gu');
const control = new RegExp(`${escape}(?:\\[[0-?]*[ -/]*[@-~]|[()].|[78=>])`, 'g');
/** Matches the cursor movements with which progress bars redraw themselves. */
const movement = new RegExp(`(\\r|\\n|[\\b]+|${escape}\\[\\d*[ABEFGJK])`);

/** Applies cursor movements, so overwritten progress lines disappear. Colours are kept. */
export function asTerminalShows(output: string): string {
  const screen = new Screen();
  for (const [index, part] of output.replace(command, '').split(movement).entries()) {
    if (index % 2 === 0) screen.write(part);
    else screen.move(part);
  }
  return screen.lines.join('\n').trimEnd();
}

/** The cursor is either at the start or at the end of a line. Writing at the start replaces the line. */
class Screen {
  readonly lines = [''];
  #row = 0;
  #isAtStart = false;

  write(text: string): void {
    if (this.#isAtStart && text.replace(control, '') !== '') this.#clearLine();
    this.lines[this.#row] += text;
  }

  move(code: string): void {
    const [letter, count] = [code.at(-1) ?? '', Number(code.slice(2, -1))];
    if (letter === '\b') {
      this.lines[this.#row] = this.lines[this.#row]?.slice(0, -code.length) ?? '';
    } else if (letter === '\n') this.#goTo(this.#row + 1);
    else if ('AF'.includes(letter)) this.#goTo(this.#row - (count || 1));
    else if ('BE'.includes(letter)) this.#goTo(this.#row + (count || 1));
    else if (letter === 'G' && count > 1) this.write(' ');
    else if ('\rG'.includes(letter)) this.#isAtStart = true;
    else if (this.#isAtStart || count === 2) this.#clearLine();
    if (letter === 'J') this.lines.length = this.#row + 1;
  }

  #goTo(row: number): void {
    this.#row = Math.max(0, Math.min(row, this.lines.length));
    this.lines[this.#row] ??= '';
    this.#isAtStart = this.lines[this.#row] !== '';
  }

  #clearLine(): void {
    this.lines[this.#row] = '';
    this.#isAtStart = false;
  }
}

export function plainOutput(output: string): string {
  return asTerminalShows(output).replace(control, '');
}
