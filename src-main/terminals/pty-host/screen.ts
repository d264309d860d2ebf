import { SerializeAddon } from '@xterm/addon-serialize';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import type { Terminal } from '@xterm/headless';
import { ignoreHugeCounts, lastLinesOf, writeNow } from '#contract/headless-screen';
import { mostCells, scrollbackLines, type ScreenColors, type ScreenSize } from '#contract/terminal';
import { emulator } from '../../base/laid-out';

const escape = '\x1b';
/** Matches an escape sequence that a chunk of output has begun but not finished. */
const unfinishedSequence = new RegExp(
  `^${escape}(\\[[0-?]*[ -/]*|[\\]P^_X][^\\p{Cc}]{0,4096}|[ -/]*)$`,
  'u',
);
const [cursorMode, sgrMouseMode] = [25, 1006];

/** The size and colours that a page reported last. New terminals start with them. */
export interface Look {
  size: ScreenSize;
  colors: ScreenColors;
}

export const initialLook: Look = {
  size: { cols: 80, rows: 24 },
  colors: { foreground: '#000000', background: '#ffffff' },
};

/**
 * A terminal's contents, whether or not a page shows them. This screen alone answers a program's queries,
 * such as where the cursor is. Pages ignore queries, so a program gets exactly one answer.
 */
export class Screen {
  readonly terminal: Terminal;
  readonly #serializer = new SerializeAddon();
  /** Codes for the state that @xterm/addon-serialize 0.14 leaves out of its snapshots. */
  readonly #extraState = new Map<number | 'margins' | 'cursor', string>();
  #unfinished = '';

  constructor(look: Look, answer: (text: string) => void) {
    this.terminal = new (emulator())({
      ...look.size,
      scrollback: scrollbackLines,
      allowProposedApi: true,
      logLevel: 'off',
    });
    this.terminal.loadAddon(this.#serializer);
    this.terminal.loadAddon(new Unicode11Addon());
    this.terminal.unicode.activeVersion = '11';
    this.terminal.onData((text) => text && answer(text));
    ignoreHugeCounts(this.terminal, mostCells);
    this.#answerColorQueries(look, answer);
    this.#trackExtraState();
  }

  get size(): ScreenSize {
    return { cols: this.terminal.cols, rows: this.terminal.rows };
  }

  write(text: string): void {
    writeNow(this.terminal, text);
    const start = text.lastIndexOf(escape);
    const end = start < 0 ? this.#unfinished && this.#unfinished + text : text.slice(start);
    this.#unfinished = unfinishedSequence.test(end) ? end : '';
  }

  /** Returns output that puts an empty screen into this state, even in the middle of an escape sequence. */
  snapshot(): string {
    const { cursorX, cursorY } = this.terminal.buffer.active;
    // Setting the margins moves the cursor, so it is moved back.
    const cursor = this.#extraState.has('margins')
      ? `${escape}[${cursorY + 1};${cursorX + 1}H`
      : '';
    const extras = [...this.#extraState.values()].join('');
    return this.#serializer.serialize() + extras + cursor + this.#unfinished;
  }

  /** The last lines of the normal buffer, without the alternate screen that full-screen programs use. */
  lastLines(count: number): string {
    return lastLinesOf(this.terminal.buffer.normal, count);
  }

  #answerColorQueries(look: Look, answer: (text: string) => void): void {
    const queries = [
      [10, 'foreground'],
      [11, 'background'],
      [12, 'foreground'],
    ] as const;
    for (const [code, name] of queries) {
      this.terminal.parser.registerOscHandler(code, (data) => {
        const channels = look.colors[name].match(/\w\w/g)?.map((hex) => hex + hex) ?? [];
        if (data === '?') answer(`${escape}]${code};rgb:${channels.join('/')}${escape}\\`);
        return true;
      });
    }
  }

  /** Each handler returns false, which lets xterm.js handle the sequence too. */
  #trackExtraState(): void {
    const { parser, buffer } = this.terminal;
    const state = this.#extraState;
    for (const final of ['h', 'l']) {
      parser.registerCsiHandler({ prefix: '?', final }, (modes) => {
        for (const mode of [cursorMode, sgrMouseMode]) {
          if (modes.includes(mode)) state.set(mode, `${escape}[?${mode}${final}`);
        }
        return false;
      });
    }
    parser.registerCsiHandler({ final: 'r' }, (margins) => {
      state.set('margins', `${escape}[${margins.join(';')}r`);
      return false;
    });
    parser.registerCsiHandler({ intermediates: ' ', final: 'q' }, (style) => {
      state.set('cursor', `${escape}[${style.join(';')} q`);
      return false;
    });
    parser.registerEscHandler({ final: 'c' }, () => {
      state.clear();
      return false;
    });
    this.terminal.onResize(() => state.delete('margins'));
    buffer.onBufferChange(() => state.delete('margins'));
  }
}
