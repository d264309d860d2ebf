// The real main-side modules and the real renderer stores in one process, for Vitest.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { resolveProfile } from '#contract/profile';
import { noActivity } from '#contract/session';
import { Audience } from '../src-main/api/audience';
import { createHandlers } from '../src-main/api/handlers';
import { createRouter } from '../src-main/api/router';
import { defaultTiming } from '../src-main/controller/timing';
import { QuitBarrier } from '../src-main/desktop/quit-barrier';
import { buildServices } from '../src-main/build-services';
import { buildParts } from '../src-main/parts';
import { createStores } from '../src-renderer/app/stores';
import { FetchingBrowser } from './fetching-browser';
import { Scratch } from './scratch';
import { connectTerminal, startPtyHost } from './terminals';
import { Wire } from './wire';

export const until = (condition) => vi.waitUntil(condition, { timeout: 20_000, interval: 5 });

export function scratchForTest() {
  const scratch = new Scratch();
  onTestFinished(() => scratch.remove());
  return scratch;
}

export class Main {
  readonly audience = new Audience();
  readonly logged: unknown[] = [];
  readonly dialogs = {
    confirmStopping: vi.fn(),
    offerToKeepRunning: vi.fn(),
    askAboutUnsaved: vi.fn(),
    copy: vi.fn(),
  };
  readonly desktop = {
    rememberWindows: () => undefined,
    usesScreenReader: () => false,
    reportFlush: (...report) => this.barrier.report(...report),
  };
  readonly browser = new FetchingBrowser();
  readonly parts;
  readonly barrier;
  readonly route;
  #wires: Wire[] = [];

  constructor(
    readonly scratch = scratchForTest(),
    { timing = {}, barrierMs = 5000, environment = {}, readEnvironment, ...options } = {},
  ) {
    const log = (what, error) => this.logged.push([what, error]);
    this.parts = buildParts({
      dataFolder: scratch.data,
      version: '0',
      publish: this.audience.publish,
      log,
      cipher: { isAvailable: () => false },
      fetch,
      startPtyHost,
      loadBrowser: async () => this.browser,
      ...options,
      environment: readEnvironment ?? (async () => ({ ...scratch.environment, ...environment })),
      timing: { ...defaultTiming, ...timing },
    });
    this.barrier = new QuitBarrier(this.parts, this.audience, this.dialogs, barrierMs);
    this.route = createRouter(
      createHandlers(buildServices(this.parts), this.audience, this.desktop),
      this.parts.log,
    );
    onTestFinished(() => this.close());
  }

  get agent() {
    return this.scratch.agent;
  }

  /** A window on the project's draft, or on the one named. Null opens the last view. */
  async window(draftId?: string | null, patienceMs = 40) {
    if (draftId === undefined) {
      const { id } = await this.parts.workspaces.openProject(this.scratch.project);
      draftId = this.parts.drafts.active({ workspaceId: id, sessionId: null }).id;
    }
    const wire = new Wire(this.audience, this.route, draftId);
    this.#wires.push(wire);
    wire.bridge.connectTerminal = (...given) => connectTerminal(this.parts.terminals, ...given);
    const stores = createStores(wire.bridge, async () => 'original', patienceMs);
    expect(await stores.start()).toBeNull();
    return new Window(this, stores, wire);
  }

  rows(sql: string, ...parameters) {
    return this.parts.database.all(sql, ...parameters);
  }

  /** Makes every write fail as it does on a read-only disk, or lets them work again. */
  setReadOnly(isReadOnly: boolean) {
    this.parts.database.connection.pragma(`query_only = ${isReadOnly}`);
  }

  /** Leaves the data folder as a SIGKILL would, with every process running, and launches anew. */
  async crash(options = {}) {
    const files = ['holdfast.sqlite', 'holdfast.sqlite-wal'].map((name) =>
      path.join(this.scratch.data, name),
    );
    const bytes = files.map((file) => fs.readFileSync(file));
    for (const wire of this.#wires) wire.cut();
    this.parts.dispatcher.pause();
    this.parts.restager.close();
    void this.parts.checkRuns.close();
    this.parts.pullRequests.close();
    this.parts.settings.close();
    this.parts.database.close();
    for (const [index, file] of files.entries()) fs.writeFileSync(file, bytes[index]);
    return new Main(this.scratch, options);
  }

  async restart(options = {}) {
    await this.close();
    return new Main(this.scratch, options);
  }

  async close() {
    for (const wire of this.#wires) wire.cut();
    if (this.parts.database.connection.open) this.setReadOnly(false);
    await this.parts.close();
  }
}

/** A window, used as a person would use it. */
class Window {
  constructor(
    readonly main: Main,
    readonly stores,
    readonly wire: Wire,
  ) {}

  get editor() {
    return this.stores.editors.find(this.stores.navigation.draft.id);
  }

  get text() {
    return this.editor.content.text;
  }

  get sessionId() {
    return this.editor.stored.sessionId;
  }

  get session() {
    return this.stores.library.state.getState().sessions.get(this.sessionId);
  }

  get items() {
    return this.stores.transcript.state
      .getState()
      .items.map(({ body }) => body)
      .filter(({ type }) => type !== 'withdrawn');
  }

  get activity() {
    return this.stores.transcript.state.getState().activity ?? noActivity;
  }

  texts(type: string) {
    return this.items.filter((body) => body.type === type).map(({ text }) => text);
  }

  operations(...phases: string[]) {
    return Object.values(this.stores.operations.state.getState())
      .filter(({ sessionId, phase }) => sessionId === this.sessionId && phases.includes(phase))
      .sort((a, b) => a.position - b.position);
  }

  type(keys: string) {
    const text = this.text + keys;
    this.editor.edit({ text, caret: text.length });
  }

  choose(profile) {
    this.editor.edit({ profile: { ...this.editor.content.profile, ...profile } });
  }

  /** As the Permissions picker does. */
  async permit(mode: string) {
    await this.stores.picks.setPermissionMode(this.editor, mode);
    await until(() => this.profile.permissionMode === mode);
  }

  /** What the pickers show. */
  get profile() {
    return resolveProfile(
      this.editor.content.profile,
      this.session,
      this.main.parts.agents.defaults(),
    );
  }

  async send(text = '', delivery = {}) {
    this.type(text);
    this.editor.send(delivery);
    await this.editor.sendsSettled;
  }

  /** Sends, and waits until the session has nothing more to do. */
  async turn(text = '') {
    await this.send(text);
    await this.quiet();
  }

  async quiet() {
    const { controllers, operations } = this.main.parts;
    const isBusy = () =>
      controllers.find(this.sessionId)?.isBusy ||
      !this.main.parts.folderLocks.isSettled() ||
      operations.inPhases(['queued'], this.sessionId).length > 0;
    await until(() => !isBusy() && this.stores.transcript.state.getState().load === 'ready');
    await this.wire.drained();
  }

  async stop() {
    await this.stores.turns.stop(this.editor);
    await this.quiet();
  }

  status(status: string) {
    return until(() => this.session?.status === status);
  }

  act(operation, kind: string, more = {}) {
    return this.stores.operations.change(operation, { kind, ...more });
  }

  request(name: string, payload = {}) {
    return this.stores.connection.once(name, payload);
  }

  async answer(answer) {
    const ask = await until(() => this.activity.asks[0]);
    return this.request('answerAsk', { sessionId: this.sessionId, askId: ask.id, answer });
  }
}

/** A new main process with one window on a project. */
export async function launch(options = {}) {
  const main = new Main(undefined, options);
  return { main, window: await main.window(), agent: main.agent, scratch: main.scratch };
}
