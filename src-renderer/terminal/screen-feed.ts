import type { Terminal } from '@xterm/xterm';
import { ignoreHugeCounts } from '#contract/headless-screen';
import {
  mostCells,
  type ScreenMessage,
  type TerminalLink,
  type ViewMessage,
} from '#contract/terminal';

/**
 * The page acknowledges output after this many characters. Keep it below `resumeUnder` in
 * `viewer.ts`, or a paused program would never resume.
 */
const acknowledgeAt = 4000;

export type Connect = (listener: (message: ScreenMessage) => void) => TerminalLink;

type FedScreen = Pick<Terminal, 'write' | 'resize' | 'parser'>;

/** Keeps a page's screen equal to the terminal's own screen, which lives in the terminals' process. */
export class ScreenFeed {
  #link: TerminalLink | undefined;

  constructor(
    private readonly screen: FedScreen,
    private readonly connectTo: Connect,
    /**
     * Chromium throttles a hidden page's timers, which would pause the program, so a hidden page
     * disconnects.
     */
    private readonly isHidden: () => boolean,
  ) {
    ignoreQueries(screen);
    ignoreHugeCounts(screen, mostCells);
  }

  /** Starts again from a snapshot, unless the feed is connected. */
  connect(): void {
    if (this.#link) return;
    let parsed = 0;
    const acknowledge = (length: number): void => {
      parsed += length;
      if (parsed < acknowledgeAt) return;
      link.send({ type: 'parsed', length: parsed });
      parsed = 0;
    };

    // The first character cancels any escape sequence that the last connection left unfinished.
    this.screen.write('\x18\x1bc');
    const link = (this.#link = this.connectTo((message) => {
      if (this.isHidden()) this.disconnect();
      else if (message.type === 'output') {
        this.screen.write(message.text, () => acknowledge(message.text.length));
      } else this.screen.write('', () => this.screen.resize(message.cols, message.rows));
    }));
  }

  send(message: ViewMessage): void {
    this.#link?.send(message);
  }

  disconnect(): void {
    this.#link?.close();
    this.#link = undefined;
  }
}

/** The terminal's own screen answers a program's queries. A second answer would arrive as typed junk. */
function ignoreQueries({ parser }: FedScreen): void {
  const queries = [
    { final: 'c' },
    { prefix: '>', final: 'c' },
    { final: 'n' },
    { prefix: '?', final: 'n' },
    { intermediates: '$', final: 'p' },
    { prefix: '?', intermediates: '$', final: 'p' },
  ];
  for (const query of queries) parser.registerCsiHandler(query, () => true);
  parser.registerDcsHandler({ intermediates: '$', final: 'q' }, () => true);
  // These ask for colours or set them. The colours follow the app's theme, so both are ignored.
  for (const code of [4, 10, 11, 12]) parser.registerOscHandler(code, () => true);
}
