import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { messageOf } from '#contract/reply';
import type { TerminalState, TerminalTab } from '#contract/terminal';
import type { Log } from '../base/log';
import { describeExit, lostConnection, type Exit, type ProcessInfo } from '../hosts/host';
import type { ProcessLedger } from '../hosts/processes/process-ledger';
import { InspectionTimer } from './inspection-timer';
import type { PtyClient, ScreenListener } from './pty-client';
import type { Port } from './pty-host/messages';
import { TerminalProcess, type Launch } from './terminal-process';
import type { StoredTab, TerminalStore } from './terminal-store';

export interface TerminalParts {
  readonly ptys: PtyClient;
  readonly store: TerminalStore;
  readonly ledger: ProcessLedger;
  readonly log: Log;
}

const stopped: TerminalState = { phase: 'ended', reason: 'Stopped.', hasFailed: false };

/** One tab. It runs one program at a time, and keeps its text from one program to the next. */
export class Terminal {
  tab: TerminalTab;
  /** The session or project in whose folder the tab runs, for dialogs that name busy terminals. */
  place = '';
  /** The most recently requested process. It becomes `#current` once the previous process has stopped. */
  #latest: TerminalProcess | undefined;
  #current: TerminalProcess | undefined;
  /** How often the terminals' process has crashed since a program last started in this tab. */
  #crashes = 0;
  #isDisposed = false;
  readonly #oneAtATime = pLimit(1);
  readonly #inspections = new InspectionTimer(() => void this.inspect());

  constructor(
    private readonly parts: TerminalParts,
    stored: StoredTab,
    private readonly onChange: () => void,
  ) {
    const state = stored.kind === 'run' ? stopped : { phase: 'restored' as const };
    this.tab = { ...stored, state, programs: [], ports: [], generation: 0 };
  }

  attach(port: Port): void {
    this.#prepareScreen();
    this.parts.ptys.send({ type: 'attach', id: this.tab.id }, port);
  }

  /** Stops what runs in the tab, and runs a program. Returns null if the program did not exit by itself. */
  async run(launch: Launch): Promise<Exit | null> {
    if (this.#isDisposed) return null;
    const { ptys, ledger } = this.parts;
    const scope = ledger.createScope(launch.folder);
    const process = new TerminalProcess(this.tab.id, launch, scope, ptys);
    this.#latest?.cancel();
    this.#latest = process;
    this.place = launch.place;
    this.#change({ state: { phase: 'starting' }, ...(!launch.command && { kind: 'shell' }) });

    const finish = async (state: TerminalState): Promise<void> => {
      if (process === this.#latest) await this.inspect();
      if (process === this.#latest) this.#change({ state: process.isCancelled ? stopped : state });
    };
    try {
      await this.#oneAtATime(async () => {
        await this.#current?.stop();
        this.#current = process;
        await process.start(() => this.#prepareScreen());
      });
      const exit = await process.exited;
      await finish(stateAfter(exit));
      return process.isCancelled ? null : exit;
    } catch (error) {
      await finish({ phase: 'ended', reason: messageOf(error), hasFailed: true });
      return null;
    }
  }

  /** Lists the tab's programs again. If that fails, the previous list is kept. */
  async inspect(): Promise<readonly string[]> {
    const process = this.#current;
    try {
      const found = await process?.inspect();
      if (found && process === this.#current) this.#change(found);
    } catch (error) {
      this.parts.log('Could not list a terminal’s processes', error);
    }
    return this.tab.programs;
  }

  /** Ends the tab's processes, and returns those that survived. The tab and its text stay. */
  async stop(): Promise<ProcessInfo[]> {
    this.#latest?.cancel();
    const survivors = await this.#oneAtATime(() => this.#current?.stop() ?? []);
    await this.inspect();
    return survivors;
  }

  /** Like `stop`, but it does not wait for a command to shut down by itself, and it frees the screen. */
  async dispose(): Promise<ProcessInfo[]> {
    this.#isDisposed = true;
    this.#latest?.cancel();
    this.#latest = undefined;
    try {
      return await this.#oneAtATime(() => this.#current?.end() ?? []);
    } finally {
      this.#current = undefined;
      this.#inspections.cancel();
      this.parts.ptys.dispose(this.tab.id);
    }
  }

  #prepareScreen(): void {
    const { ptys, store } = this.parts;
    const { id } = this.tab;
    if (!ptys.has(id)) ptys.create(id, store.textOf(id), this.#receive);
  }

  readonly #receive: ScreenListener = (report) => {
    const { store, log } = this.parts;
    const process = this.#current;
    switch (report.type) {
      case 'started':
        process?.noteStarted(report.pid).catch((error: unknown) => process.fail(error));
        if (this.#crashes > 1) this.#reconnectPages();
        this.#crashes = 0;
        if (process !== this.#latest) return;
        return this.#change({
          state: { phase: 'running' },
          name: process?.nameFor(undefined) ?? this.tab.name,
        });
      case 'text':
        this.#change({ name: process?.nameFor(report.foreground) ?? this.tab.name });
        store.save(this.tab, report.text);
        return this.#inspections.noteOutput();
      case 'exited':
        return process?.noteExited(report.exit);
      case 'failed':
        return process?.fail(new Error(`The terminal could not be opened. ${report.message}`));
      case 'lost':
        log('The terminals’ process ended', this.tab.id);
        process?.fail(new Error('Holdfast’s terminal process crashed, which ended this terminal.'));
        // A page that reconnects restarts the terminals' process. Reconnect only after the first
        // crash, or a process that cannot start would be restarted forever.
        if (++this.#crashes === 1) this.#reconnectPages();
    }
  };

  #reconnectPages(): void {
    this.#change({ generation: this.tab.generation + 1 });
  }

  #change(change: Partial<TerminalTab>): void {
    const before = this.tab;
    this.tab = { ...before, ...change };
    if (!isDeepStrictEqual(before, this.tab)) this.onChange();
  }
}

function stateAfter(exit: Exit): TerminalState {
  const reason = exit.disconnected ? lostConnection : `The process ${describeExit(exit)}.`;
  return { phase: 'ended', reason, hasFailed: exit.code !== 0 };
}
