import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import {
  _electron,
  test as base,
  expect,
  type ElectronApplication,
  type Locator,
  type Page,
} from '@playwright/test';
import { Display } from './display';
import { ModelServer } from '../../testing/model-server';
import { Scratch } from '../../testing/scratch';

export const projectRoot = path.resolve(import.meta.dirname, '../..');
export const electronPath: string = createRequire(import.meta.url)('electron');
export const chromiumFlags = [
  '--disable-gpu',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

/** One window, by the roles and names that users and scripts rely on. */
export class View {
  constructor(readonly page: Page) {}

  get message() {
    return this.page.getByRole('textbox', { name: 'Message', exact: true });
  }
  get transcript() {
    return this.page.getByRole('log', { name: 'Transcript' });
  }
  get status() {
    return this.page.getByRole('status', { name: 'Session status' });
  }
  get sidebar() {
    return this.page.getByRole('navigation', { name: 'Sessions' });
  }
  get sessions() {
    return this.sidebar.getByRole('link');
  }
  get attachments() {
    return this.page.getByRole('list', { name: 'Attachments' }).getByRole('listitem');
  }
  get queue() {
    return this.page.getByRole('list', { name: 'Queued messages' });
  }
  get permission() {
    return this.page.getByRole('group', { name: 'Permission request' });
  }

  get changes() {
    return this.transcript.getByRole('group', { name: 'Changed files' });
  }

  get panel() {
    return this.page.getByRole('region', { name: 'Changes' });
  }
  get diffs() {
    return this.panel.getByRole('group', { name: 'Diffs' });
  }
  get files() {
    return this.page.getByRole('region', { name: 'Files' });
  }
  get editor() {
    return this.page.getByRole('textbox', { name: 'File editor' });
  }
  get conflicts() {
    return this.page.getByRole('dialog', { name: 'Resolve conflicts' });
  }

  async openFile(query: string) {
    await this.page.keyboard.press('Control+P');
    await this.page.keyboard.type(query);
    await expect(this.page.getByRole('combobox', { name: 'Open file' })).toHaveValue(query);
    await this.page.keyboard.press('Enter');
  }

  get terminal() {
    return this.page.getByRole('region', { name: 'Terminal', exact: true });
  }
  /** The rows that the terminal shows. */
  get screen() {
    return this.terminal.locator('.xterm-rows');
  }

  /** Opens a terminal, and has its shell work something out. */
  async tryTerminal() {
    await this.page.keyboard.press('Control+`');
    await this.page.keyboard.type('echo answer-$((6 * 7))\n');
    await expect(this.screen).toContainText('answer-42');
  }

  get comment() {
    return this.page.getByRole('textbox', { name: 'Comment', exact: true });
  }

  /** Presses a button that opens the dialog of an undo, a redo or a rewind, and then the dialog's own. */
  async confirm(opener: Locator, name: string) {
    await opener.getByRole('button', { name, exact: true }).click();
    await this.dialog.getByRole('button', { name, exact: true }).click();
    await expect(this.dialog).toBeHidden();
  }

  sent(text: string) {
    return this.transcript
      .getByRole('article')
      .filter({ has: this.page.getByText(text, { exact: true }) });
  }

  button(name: string | RegExp) {
    return this.page.getByRole('button', { name, exact: true });
  }

  async send(text: string) {
    await this.message.fill(text);
    await this.message.press('Enter');
  }

  /** Sends to the scripted agent, and waits for its reply, which is an echo unless the test has set one. */
  async turn(text: string, reply = `echo: ${text}`) {
    await this.send(text);
    await expect(this.transcript).toContainText(reply);
    await expect(this.status).toHaveText('Idle');
  }

  /** Runs a command that makes a file in the project, and undoes it. */
  async makeAndUndo(project: string) {
    await this.send('!touch made');
    await expect(this.changes).toContainText('made');
    expect(fs.existsSync(path.join(project, 'made'))).toBe(true);
    await this.confirm(this.changes, 'Undo');
    expect(fs.existsSync(path.join(project, 'made'))).toBe(false);
  }

  get dialog() {
    return this.page.getByRole('dialog');
  }

  field(label: string) {
    return this.page.getByLabel(label, { exact: true });
  }

  async choose(menuItem: string) {
    await this.page.getByRole('menu').getByText(menuItem, { exact: true }).click();
  }

  async pick(picker: string, choice: string | RegExp) {
    await this.button(new RegExp(`^${picker}: `)).click();
    await this.page.getByRole('menuitemradio', { name: choice }).click();
  }
}

export class App extends View {
  readonly process;

  constructor(
    readonly electron: ElectronApplication,
    page: Page,
  ) {
    super(page);
    this.process = electron.process();
  }

  get hasExited() {
    return this.process.exitCode !== null || this.process.signalCode !== null;
  }

  async exited() {
    if (!this.hasExited) await once(this.process, 'exit');
  }

  async kill() {
    this.process.kill('SIGKILL');
    await this.exited();
  }

  /**
   * Runs a function in the main process, on a turn of its own. The inspector interrupts running code,
   * and a result that is ready at once can be garbage collected before that code ends.
   */
  inMain(run: (electron, argument) => unknown, argument?: unknown) {
    return this.electron.evaluate(
      async (electron, [source, value]) => {
        await new Promise((resolve) => setImmediate(resolve));
        return (0, eval)(source)(electron, value);
      },
      [`(${run})`, argument],
    );
  }

  /** Playwright's own `browserWindow` has the fault that `inMain` avoids. */
  async #callWindow({ page }: View, method: string, ...args: unknown[]) {
    const session = await page.context().newCDPSession(page);
    const { targetInfo } = await session.send('Target.getTargetInfo');
    await session.detach();
    await this.inMain(
      ({ BrowserWindow, webContents }, [id, name, values]) => {
        const window = BrowserWindow.fromWebContents(webContents.fromDevToolsTargetId(id));
        // After the answer, which a window that closes the app would cut off.
        setImmediate(() => window[name](...values));
      },
      [targetInfo.targetId, method, args],
    );
  }

  /** As the window's own close button does. */
  closeWindow(view: View = this) {
    return this.#callWindow(view, 'close');
  }

  async resize(width: number, height: number) {
    await this.#callWindow(this, 'setContentSize', width, height);
    await this.page.waitForFunction((wanted) => innerWidth === wanted, width);
  }

  /** As a click in the application menu does. */
  async chooseInMenuBar(menu: string, item: string) {
    await expect.poll(() => this.inMain(({ Menu }) => !!Menu.getApplicationMenu())).toBe(true);
    await this.inMain(
      ({ Menu }, [outer, inner]) => {
        const named = (items, name) => items.find(({ label }) => label.replace('&', '') === name);
        named(named(Menu.getApplicationMenu().items, outer).submenu.items, inner).click();
      },
      [menu, item],
    );
  }

  async newWindow() {
    const opening = this.electron.waitForEvent('window');
    await this.page.keyboard.press('Control+Shift+N');
    const view = new View(await opening);
    await view.message.waitFor();
    return view;
  }

  /** Answers native message boxes with these buttons in turn. `asked` lists what they said. */
  async answerDialogs(...buttons: string[]) {
    await this.inMain(({ dialog }, answers) => {
      globalThis.asked = [];
      dialog.showMessageBox = async (...args) => {
        const { message, buttons: offered } = args.at(-1);
        globalThis.asked.push(message);
        return answers.length > 0
          ? { response: offered.indexOf(answers.shift()) }
          : new Promise(() => undefined);
      };
    }, buttons);
    return { asked: () => this.inMain(() => globalThis.asked) };
  }

  async openProject(folder: string) {
    await this.chooseInDialog(folder);
    await this.button('Open project').click();
    await this.button('Choose a folder…').click();
  }

  /** The next native file dialog returns this. */
  async chooseInDialog(file: string) {
    await this.inMain(({ dialog }, chosen) => {
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [chosen] });
      dialog.showSaveDialog = async () => ({ canceled: false, filePath: chosen });
    }, file);
  }
}

