import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { channels } from '../../src-preload/contract/bridge';
import { expect, projectRoot, type Launcher } from '../support/app';

const steering = path.join(projectRoot, 'e2e/support/programs/steering.cjs');
const patienceMs = 60_000;

/**
 * One launch of the app. Playwright cannot go on with a page that has crashed, so input, the page
 * and the database are all reached through the main process.
 */
export class Subject {
  readonly exited: Promise<unknown>;
  readonly #waiting = new Map<number, (answer) => void>();
  #lastId = 0;
  /** Which of its windows the user is at. */
  #window = 0;

  private constructor(
    readonly process: ChildProcessWithoutNullStreams,
    private readonly databaseFile: string,
  ) {
    this.exited = once(process, 'exit').then(() => {
      for (const settle of this.#waiting.values()) settle({ error: 'The app has ended.' });
    });
    // A write to an app that was killed fails, and its exit is what reports that.
    process.stdin.on('error', () => undefined);
    createInterface({ input: process.stdout }).on('line', (line) => {
      const [, id, answer] = /^steering (\d+) (.*) end$/.exec(line) ?? [];
      this.#waiting.get(Number(id))?.(JSON.parse(answer));
    });
  }

  /** Each write that main acknowledges is added to `acknowledgements` before the reply leaves. */
  static async launch(holdfast: Launcher, acknowledgements: string, args: string[] = []) {
    const { child } = holdfast.runWith({ NODE_OPTIONS: `--require "${steering}"` }, ...args);
    const subject = new Subject(child, path.join(holdfast.scratch.data, 'holdfast.sqlite'));
    await subject.pagesReplaced(0);
    await subject.#inMain(
      ({ ipcMain }, [channel, file]) => {
        const { appendFileSync } = process.getBuiltinModule('node:fs');
        const handle = ipcMain._invokeHandlers.get(channel);
        ipcMain.removeHandler(channel);
        globalThis.writingRequests = 0;
        ipcMain.handle(channel, async (event, name, payload) => {
          const writes = /^(applyUndo|undoRewind|resolveUnfinishedUndo|changeSessions)$/.test(name)
            ? 1
            : 0;
          globalThis.writingRequests += writes;
          const reply = await handle(event, name, payload);
          globalThis.writingRequests -= writes;
          if (reply.ok && /^(saveDraft|saveComments|attachText|attachFile)$/.test(name)) {
            const { content, attachmentId, comments } = payload;
            const bytes = payload.text ?? payload.source?.bytes;
            const sha256 = bytes && process.getBuiltinModule('node:crypto').hash('sha256', bytes);
            appendFileSync(
              file,
              `${JSON.stringify({ content, attachmentId, sha256, comments })}\n`,
            );
          }
          return reply;
        });
      },
      [channels.request, acknowledgements],
    );
    return subject;
  }

  /** Whether it is at work on a request that writes to the user's folders. */
  writesFiles(): Promise<boolean> {
    return this.#inMain(() => globalThis.writingRequests > 0);
  }

  turnToOtherWindow() {
    this.#window++;
    return this.#inWindow((contents) => contents.getOwnerBrowserWindow().focus());
  }

  /** Runs a function in the page. Null while there is no page. */
  inPage(work: (argument) => unknown, argument?: unknown, window = this.#window) {
    return this.#inWindow(
      (contents, script) => {
        if (contents.isCrashed() || contents.isLoading()) return null;
        return new Promise((resolve, reject) => {
          const gone = () => resolve(null);
          contents.once('render-process-gone', gone);
          contents
            .executeJavaScript(script)
            .then(resolve, reject)
            .finally(() => contents.off('render-process-gone', gone));
        });
      },
      `(${work})(${JSON.stringify(argument)})`,
      window,
    );
  }

  input(...events) {
    return this.#inWindow((contents, all) => {
      for (const event of all) contents.sendInputEvent(event);
    }, events);
  }

  pagePid(): Promise<number> {
    return this.#inWindow((contents) => contents.getOSProcessId());
  }

  pagePids(): Promise<number[]> {
    return this.#inMain(({ webContents }) =>
      webContents.getAllWebContents().map((contents) => contents.getOSProcessId()),
    );
  }

  /** Its text. Null until it has loaded. */
  composer(window = this.#window): Promise<string | null> {
    return this.inPage(() => document.querySelector('#message')?.value ?? null, null, window);
  }

  async composers() {
    return Promise.all((await this.pagePids()).map((_, window) => this.composer(window)));
  }

  async pagesReplaced(deadPid: number) {
    const areBack = async () => {
      const pids = await this.pagePids();
      const areNew = pids.length > 0 && pids.every((pid) => ![0, deadPid].includes(pid));
      return areNew && !(await this.composers()).includes(null);
    };
    await expect
      .poll(areBack, { message: 'Each window has a page', intervals: [50], timeout: patienceMs })
      .toBe(true);
  }

  /** The rows of several queries, all from one moment. */
  query(queries: Record<string, string>) {
    return this.withDatabase(
      (all, named) =>
        Object.fromEntries(Object.entries(named).map(([name, sql]) => [name, all(sql)])),
      queries,
    );
  }

  /** Runs a function in main, with a way to query on a connection of its own. */
  withDatabase(work: (all: (sql: string) => unknown[], argument) => unknown, argument: unknown) {
    return this.#inMain(
      `(_, { root, file, argument }) => {
        const require = process.getBuiltinModule('node:module').createRequire(root + '/');
        const connection = new (require('better-sqlite3'))(file, { readonly: true });
        try {
          return (${work})((sql) => connection.prepare(sql).all(), argument);
        } finally {
          connection.close();
        }
      }`,
      { root: projectRoot, file: this.databaseFile, argument },
    );
  }

  #inWindow(work: (contents, argument) => unknown, argument?: unknown, window = this.#window) {
    return this.#inMain(
      `({ webContents }, argument) => {
        const all = webContents.getAllWebContents().sort((a, b) => a.id - b.id);
        return (${work})(all[${window} % all.length], argument);
      }`,
      argument,
    );
  }

  async #inMain(work: string | ((electron, argument) => unknown), argument?: unknown) {
    if (this.process.signalCode || this.process.exitCode !== null) {
      throw new Error('The app has ended.');
    }
    const id = ++this.#lastId;
    const answered = new Promise((resolve) => this.#waiting.set(id, resolve));
    this.process.stdin.write(`${JSON.stringify({ id, work: String(work), argument })}\n`);
    const silence = { error: `The app is stuck: no answer to ${work}` };
    const timer = setTimeout(() => this.#waiting.get(id)(silence), patienceMs);
    const { value, error } = await answered;
    clearTimeout(timer);
    this.#waiting.delete(id);
    if (error) throw new Error(error);
    return value;
  }
}
