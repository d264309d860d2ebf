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
    await subject.pageReplaced(0);
    await subject.#inMain(
      ({ ipcMain }, [channel, file]) => {
        const { appendFileSync } = process.getBuiltinModule('node:fs');
        const handle = ipcMain._invokeHandlers.get(channel);
        ipcMain.removeHandler(channel);
        ipcMain.handle(channel, async (event, name, payload) => {
          const reply = await handle(event, name, payload);
          if (reply.ok && ['saveDraft', 'attachText', 'attachFile'].includes(name)) {
            const { content, attachmentId } = payload;
            const bytes = payload.text ?? payload.source?.bytes;
            const sha256 = bytes && process.getBuiltinModule('node:crypto').hash('sha256', bytes);
            appendFileSync(file, `${JSON.stringify({ content, attachmentId, sha256 })}\n`);
          }
          return reply;
        });
      },
      [channels.request, acknowledgements],
    );
    return subject;
  }

  /** Runs a function in the page. Null while there is no page. */
  inPage(work: (argument) => unknown, argument?: unknown) {
    return this.#inMain(
      ({ webContents }, script) => {
        const [contents] = webContents.getAllWebContents();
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
    );
  }

  input(...events) {
    return this.#inMain(({ webContents }, all) => {
      const [contents] = webContents.getAllWebContents();
      for (const event of all) contents.sendInputEvent(event);
    }, events);
  }

  pagePid(): Promise<number> {
    return this.#inMain(
      ({ webContents }) => webContents.getAllWebContents()[0]?.getOSProcessId() ?? 0,
    );
  }

  composer() {
    return this.inPage(() => {
      const field = document.querySelector('#message');
      const hasAttachments = !!document.querySelector('[aria-label="Attachments"] li');
      return field && { text: field.value, hasAttachments };
    });
  }

  async pageReplaced(deadPid: number) {
    const isBack = async () => ![0, deadPid].includes(await this.pagePid()) && this.composer();
    await expect
      .poll(isBack, { message: 'There is a page', intervals: [50], timeout: 60_000 })
      .toBeTruthy();
  }

  /** The rows of several queries, all from one moment, on a connection of their own. */
  query(queries: Record<string, string>) {
    return this.#inMain(
      (_, { root, file, named }) => {
        const require = process.getBuiltinModule('node:module').createRequire(`${root}/`);
        const connection = new (require('better-sqlite3'))(file, { readonly: true });
        try {
          return Object.fromEntries(
            Object.entries(named).map(([name, sql]) => [name, connection.prepare(sql).all()]),
          );
        } finally {
          connection.close();
        }
      },
      { root: projectRoot, file: this.databaseFile, named: queries },
    );
  }

  async #inMain(work: (electron, argument) => unknown, argument?: unknown) {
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
