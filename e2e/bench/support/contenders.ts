import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { installAgent } from '../../agents/support/install-agent';
import { projectRoot } from '../../support/app';
import type { Display } from '../../support/display';
import type { ModelServer } from '../../../testing/model-server';
import { Scratch } from '../../../testing/scratch';
import { now } from './clock';
import { profiled } from './profile';
import { program, RunningApp } from './running-app';

/** One of the apps that are compared, with folders that it keeps from one launch to the next. */
export abstract class Contender {
  abstract readonly name: string;
  abstract readonly composer: string;
  readonly scratch = new Scratch();
  #app: RunningApp | undefined;

  constructor(protected readonly display: Display) {}

  /** Launches it, waits for its Composer, and closes it after the visit. */
  async visit<R>(use: (app: RunningApp, launchMs: number) => Promise<R>): Promise<R> {
    await this.prepare();
    const startedAt = now();
    try {
      const app = await this.start();
      const editableAt = await app.inPage(
        ({ frameWhen, isEditable }, field) => frameWhen(() => isEditable(field)),
        this.composer,
      );
      return await this.around(app, () => use(app, editableAt - startedAt));
    } finally {
      await this.#app?.close();
    }
  }

  /** Proves that the Composer takes real keys, and leaves it empty and focused. */
  async tryComposer(app: RunningApp) {
    await app.clickOn(this.composer);
    await app.type('q');
    await app.shows(this.composer, 'q');
    await this.clear(app);
  }

  async clear(app: RunningApp) {
    await app.press('ctrl+a');
    await app.press('BackSpace');
    await app.inPage(
      ({ frameWhen, textOf }, field) => frameWhen(() => !/\w/.test(textOf(field))),
      this.composer,
    );
  }

  async send(app: RunningApp, text: string) {
    await app.clickOn(this.composer);
    await app.type(text);
    await app.shows(this.composer, text);
    await app.press('Return');
  }

  async remove() {
    await this.#app?.close();
    this.scratch.remove();
  }

  protected async prepare() {}

  protected abstract start(): Promise<RunningApp>;

  protected around<R>(_: RunningApp, work: () => Promise<R>) {
    return work();
  }

  protected spawn(args: string[], environment = {}) {
    const all = [...args, `--user-data-dir=${this.scratch.data}`];
    this.#app = new RunningApp(this.display, all, { ...this.scratch.environment, ...environment });
    return this.#app;
  }
}

export class Floor extends Contender {
  readonly name = 'floor';
  readonly composer = 'textarea';

  protected async start() {
    const PAGE_URL = pathToFileURL(program('floor.html')).href;
    return this.spawn([program('window.cjs')], { PAGE_URL });
  }
}

/** A window with only xterm.js and node-pty. */
export class BareTerminal extends Contender {
  readonly name = 'baseline';
  readonly composer = '.xterm-helper-textarea';
  size = { cols: 80, rows: 24 };

  protected async start() {
    const PAGE_URL = pathToFileURL(program('terminal.html')).href;
    const TERMINAL_SIZE = JSON.stringify(this.size);
    return this.spawn([program('terminal-window.cjs')], { PAGE_URL, TERMINAL_SIZE });
  }
}

export class Holdfast extends Contender {
  readonly composer = 'textarea[aria-label="Message"]';
  readonly stop = 'button[aria-label="Stop"]';
  readonly transcript = '[role="log"]';
  readonly status = '[aria-label="Session status"]';
  project = this.scratch.project;
  /** The folder of the built app. */
  checkout = projectRoot;

  constructor(
    display: Display,
    model: ModelServer,
    readonly name = 'holdfast',
  ) {
    super(display);
    this.scratch.settings(model.settings());
  }

  protected async start() {
    return this.spawn([this.checkout, this.project]);
  }

  protected around<R>(app: RunningApp, work: () => Promise<R>) {
    return process.env.BENCH_PROFILE ? profiled(app, this.name, work) : work();
  }
}

/** OpenCode's web UI. Its server and its window start together. */
export class Peer extends Contender {
  readonly name = 'peer';
  readonly composer = '[data-component="prompt-input"]';
  readonly stop = '[data-action="prompt-submit"][aria-label="Stop"]';
  readonly transcript = 'main';
  readonly #command: string;
  #port = 0;

  constructor(display: Display, model: ModelServer) {
    super(display);
    const bin = installAgent('opencode', this.scratch.home, new URL(model.url).origin);
    this.#command = path.join(bin, 'opencode');
  }

  /** Its counterpart of checkpoints: a folder for each project that it has taken one of. */
  get snapshots() {
    return fs.readdirSync(path.join(this.scratch.home, '.local/share/opencode/snapshot'));
  }

  /** It keeps one port, because the page's caches belong to its origin. */
  protected async prepare() {
    if (this.#port) return;
    const listener = net.createServer().listen(0, '127.0.0.1');
    await once(listener, 'listening');
    this.#port = (listener.address() as net.AddressInfo).port;
    await once(listener.close(), 'close');
  }

  protected async start() {
    const { project, environment } = this.scratch;
    const args = ['serve', '--hostname', '127.0.0.1', '--port', String(this.#port)];
    const server = spawn(this.#command, args, {
      cwd: project,
      env: environment,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const app = this.spawn([program('window.cjs')]);
    app.processes.push(server);

    const origin = `http://127.0.0.1:${this.#port}`;
    for await (const line of createInterface({ input: server.stdout })) {
      if (!line.includes(origin)) continue;
      const page = `${origin}/${Buffer.from(project).toString('base64url')}/session`;
      await app.inMain(async (_, url) => void (await globalThis.opened).loadURL(url), page);
      return app;
    }
    throw new Error('OpenCode’s server ended before it listened.');
  }

  /** Its Composer takes keys before it has a model to send them to. */
  async send(app: RunningApp, text: string) {
    await app.shows('[data-action="prompt-model"]');
    await super.send(app, text);
  }

  /** Leaves the project listed, which a send needs, and no tabs to weigh on the next launch. */
  protected async around<R>(app: RunningApp, work: () => Promise<R>) {
    const result = await work();
    await app.inPage((_, worktree) => {
      const projects = { local: [{ worktree, expanded: true }] };
      localStorage.setItem('opencode.global.dat:server', JSON.stringify({ list: [], projects }));
      localStorage.removeItem('opencode.window.browser.dat:tabs');
    }, this.scratch.project);
    return result;
  }
}
