import type { IBuffer, Terminal } from '@xterm/headless';

/**
 * Returns once the text is on the screen. xterm.js 6 normally parses in a later task, but it parses the first
 * write after a key press at once, so that an echo is quick. An empty input counts as a key press.
 */
export function writeNow(screen: Terminal, text: string): void {
  screen.input('');
  screen.write(text);
}

/**
 * Ignores a scroll, insert-line, delete-line, tab or repeat sequence whose count is over `most`.
 * xterm.js 6 loops once per count, which can take hours.
 */
export function ignoreHugeCounts({ parser }: Pick<Terminal, 'parser'>, most: number): void {
  for (const final of 'STLMIZb') {
    parser.registerCsiHandler({ final }, ([count]) => Number(count) > most);
  }
}

/** Returns the last `count` lines as plain text. A line that was wrapped counts as one line. */
export function lastLinesOf(buffer: Pick<IBuffer, 'length' | 'getLine'>, count: number): string {
  const lines: string[] = [];
  let line = '';
  for (let row = buffer.length - 1; row >= 0 && lines.length < count; row--) {
    const cells = buffer.getLine(row);
    line = (cells?.translateToString(true) ?? '') + line;
    if (cells?.isWrapped && row > 0) continue;
    if (line.trim() || lines.length > 0) lines.push(line.trimEnd());
    line = '';
  }
  return lines.reverse().join('\n');
}
