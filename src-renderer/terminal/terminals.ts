import { createStore } from 'zustand/vanilla';
import type { Operation } from '#contract/operation';
import type { Profile } from '#contract/profile';
import type { Reply } from '#contract/reply';
import type { Startup } from '#contract/requests';
import { folderIdOf } from '#contract/folder-id';
import { initialTerminalLayout, type TerminalLayout, type TerminalTab } from '#contract/terminal';
import type { Connection } from '../base/connection';
import type { LibraryParts } from '../library/session-actions';

interface TerminalsState extends TerminalLayout {
  readonly tabs: readonly TerminalTab[];
  /** The keys typed after the terminal was asked for and before it has the focus. Null at other times. */
  readonly typedAhead: string | null;
}

type NewTab = { readonly draftId: string; readonly terminalId: string };

/** The terminal tabs of every folder, and which of them this window shows. */
export class Terminals {
  readonly state = createStore<TerminalsState>(() => ({
    ...initialTerminalLayout,
    tabs: [],
    typedAhead: null,
  }));
  readonly connect: Connection['connectTerminal'];
  /** The tab that was shown when a folder's terminal was last hidden. */
  readonly #lastShown = new Map<string, string>();
  /** The id of a git action's tab, which main opens only when the action reaches its terminal step. */
  #awaitedId: string | undefined;
  #hasEvent = false;

  constructor(private readonly parts: LibraryParts) {
    this.connect = (...given) => parts.connection.connectTerminal(...given);
  }

  /** The folder of the page that is shown. */
  get folderId(): string {
    const { navigation, library } = this.parts;
    const { draft } = navigation;
    const session = library.state.getState().sessions.get(draft?.sessionId ?? '');
    return draft ? folderIdOf(draft, session?.worktree?.id) : '';
  }

  get isOpen(): boolean {
    return this.folderId in this.state.getState().shown;
  }

  start({ terminals, terminalLayout: { height, shown } }: Startup): void {
    const tabs = this.#hasEvent ? this.state.getState().tabs : terminals;
    const existing = Object.entries(shown).filter(([, id]) => tabs.some((tab) => tab.id === id));
    this.state.setState({ tabs, height, shown: Object.fromEntries(existing) });
  }

  receive(tabs: readonly TerminalTab[]): void {
    const { tabs: before, shown } = this.state.getState();
    this.#hasEvent = true;
    this.state.setState({ tabs });
    for (const { id, folderId } of before) {
      if (shown[folderId] === id && !tabs.some((tab) => tab.id === id)) this.#showAnother(folderId);
    }
    const awaited = tabs.find(({ id }) => id === this.#awaitedId);
    if (!awaited) return;
    this.#awaitedId = undefined;
    this.#show(awaited.folderId, awaited.id, awaited.folderId === this.folderId);
  }

  /** Shows the folder's terminal and puts the focus in it. A folder with no tab gets a shell. */
  open(): void {
    const { folderId } = this;
    const { tabs, shown } = this.state.getState();
    const own = tabs.filter((tab) => tab.folderId === folderId);
    const last = own.find(({ id }) => id === this.#lastShown.get(folderId)) ?? own.at(-1);
    const id = shown[folderId] ?? last?.id;
    if (id) this.select(id);
    else void this.openShell();
  }

  hide(): void {
    this.#lastShown.set(this.folderId, this.state.getState().shown[this.folderId] ?? '');
    this.#show(this.folderId, undefined, false);
  }

  select(terminalId: string, takesFocus = true): void {
    this.#show(this.folderId, terminalId, takesFocus);
  }

  openShell(): Promise<boolean> {
    return this.#openTab((tab) => this.parts.connection.insist('openShell', tab));
  }

  /** Starts a new shell in a tab of an earlier launch, or in a tab whose shell has ended. */
  reviveShell(terminalId: string): Promise<Reply<null>> {
    const draftId = this.parts.navigation.draft?.id ?? '';
    return this.parts.connection.once('openShell', { draftId, terminalId });
  }

  runLine(line: string): Promise<boolean> {
    return this.#openTab((tab) => this.parts.connection.insist('runInTerminal', { ...tab, line }));
  }

  signIn({ id, revision }: Operation, methodId: string, profile: Profile): Promise<boolean> {
    const request = { operationId: id, revision, methodId, profile };
    return this.#openTab((tab) =>
      this.parts.connection.insist('signInInTerminal', { ...tab, ...request }),
    );
  }

  async repeatGitAction(operationId: string): Promise<void> {
    const { connection, toasts, navigation } = this.parts;
    const sessionId = navigation.draft?.sessionId ?? '';
    const request = { terminalId: this.awaitNew(), sessionId, operationId };
    await toasts.report(connection.insist('repeatInTerminal', request));
  }

  /** Returns the id for a tab that main is about to open. The tab is shown once it arrives. */
  awaitNew(): string {
    return (this.#awaitedId = crypto.randomUUID());
  }

  async stop(terminalId: string): Promise<void> {
    await this.parts.toasts.report(this.parts.connection.once('stopTerminal', { terminalId }));
  }

  /** Returns the programs that kept the tab from closing. */
  async close(terminalId: string, isAgreed = false): Promise<readonly string[]> {
    const closing = this.parts.connection.once('closeTerminal', { terminalId, isAgreed });
    return (await this.parts.toasts.report(closing)) ?? [];
  }

  /** Returns what was typed ahead, and stops holding keys. */
  takeTypedAhead(): string {
    const { typedAhead } = this.state.getState();
    this.state.setState({ typedAhead: null });
    return typedAhead ?? '';
  }

  async usesScreenReader(): Promise<boolean> {
    const reply = await this.parts.connection.once('usesScreenReader', {});
    return reply.ok && reply.value;
  }

  saveLayout(): void {
    const { height, shown } = this.state.getState();
    // The layout is only a convenience, so a failure to save it is not shown.
    void this.parts.connection.once('setTerminalLayout', { height, shown });
  }

  async #openTab(request: (tab: NewTab) => Promise<Reply<null>>): Promise<boolean> {
    const { folderId } = this;
    const tab = { draftId: this.parts.navigation.draft?.id ?? '', terminalId: crypto.randomUUID() };
    this.#show(folderId, tab.terminalId, true);
    const isOpened = (await this.parts.toasts.report(request(tab))) !== undefined;
    if (!isOpened) this.#showAnother(folderId);
    return isOpened;
  }

  #showAnother(folderId: string): void {
    const other = this.state.getState().tabs.findLast((tab) => tab.folderId === folderId);
    this.#show(folderId, other?.id, false);
  }

  #show(folderId: string, terminalId: string | undefined, takesFocus: boolean): void {
    const shown = new Map(Object.entries(this.state.getState().shown));
    if (terminalId) shown.set(folderId, terminalId);
    else shown.delete(folderId);
    this.state.setState({ shown: Object.fromEntries(shown), typedAhead: takesFocus ? '' : null });
    this.saveLayout();
  }
}
