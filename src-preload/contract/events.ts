import type { Attachment } from './attachment';
import type { UnfinishedUndo } from './changes';
import type { CommandId } from './commands';
import type { Draft, DraftSummary, DraftTarget } from './draft';
import type { DraftAction } from './landing';
import type { Operation } from './operation';
import type { PreviewState } from './preview';
import type { KeyPress } from './shortcuts';
import type { Activity, Session, Workspace } from './session';
import type { Setup } from './settings';
import type { TerminalTab } from './terminal';
import type { Growth, TranscriptItem } from './transcript';

export type AppEvent =
  | { readonly type: 'draft'; readonly draft: Draft }
  | { readonly type: 'draft-summary'; readonly summary: DraftSummary }
  | { readonly type: 'attachment'; readonly attachment: Attachment }
  | { readonly type: 'operation'; readonly operation: Operation }
  | { readonly type: 'workspace'; readonly workspace: Workspace }
  | { readonly type: 'workspace-removed'; readonly workspaceId: string }
  | { readonly type: 'session'; readonly session: Session }
  | { readonly type: 'session-removed'; readonly sessionId: string }
  | { readonly type: 'import-progress'; readonly percent: number }
  | { readonly type: 'activity'; readonly activity: Activity }
  | { readonly type: 'unfinished-undos'; readonly undos: readonly UnfinishedUndo[] }
  | { readonly type: 'terminals'; readonly tabs: readonly TerminalTab[] }
  /**
   * A fetch or a pull request poll has finished, so the standing of this project's branches may
   * have changed.
   */
  | { readonly type: 'standing'; readonly workspaceId: string }
  | {
      readonly type: 'draft-action';
      readonly workspaceId: string;
      readonly action: DraftAction | null;
    }
  /** A check in this project has begun or ended, or a bisect has made progress. */
  | { readonly type: 'check'; readonly workspaceId: string }
  | { readonly type: 'preview'; readonly state: PreviewState }
  /** One of Holdfast's shortcuts was pressed while the previewed page had the focus. */
  | { readonly type: 'preview-key'; readonly press: KeyPress }
  | { readonly type: 'setup'; readonly setup: Setup }
  /** The changes made by the journal entries from `after` (exclusive) to `sequence`. */
  | {
      readonly type: 'transcript';
      readonly sessionId: string;
      readonly after: number;
      readonly sequence: number;
      readonly items: readonly TranscriptItem[];
      /** Text appended to items not in `items`. Each is sent again in full by the end of its turn. */
      readonly grown: readonly Growth[];
    }
  | { readonly type: 'open'; readonly target: DraftTarget }
  | { readonly type: 'command'; readonly command: CommandId }
  /** The window is about to close: stop taking input, save, and report. */
  | { readonly type: 'flush'; readonly flushId: string }
  | { readonly type: 'flush-cancelled' };

/**
 * Pushes an event to the windows, skipping `except`, which already knows. Transcript and activity events go
 * only to the windows that show their session.
 */
export type Publish = (event: AppEvent, except?: number) => void;
