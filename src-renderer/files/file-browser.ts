import { createStore } from 'zustand/vanilla';
import type { FolderView, LineMatch } from '#contract/files';
import { NewestOnly } from '../base/newest-only';
import type { FileTarget } from '../navigation/panel';
import type { FileParts } from './file-parts';

export interface BrowserState extends FolderView {
  readonly expanded: ReadonlySet<string>;
  /** The file that is open. */
  readonly path: string | null;
  /** Set when the user has asked for the file or for the tab, which then takes the focus. */
  readonly target: FileTarget | null;
  readonly phrase: string;
  /** Null while there is no phrase, and until its first search has ended. */
  readonly found: { readonly matches: readonly LineMatch[]; readonly hasMore: boolean } | null;
  readonly problem: { readonly reason: string; readonly message: string } | null;
  readonly isLoaded: boolean;
}

const typingPauseMs = 150;

/** The state of the Files tab for one session or project, apart from the open file's text. */
export class FileBrowser {
  readonly state = createStore<BrowserState>(() => ({
    entries: [],
    unsaved: [],
    expanded: new Set(),
    path: null,
    target: null,
    phrase: '',
    found: null,
    problem: null,
    isLoaded: false,
  }));
  readonly #listings = new NewestOnly(() => this.#list());
  #connects = false;
  #searchTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly parts: FileParts,
    private readonly draftId: string,
  ) {}

  /** Opens the requested file, or else the last one. Returns a function that stops following requests. */
  start(): () => void {
    const { panel, connection } = this.parts;
    const take = (): void => {
      const target = panel.requestedFile.getState();
      if (!target) return;
      panel.requestedFile.setState(null, true);
      this.#connects = true;
      this.open(target);
    };
    take();
    void connection.once('lastOpenedFile', { draftId: this.draftId }).then((reply) => {
      if (reply.ok && reply.value && !this.state.getState().path) this.#show(reply.value);
    });
    return panel.requestedFile.subscribe(take);
  }

  open(target: FileTarget): void {
    this.state.setState({ target });
    if (target.path) this.#show(target.path);
  }

  refresh({ connects = false } = {}): Promise<void> {
    this.#connects ||= connects;
    this.#listings.push();
    return this.#listings.idle();
  }

  toggle(folder: string): void {
    this.state.setState(({ expanded }) => ({
      expanded: expanded.symmetricDifference(new Set([folder])),
    }));
    void this.refresh();
  }

  setPhrase(phrase: string): void {
    clearTimeout(this.#searchTimer);
    this.state.setState({ phrase, ...(phrase === '' && { found: null }) });
    if (phrase !== '') {
      this.#searchTimer = setTimeout(() => void this.#search(phrase), typingPauseMs);
    }
  }

  #show(path: string): void {
    const parents = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
    this.state.setState(({ expanded }) => ({ path, expanded: expanded.union(new Set(parents)) }));
    void this.refresh();
  }

  async #list(): Promise<void> {
    const { expanded, entries } = this.state.getState();
    const request = { draftId: this.draftId, subfolders: [...expanded], connects: this.#connects };
    this.#connects = false;
    const reply = await this.parts.connection.once('listFolders', request);
    if (!reply.ok) return this.state.setState({ problem: reply });
    const isSame = JSON.stringify(entries) === JSON.stringify(reply.value.entries);
    this.state.setState({
      ...reply.value,
      ...(isSame && { entries }),
      problem: null,
      isLoaded: true,
    });
  }

  async #search(phrase: string): Promise<void> {
    const { connection, toasts } = this.parts;
    const found = await toasts.report(
      connection.once('searchFiles', { draftId: this.draftId, phrase }),
    );
    if (found && phrase === this.state.getState().phrase) this.state.setState({ found });
  }
}
