import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { channels } from '../../src-preload/contract/bridge';
import { expect, projectRoot, type Launcher } from '../support/app';
import { watchWrites, watchRequests } from './witness';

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

  private constructor(readonly process: ChildProcessWithoutNullStreams) {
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
    const subject = new Subject(child);
    await subject.pagesReplaced(0);
    await subject.#inMain(
      (_, { root, file }) => {
        const require = process.getBuiltinModule('node:module').createRequire(`${root}/`);
        globalThis.withRows = (work) => {
          const connection = new (require('better-sqlite3'))(file, { readonly: true });
          try {
            return work((sql) => connection.prepare(sql).all());
          } finally {
            connection.close();
          }
        };
      },
      { root: projectRoot, file: path.join(holdfast.scratch.data, 'holdfast.sqlite') },
    );
    await subject.#inMain(watchRequests, { channel: channels.request, file: acknowledgements });
    await subject.#inMain(watchWrites);
    return subject;
  }

  /** Each write of a file has two moments, the one before it and the one after it. The app dies at this one. */
  killAtWrite(moment: number) {
    return this.#inMain((_, count) => void (globalThis.momentsUntilKill = count), moment);
  }

  /** Makes a request from the page. Returns its result, or undefined if it was refused. */
  async request(name: string, payload: object) {
    const reply = await this.inPage(([one, given]) => window.holdfast[one](given), [name, payload]);
    return reply?.value;
  }

  /** The draft that the user last turned to, with its session and the path of its folder. */
  async shownFolder() {
    const { shown } = await this.query({
      shown: `SELECT drafts.id AS draftId, drafts.sessionId, content -> 'profile' AS profile,
          coalesce(worktrees.path, workspaces.path) AS path
        FROM drafts JOIN workspaces ON workspaces.id = drafts.workspaceId
        LEFT JOIN sessions ON sessions.id = drafts.sessionId
        LEFT JOIN worktrees ON worktrees.id = sessions.worktreeId
        WHERE drafts.id = (SELECT draftId FROM restore_target)`,
    });
    return shown[0];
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
    return this.#inMain(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows().map(({ webContents }) => webContents.getOSProcessId()),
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
    return this.#inMain(`(_, argument) => withRows((all) => (${work})(all, argument))`, argument);
  }

  #inWindow(work: (contents, argument) => unknown, argument?: unknown, window = this.#window) {
    return this.#inMain(
      `({ BrowserWindow }, argument) => {
        const all = BrowserWindow.getAllWindows().map((one) => one.webContents).sort((a, b) => a.id - b.id);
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
