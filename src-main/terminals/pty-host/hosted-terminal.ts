// One terminal inside the terminals' process: its screen, its program, and the pages that show it.
//
// Invariant: output is parsed as soon as it arrives, so the screen is always current. A page that attaches
// therefore gets a snapshot and then exactly the output that follows it, with no gap and no repeat.
import type { IPty } from 'node-pty';
import { z } from 'zod';
import { messageOf } from '#contract/reply';
import { mostCells, type ScreenSize, type ViewMessage } from '#contract/terminal';
import { coalesced } from '../../base/coalesced';
import type { Port, Report, Spawn } from './messages';
import { Pacer } from './pacer';
import { startPty } from './pty';
import { Screen, type Look } from './screen';
import { Viewer } from './viewer';

const savedLines = 1000;
const saveDelayMs = 500;
const fullReset = '\x1bc';
/** Mouse and focus reports that a program left on would reach the next program as typed junk. */
const reportsOff = '\x1b[?1000l\x1b[?1004l';

const color = z.string().regex(/^#[\da-f]{6}$/);
const cells = z.int().min(2).max(mostCells);
const viewMessage: z.ZodType<ViewMessage> = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['input', 'binary']), text: z.string() }),
  z.object({ type: z.literal('parsed'), length: z.int() }),
  z.object({ type: z.literal('resize'), cols: cells, rows: cells }),
  z.object({ type: z.literal('colors'), foreground: color, background: color }),
]);

export class HostedTerminal {
  readonly #screen: Screen;
  readonly #viewers = new Set<Viewer>();
  readonly #saveSoon = coalesced(saveDelayMs, () => this.#save());
  readonly #pacer = new Pacer(() => this.#regulate());
  #pty: IPty | undefined;
  #isSizedByPage = false;
  #waitingShell: Spawn | undefined;
  #isDisposed = false;

  constructor(
    private readonly id: string,
    savedText: string,
    private readonly look: Look,
    private readonly report: (report: Report) => void,
  ) {
    this.#screen = new Screen(look, (answer) => this.type(answer));
    this.#screen.write(asOutput(savedText));
  }

  attach(port: Port): void {
    const viewer = new Viewer(port);
    this.#viewers.add(viewer);
    viewer.resize(this.#screen.size);
    viewer.show(this.#screen.snapshot());
    port.on('message', ({ data }) => this.#receive(viewer, viewMessage.safeParse(data).data));
    port.on('close', () => {
      this.#viewers.delete(viewer);
      this.#regulate();
    });
    port.start();
  }

  /**
   * A shell waits until a page has set the size. Bash can miss a resize that arrives while it starts, and
   * then draws a long command over its own prompt.
   */
  spawn(spawn: Spawn): void {
    const mustWait = spawn.heading === null && !this.#isSizedByPage;
    this.#waitingShell = mustWait ? spawn : undefined;
    if (!mustWait) this.#start(spawn);
  }

  type(input: string | Buffer): void {
    this.#pty?.write(input);
  }

  hangUp(): void {
    this.#save();
    this.#pty?.kill();
    if (!this.#waitingShell) return;
    this.#waitingShell = undefined;
    this.report({ type: 'exited', id: this.id, exit: { code: null, signal: 'SIGHUP' } });
  }

  dispose(): void {
    this.#isDisposed = true;
    for (const { port } of this.#viewers) port.close();
    this.#viewers.clear();
    this.#screen.terminal.dispose();
  }

  /** What an earlier program left on the screen stays as plain text. None of its modes are kept. */
  #start(spawn: Spawn): void {
    const { id, report } = this;
    const earlier = asOutput(this.#screen.lastLines(savedLines));
    const heading = spawn.heading === null ? '' : asOutput(`$ ${spawn.heading}`);
    this.#show(`${fullReset}\x1b[90m${earlier}${earlier && '\r\n'}${heading}\x1b[0m`);
    try {
      const pty = startPty(spawn, this.#screen, {
        started: (pid) => report({ type: 'started', id, pid }),
        output: (text) => this.#show(text),
        exited: (exit) => {
          // A program that could not be ended may exit after its successor has started.
          if (this.#pty !== pty) return;
          this.#pty = undefined;
          this.#show(reportsOff);
          this.#save();
          report({ type: 'exited', id, exit });
        },
      });
      this.#pty = pty;
    } catch (error) {
      report({ type: 'failed', id, message: messageOf(error) });
    }
  }

  #receive(viewer: Viewer, message: ViewMessage | undefined): void {
    switch (message?.type) {
      case 'input':
        return this.type(message.text);
      case 'binary':
        return this.type(Buffer.from(message.text, 'binary'));
      case 'parsed':
        viewer.noteParsed(message.length);
        return this.#regulate();
      case 'resize':
        return this.#resize({ cols: message.cols, rows: message.rows });
      case 'colors':
        this.look.colors = message;
        return;
      case undefined:
        return;
    }
  }

  #show(text: string): void {
    if (this.#isDisposed) return;
    for (const viewer of this.#viewers) viewer.show(text);
    const startedAt = performance.now();
    this.#screen.write(text);
    if (this.#viewers.size === 0) this.#pacer.spend(performance.now() - startedAt);
    this.#regulate();
    this.#saveSoon();
  }

  /**
   * A page resizes its screen only when this method tells it to, so that every screen wraps output
   * the same way.
   */
  #resize(size: ScreenSize): void {
    this.look.size = size;
    this.#screen.terminal.resize(size.cols, size.rows);
    for (const viewer of this.#viewers) viewer.resize(size);
    try {
      this.#pty?.resize(size.cols, size.rows);
    } catch {
      // The tty has just closed, and its exit is about to be reported.
    }
    this.#isSizedByPage = true;
    if (this.#waitingShell) this.spawn(this.#waitingShell);
  }

  #regulate(): void {
    const isAhead = this.#viewers.values().some(({ isBehind }) => isBehind);
    if (isAhead || this.#pacer.isResting) this.#pty?.pause();
    else this.#pty?.resume();
  }

  #save(): void {
    if (this.#isDisposed) return;
    // On Windows, node-pty does not know the foreground program.
    const foreground = process.platform === 'win32' ? undefined : this.#pty?.process;
    this.report({
      type: 'text',
      id: this.id,
      text: this.#screen.lastLines(savedLines),
      foreground,
    });
  }
}

/** Removes control characters, so that the text can neither set a terminal mode nor send a query. */
function asOutput(text: string): string {
  return text && `${text.replace(/[^\P{Cc}\n\t]/gu, '').replaceAll('\n', '\r\n')}\r\n`;
}
