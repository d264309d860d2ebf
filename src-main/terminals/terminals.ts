import { setTimeout as delay } from 'node:timers/promises';
import type { Publish } from '#contract/events';
import { Refused } from '#contract/reply';
import { isLive, type TerminalTab } from '#contract/terminal';
import type { ProcessInfo } from '../hosts/host';
import type { Port } from './pty-host/messages';
import { Terminal, type TerminalParts } from './terminal';
import type { StoredTab } from './terminal-store';

const inspectionTimeoutMs = 2000;

/** A terminal in which something other than an idle shell runs. */
export interface BusyTerminal {
  readonly id: string;
  /** The name of its session or project. */
  readonly place: string;
  readonly command: string;
}

/** The terminal tabs of every folder. Until a tab is shown or started, it is only a row in the database. */
export class Terminals {
  readonly #byId = new Map<string, Terminal>();
  #isClosed = false;

  constructor(
    private readonly parts: TerminalParts,
    private readonly publish: Publish,
  ) {
    for (const stored of parts.store.all()) this.#add(stored);
  }

  tabs(): TerminalTab[] {
    return [...this.#byId.values()].map(({ tab }) => tab);
  }

  find(id: string): Terminal | undefined {
    return this.#byId.get(id);
  }

  create(stored: StoredTab): Terminal {
    if (this.#isClosed) throw new Refused('unavailable', 'Holdfast is quitting.');
    this.parts.store.save(stored, '');
    return this.#add(stored);
  }

  /** Connects a page to a terminal. From then on the main process sees none of their messages. */
  attach(id: string, port: Port): void {
    const terminal = this.#isClosed ? undefined : this.find(id);
    if (terminal) terminal.attach(port);
    else port.close();
  }

  /** The terminals that were busy when they were last inspected. */
  knownBusy(folderId?: string): BusyTerminal[] {
    return this.#in(folderId).flatMap(({ tab, place }) => {
      const isStarting = tab.kind !== 'shell' && isLive(tab);
      const command = tab.programs.join(', ') || (isStarting && tab.name);
      return command ? { id: tab.id, place, command } : [];
    });
  }

  /** Inspects the terminals first. If a host does not answer in time, its previous inspection is used. */
  async busy(folderId?: string): Promise<BusyTerminal[]> {
    const inspecting = Promise.all(this.#in(folderId).map((terminal) => terminal.inspect()));
    await Promise.race([inspecting, delay(inspectionTimeoutMs, null, { ref: false })]);
    return this.knownBusy(folderId);
  }

  /** Ends the tab's processes and forgets its text. Returns the processes that survived. */
  async close(id: string): Promise<ProcessInfo[]> {
    const terminal = this.find(id);
    if (!terminal) return [];
    this.#byId.delete(id);
    this.#announce();
    return terminal.dispose().finally(() => this.parts.store.remove(id));
  }

  async closeIn(folderId: string): Promise<void> {
    await Promise.all(this.#in(folderId).map(({ tab }) => this.close(tab.id)));
  }

  /** Ends every process for a quit. The tabs and their text stay for the next launch. */
  async shutDown(): Promise<void> {
    this.#isClosed = true;
    const results = await Promise.allSettled(this.#in().map((terminal) => terminal.dispose()));
    for (const result of results) {
      if (result.status === 'rejected') this.parts.log('Could not end a terminal', result.reason);
    }
  }

  #in(folderId?: string): Terminal[] {
    return [...this.#byId.values()].filter(({ tab }) => !folderId || tab.folderId === folderId);
  }

  #add(stored: StoredTab): Terminal {
    const terminal = new Terminal(this.parts, stored, () => this.#announce());
    this.#byId.set(stored.id, terminal);
    return terminal;
  }

  #announce(): void {
    this.publish({ type: 'terminals', tabs: this.tabs() });
  }
}
