import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { chromiumFlags, electronPath } from '../../support/app';
import type { Display } from '../../support/display';
import { pageTools, type PageTools } from './page-tools';
import { memoryOf, processorMsOf } from './process-family';

export const program = (name: string) => path.join(import.meta.dirname, '../programs', name);

const patienceMs = 45_000;
const loopbackOnly = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1';

/** An orderly end, so that the next launch finds its caches written. */
export async function end(child: ChildProcess) {
  if (child.exitCode !== null || child.signalCode !== null) return;
  const timer = setTimeout(() => child.kill('SIGKILL'), 5000);
  child.kill();
  await once(child, 'exit');
  clearTimeout(timer);
}

/** An Electron process with the probe in it, and real input to its window. */
export class RunningApp {
  /** The app's own process, then any server that belongs to it. */
  readonly processes: ChildProcess[];
  readonly #channel: Duplex;
  readonly #waiting = new Map();
  #lastId = 0;

  constructor(
    readonly display: Display,
    args: string[],
    environment: object,
  ) {
    const child = spawn(
      electronPath,
      ['-r', program('probe.cjs'), ...args, ...chromiumFlags, loopbackOnly],
      {
        env: { ...environment, DISPLAY: display.name },
        stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
      },
    );
    this.processes = [child];
    this.#channel = child.stdio[3] as Duplex;

    let stderr = '';
    child.stderr.on('data', (text) => (stderr += text));
    const giveUp = () => {
      for (const { reject } of this.#waiting.values()) reject(new Error(`It ended:\n${stderr}`));
    };
    child.on('exit', giveUp);
    createInterface({ input: this.#channel })
      .on('error', giveUp)
      .on('line', (line) => {
        const { id, value, error } = JSON.parse(line);
        const { resolve, reject } = this.#waiting.get(id);
        this.#waiting.delete(id);
        if (error) reject(new Error(error));
        else resolve(value);
      });
  }

  inMain<A, R>(run: (electron: typeof import('electron'), argument: A) => R, argument?: A) {
    return this.#ask<R>('main', `(electron) => (${run})(electron, ${JSON.stringify(argument)})`);
  }

  inPage<A, R>(run: (tools: PageTools, argument: A) => R, argument?: A) {
    return this.#ask<R>('page', `(${run})((${pageTools})(), ${JSON.stringify(argument)})`);
  }

  /** Starts a watch in the page, gives the input that it waits for, and returns what it saw. */
  async watch<A, R>(run: (tools: PageTools, argument: A) => R, argument: A, act: () => unknown) {
    // The page runs scripts in order, so an empty one's answer shows that the watch has begun.
    const begun = () => this.inPage(() => null);
    const [seen] = await Promise.all([this.inPage(run, argument), begun().then(act)]);
    return seen;
  }

  shows(selector: string, text = '') {
    return this.inPage(
      ({ frameWhen, find, textOf }, [where, wanted]) =>
        frameWhen(() => find(where) && textOf(where).includes(wanted)),
      [selector, text],
    );
  }

  textOf(selector: string) {
    return this.inPage(({ textOf }, where) => textOf(where), selector);
  }

  /** Rests the pointer on an element, so that hovering is over before a click is timed. */
  async pointAt(selector: string) {
    await this.shows(selector);
    const box = await this.inPage(
      ({ find }, where) => find(where).getBoundingClientRect().toJSON(),
      selector,
    );
    const origin = await this.inMain(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].getContentBounds(),
    );
    const point = [origin.x + box.x + box.width / 2, origin.y + box.y + box.height / 2];
    await this.display.xdotool('mousemove', ...point.map(Math.round));
    await delay(100);
  }

  click = () => this.display.xdotool('mousedown', 1, 'mouseup', 1);

  async clickOn(selector: string) {
    await this.pointAt(selector);
    await this.click();
  }

  press(keys: string) {
    return this.display.xdotool('key', keys);
  }

  /** xdotool takes half of its delay for a key. */
  type(text: string, everyMs = 6) {
    return this.display.xdotool('type', '--delay', 2 * everyMs, text);
  }

  /** The share of one core that its processes take over some time, in percent. */
  async load(overMs: number) {
    const before = processorMsOf(this.#pids);
    await delay(overMs);
    return ((processorMsOf(this.#pids) - before) / overMs) * 100;
  }

  get memory() {
    return memoryOf(this.#pids);
  }

  /** Waits, for ten seconds at most, until its processes use under a fifth of a core. */
  async settle() {
    for (let attempt = 0; attempt < 20; attempt++) {
      const before = processorMsOf(this.#pids);
      await delay(500);
      if (processorMsOf(this.#pids) - before < 100) return;
    }
  }

  async close() {
    await Promise.all(this.processes.map(end));
  }

  get #pids() {
    return this.processes.map(({ pid }) => pid);
  }

  #ask<R>(where: string, code: string) {
    const id = ++this.#lastId;
    this.#channel.write(`${JSON.stringify({ id, where, code })}\n`);
    const silence = new Error(`The ${where} side gave no answer for ${patienceMs / 1000} seconds.`);
    return new Promise<Awaited<R>>((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject });
      setTimeout(reject, patienceMs, silence).unref();
    });
  }
}
