import { createStore } from 'zustand/vanilla';
import { initialPanel, type PanelLayout, type Scope } from '#contract/review';
import type { Connection } from '../base/connection';
import type { Toasts } from '../ui/toasts';

/** What the user asked the panel to show. */
export interface Wish {
  readonly scope?: Scope;
  readonly path?: string;
  readonly line?: number;
}

/** Whether and how a window shows the Changes panel. */
export class Panel {
  readonly layout = createStore<PanelLayout>(() => initialPanel);
  /** It waits here until the panel has loaded, and takes it. */
  readonly wish = createStore<Wish | null>(() => null);

  constructor(
    private readonly connection: Connection,
    private readonly toasts: Toasts,
  ) {}

  show(wish: Wish = {}): void {
    this.wish.setState(wish, true);
    this.change({ isOpen: true });
  }

  toggle(): void {
    if (this.layout.getState().isOpen) this.change({ isOpen: false });
    else this.show();
  }

  /** Brings the conversation back into view. */
  makeRoom(): void {
    const { isOpen, fillsWindow } = this.layout.getState();
    if (isOpen && fillsWindow) this.change({ fillsWindow: false });
  }

  change(change: Partial<PanelLayout>): void {
    this.layout.setState(change);
    void this.toasts.report(this.connection.once('setPanel', this.layout.getState()));
  }
}
