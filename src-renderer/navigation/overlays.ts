import { createStore } from 'zustand/vanilla';
import type { CheckResult } from '#contract/checks';
import type { UndoTarget } from '#contract/changes';
import type { Standing } from '#contract/landing';
import type { Result } from '#contract/requests';
import type { RemovalQuestion } from '#contract/worktree';
import type { Question } from '../ui/question-dialog';

export interface RemovalAsk {
  readonly question: RemovalQuestion;
  /** Repeats the request, with the user's consent to lose these paths. */
  readonly agree: (paths: readonly string[]) => void;
}

export type Overlay =
  | {
      readonly kind: 'palette' | 'shortcuts' | 'import' | 'bring-in' | 'open-project' | 'open-file';
    }
  | { readonly kind: 'settings'; readonly section?: 'agents' | 'projects' }
  | { readonly kind: 'provider'; readonly presetId: string }
  | { readonly kind: 'removal'; readonly asks: readonly RemovalAsk[] }
  | { readonly kind: 'rename' | 'rename-branch' | 'apply-and-commit'; readonly sessionId: string }
  | { readonly kind: 'undo'; readonly sessionId: string; readonly target: UndoTarget }
  /** `paths` are the files to tick at first. */
  | {
      readonly kind: 'commit';
      readonly draftId: string;
      readonly paths: readonly string[] | 'all';
      readonly pushes: boolean;
    }
  | { readonly kind: 'merge'; readonly draftId: string; readonly standing: Standing }
  | {
      readonly kind: 'pull-request';
      readonly draftId: string;
      readonly branch: string;
      readonly head: string;
      readonly text: NonNullable<Result<'preparePullRequest'>>;
    }
  | ({ readonly kind: 'question' } & Question)
  | { readonly kind: 'choose-check'; readonly path: string }
  | { readonly kind: 'check-output'; readonly result?: CheckResult }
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

  /** Queues the question behind any removal questions that are already open. */
  askAboutRemoval(ask: RemovalAsk): void {
    const waiting = this.shown?.kind === 'removal' ? this.shown.asks : [];
    this.open({ kind: 'removal', asks: [...waiting, ask] });
  }

  readonly close = (): void => this.state.setState({ shown: null });
}
