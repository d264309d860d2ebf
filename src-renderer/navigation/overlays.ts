import { createStore } from 'zustand/vanilla';
import type { UndoTarget } from '#contract/changes';

export type Overlay =
  | { readonly kind: 'palette' | 'shortcuts' | 'import' | 'bring-in' | 'open-project' }
  | { readonly kind: 'settings'; readonly section?: 'agents' }
  | { readonly kind: 'provider'; readonly presetId: string }
  | { readonly kind: 'rename'; readonly sessionId: string }
  | { readonly kind: 'undo'; readonly sessionId: string; readonly target: UndoTarget }
  /** `paths` are the files to tick at first. */
  | { readonly kind: 'commit'; readonly draftId: string; readonly paths: readonly string[] | 'all' }
  | { readonly kind: 'locate'; readonly workspaceId: string };

/** The one dialog that a window shows. */
export class Overlays {
  readonly state = createStore<{ readonly shown: Overlay | null }>(() => ({ shown: null }));

  get shown(): Overlay | null {
    return this.state.getState().shown;
  }

  open(shown: Overlay): void {
    this.state.setState({ shown });
  }

  readonly close = (): void => this.state.setState({ shown: null });
}
