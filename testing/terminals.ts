// The terminals' process and a page's screen, in the test's own process, on real pseudo-terminals.
import { MessageChannel } from 'node:worker_threads';
import { expect, onTestFinished } from 'vitest';
import { lastLinesOf } from '#contract/headless-screen';
import { emulator } from '../src-main/base/laid-out';
import { serveTerminals } from '../src-main/terminals/pty-host/serve';
import { ScreenFeed } from '../src-renderer/terminal/screen-feed';

export function startPtyHost(onReport, onExit) {
  let isAlive = true;
  const handle = serveTerminals((report) => setImmediate(() => isAlive && onReport(report)));
  const kill = () => setImmediate(() => ((isAlive = false), onExit()));
  const send = (data, port) =>
    setImmediate(() => isAlive && handle({ data: structuredClone(data), ports: [port] }));
  return { send, kill };
}

/** As the preload and the main process do. */
export function connectTerminal(terminals, terminalId, listener) {
  const { port1: own, port2: other } = new MessageChannel();
  terminals.attach(terminalId, {
    on: (event, handle) => other.on(event, (data) => handle({ data, ports: [] })),
    postMessage: (message) => other.postMessage(message),
    start: () => undefined,
    close: () => other.close(),
  });
  own.on('message', listener);
  return { send: (message) => own.postMessage(message), close: () => own.close() };
}

/** A tab as a window shows it. */
export class ShownTerminal {
  readonly screen = new (emulator())({ scrollback: 200_000, allowProposedApi: true });
  readonly feed;

  constructor(
    private readonly window,
    readonly id = window.stores.terminals.state.getState().shown[window.stores.terminals.folderId],
    size = { cols: 80, rows: 24 },
  ) {
    const connect = (listener) => window.stores.terminals.connect(id, listener);
    this.feed = new ScreenFeed(this.screen, connect, () => false);
    this.screen.onData((text) => this.type(text));
    this.feed.connect();
    this.feed.send({ type: 'resize', ...size });
    onTestFinished(() => this.feed.disconnect());
  }

  get tab() {
    return this.window.stores.terminals.state.getState().tabs.find(({ id }) => id === this.id);
  }

  get text() {
    return lastLinesOf(this.screen.buffer.active, Infinity);
  }

  type(text: string) {
    this.feed.send({ type: 'input', text });
  }

  shows(expected: string | RegExp) {
    return expect.poll(() => this.text).toMatch(expected);
  }

  reaches(phase: string) {
    return expect.poll(() => this.tab?.state.phase).toBe(phase);
  }

  /** Types a command into the shell, and waits until the shell has run it. */
  async run(line: string) {
    const mark = Math.floor(Math.random() * 1e9);
    this.type(`${line}\recho done-$((${mark}+1))\r`);
    await this.shows(`done-${mark + 1}`);
  }
}

export async function openShell(window) {
  expect(await window.stores.terminals.openShell()).toBe(true);
  const shell = new ShownTerminal(window);
  await shell.reaches('running');
  return shell;
}
