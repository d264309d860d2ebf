import { createStore } from 'zustand/vanilla';
import { initialPanel, type PanelLayout, type PanelTab, type Scope } from '#contract/review';
import type { Connection } from '../base/connection';
import type { Toasts } from '../ui/toasts';

export interface PanelTarget {
  readonly scope?: Scope;
  readonly path?: string;
  readonly line?: number;
}

export interface FileTarget {
  readonly path?: string;
  readonly line?: number;
  /** The line's text, which is used to find the line if `line` refers to another version of the file. */
  readonly code?: string;
}

export class Panel {
  readonly layout = createStore<PanelLayout>(() => initialPanel);
  /** Holds what the user asked to see until the Changes tab has loaded and can show it. */
  readonly requested = createStore<PanelTarget | null>(() => null);
  /** Like `requested`, for the Files tab. */
  readonly requestedFile = createStore<FileTarget | null>(() => null);
  /** True from the shortcut that opens Preview until its address field has taken the focus. */
  #wantsAddress = false;

  constructor(
    private readonly connection: Connection,
    private readonly toasts: Toasts,
  ) {}

  isShowing(wanted: PanelTab): boolean {
    const { isOpen, tab } = this.layout.getState();
    return isOpen && tab === wanted;
  }

  show(requested: PanelTarget = {}): void {
    this.requested.setState(requested, true);
    this.change({ isOpen: true, tab: 'changes' });
  }

  showFile(requested: FileTarget = {}): void {
    this.requestedFile.setState(requested, true);
    this.change({ isOpen: true, tab: 'files' });
  }

  /** Follows a link to a file. The Changes tab passes a file that has no diff on to the Files tab. */
  reveal(path: string, line?: number): void {
    if (this.isShowing('files')) this.showFile({ path, line });
    else this.show({ path, line });
  }

  toggle(tab: PanelTab): void {
    if (this.isShowing(tab)) this.change({ isOpen: false });
    else if (tab === 'files') this.showFile();
    else if (tab === 'changes') this.show();
    else {
      this.change({ isOpen: true, tab });
      this.#wantsAddress = true;
    }
  }

  /** Returns true once, if Preview was opened so that an address can be typed. */
  takeAddressRequest(): boolean {
    const isWanted = this.#wantsAddress;
    this.#wantsAddress = false;
    return isWanted;
  }

  /** Brings the conversation back into view. */
  unmaximize(): void {
    const { isOpen, fillsWindow } = this.layout.getState();
    if (isOpen && fillsWindow) this.change({ fillsWindow: false });
  }

  change(change: Partial<PanelLayout>): void {
    this.#wantsAddress = false;
    this.layout.setState(change);
    void this.toasts.report(this.connection.once('setPanel', this.layout.getState()));
  }
}