/** Starts the built app on one test's scratch folders. */
export class Launcher {
  executable = electronPath;
  readonly #apps: App[] = [];

  constructor(
    readonly scratch: Scratch,
    readonly display: Display,
  ) {}

  /** It waits for no window. */
  async launch(args: string[] = [], environment = {}) {
    const electron = await _electron.launch({
      executablePath: this.executable,
      args: this.#arguments(args),
      env: { ...this.#environment, ...environment },
      colorScheme: null,
    });
    this.#apps.push(new App(electron, null));
    return electron;
  }

  async open(args: string[] = [], environment = {}) {
    const electron = await this.launch(args, environment);
    // The window of a long upgrade comes first.
    const find = () => electron.windows().find((page) => page.url().startsWith('holdfast:'));
    await expect.poll(find, { intervals: [10], timeout: 30_000 }).toBeDefined();
    const app = new App(electron, find());
    await app.message.waitFor();
    return app;
  }

  openProject() {
    return this.open([this.scratch.project]);
  }

  /** A launch that is not expected to show a page. */
  run(...args: string[]) {
    return this.runWith({}, ...args);
  }

  runWith(environment, ...args: string[]) {
    const env = { ...this.#environment, ...environment };
    const child = spawn(this.executable, this.#arguments(args), { env });
    const result = {
      child,
      stdout: '',
      stderr: '',
      code: once(child, 'close').then(([code]) => code),
    };
    child.stdout.on('data', (text) => (result.stdout += text));
    child.stderr.on('data', (text) => (result.stderr += text));
    return result;
  }

  /** Takes the database's write lock from another process, until the result is called. */
  async lockDatabase() {
    const script = `const database = new (require('better-sqlite3'))(process.argv[1]);
      database.exec('BEGIN IMMEDIATE');
      console.log('locked');
      process.stdin.resume().on('end', () => database.close());`;
    const env = { ...this.scratch.environment, ELECTRON_RUN_AS_NODE: '1' };
    const file = path.join(this.scratch.data, 'holdfast.sqlite');
    const child = spawn(electronPath, ['-e', script, file], { cwd: projectRoot, env });
    await once(child.stdout, 'data');
    return () => child.stdin.end();
  }

  async killAll() {
    await Promise.all(this.#apps.map((app) => app.kill()));
  }

  get #environment() {
    return { ...this.scratch.environment, DISPLAY: this.display.name };
  }

  #arguments(args: string[]) {
    return [projectRoot, ...chromiumFlags, `--user-data-dir=${this.scratch.data}`, ...args];
  }
}

export const test = base.extend<
  { scratch: Scratch; agent; holdfast: Launcher; server: ModelServer },
  { display: Display }
>({
  display: [
    async ({}, use) => {
      const display = await Display.start();
      await use(display);
      display.stop();
    },
    { scope: 'worker' },
  ],
  scratch: async ({}, use) => {
    const scratch = new Scratch();
    await use(scratch);
    scratch.remove();
  },
  agent: ({ scratch }, use) => use(scratch.agent),
  server: async ({}, use) => {
    const server = await ModelServer.start();
    await use(server);
    server.stop();
  },
  holdfast: async ({ scratch, display }, use) => {
    const launcher = new Launcher(scratch, display);
    await use(launcher);
    await launcher.killAll();
  },
});

export { expect };
