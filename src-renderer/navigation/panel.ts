import { createStore } from 'zustand/vanilla';
import { initialPanel, type PanelLayout, type Scope } from '#contract/review';
import type { Connection } from '../base/connection';
import type { Toasts } from '../ui/toasts';

export interface PanelTarget {
  readonly scope?: Scope;
  readonly path?: string;
  readonly line?: number;
}

export class Panel {
  readonly layout = createStore<PanelLayout>(() => initialPanel);
  /** Holds what the user asked to see until the Changes panel has loaded and can show it. */
  readonly requested = createStore<PanelTarget | null>(() => null);

  constructor(
    private readonly connection: Connection,
    private readonly toasts: Toasts,
  ) {}

  show(requested: PanelTarget = {}): void {
    this.requested.setState(requested, true);
    this.change({ isOpen: true });
  }

  toggle(): void {
    if (this.layout.getState().isOpen) this.change({ isOpen: false });
    else this.show();
  }

  /** Brings the conversation back into view. */
  unmaximize(): void {
    const { isOpen, fillsWindow } = this.layout.getState();
    if (isOpen && fillsWindow) this.change({ fillsWindow: false });
  }

  change(change: Partial<PanelLayout>): void {
    this.layout.setState(change);
    void this.toasts.report(this.connection.once('setPanel', this.layout.getState()));
  }
}
