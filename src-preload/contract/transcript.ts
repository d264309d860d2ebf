import type { FixAttempt } from './checks';
import type { Restoration, RestoringKind, TurnChanges } from './changes';
import type { Message } from './draft';
import type { UsageLimit } from './operation';

export const toolKinds = [
  'read',
  'edit',
  'delete',
  'move',
  'search',
  'execute',
  'think',
  'fetch',
  'switch_mode',
  'other',
] as const;
export type ToolKind = (typeof toolKinds)[number];

/** The kinds that change the files that they name. */
export const changingKinds: readonly ToolKind[] = ['edit', 'delete', 'move'];

export const toolStatuses = [
  'pending',
  'in_progress',
  'completed',
  'failed',
  // Stop cut the call off, so it may have done part of its work.
  'stopped',
  // The call was abandoned, and is known to have changed nothing.
  'interrupted',
  // The turn was interrupted before the call reported a result.
  'unknown',
  // The turn completed, but the agent never reported the call's result.
  'unreported',
] as const;
export type ToolStatus = (typeof toolStatuses)[number];

export function isOpen(status: ToolStatus): boolean {
  return status === 'pending' || status === 'in_progress';
}

export interface FileDiff {
  readonly path: string;
  readonly oldText: string | null;
  readonly newText: string;
  /** How many lines of the file come before both texts. Unknown for a fragment that an agent sent. */
  readonly skippedLines?: number;
}

export interface ToolCall {
  readonly title: string;
  readonly kind: ToolKind;
  readonly status: ToolStatus;
  /** The exact command, or else the arguments as JSON. */
  readonly input: string;
  /** What the agent says that the call is for. */
  readonly description?: string;
  /** The call is a git action, and `title` says in words what it does. */
  readonly isGitAction?: boolean;
  /** The plan that the agent wants approved, as Markdown. */
  readonly plan?: string;
  readonly output: string;
  readonly paths: readonly string[];
  readonly diffs: readonly FileDiff[];
  readonly exitCode: number | null;
  /** How the call's permission request was answered. */
  readonly decision: string | null;
  /** A `waiting` call is known not to have started. */
  readonly permission?: 'waiting' | 'granted' | 'rejected';
}

export const emptyToolCall: ToolCall = {
  title: 'Tool',
  kind: 'other',
  status: 'pending',
  input: '',
  output: '',
  paths: [],
  diffs: [],
  exitCode: null,
  decision: null,
};

export interface PlanStep {
  readonly content: string;
  readonly status: 'pending' | 'in_progress' | 'completed';
}

export type TurnOutcome = 'completed' | 'stopped' | 'interrupted' | 'failed';

export type Severity = 'info' | 'warning' | 'error';

/** Work that an agent reports as one unit. A `message` is sent from one agent to another. */
export interface Task {
  readonly kind: 'compaction' | 'subagent' | 'plan' | 'message' | 'background';
  readonly title: string;
  readonly status: ToolStatus;
  readonly text: string;
}

export interface TurnEnding {
  readonly type: 'ending';
  readonly outcome: TurnOutcome;
  /** The first line is the cause in plain words. Any further lines are the raw text of the error. */
  readonly text: string;
  readonly limit?: UsageLimit;
}

export interface Notice {
  readonly type: 'notice';
  readonly severity: Severity;
  readonly text: string;
  /**
   * The id of a git action's operation that failed because it needed a terminal. It can be repeated
   * in a terminal.
   */
  readonly needsTerminal?: string;
}

export type ItemBody =
  | ({
      readonly type: 'user';
      readonly confirmed: boolean;
      readonly isSteered?: boolean;
      /** The agent reads this steered message only after the model response that it was waiting for. */
      readonly waitsForResponse?: boolean;
      readonly isGitAction?: boolean;
      /** What the agent is told of a git action. */
      readonly briefing?: string;
      /** Set if Holdfast sent the message, because the check failed. */
      readonly fix?: FixAttempt;
    } & Message)
  /** The first item of a turn that no message began. `text` is a set-up's command, or what woke the agent. */
  | { readonly type: 'opening'; readonly origin: 'set-up' | 'agent'; readonly text: string }
  | { readonly type: 'assistant' | 'thought'; readonly text: string; readonly messageId?: string }
  | { readonly type: 'image'; readonly mimeType: string; readonly data: string }
  /** A `shell` item is a command that the user ran; a `tool` is the agent's. */
  | ({ readonly type: 'tool' | 'shell' } & ToolCall)
  | ({ readonly type: 'task' } & Task)
  | { readonly type: 'plan'; readonly steps: readonly PlanStep[] }
  | Notice
  | TurnEnding
  | ({ readonly type: 'changes' } & TurnChanges)
  /** `turnAt` is the position of the turn whose files were restored, or 0 if `ledgerId` is set. */
  | ({
      readonly type: 'restored';
      readonly kind: RestoringKind;
      readonly turnAt: number;
      /** The id of a revert's or an Apply's change set. */
      readonly ledgerId?: string;
      /** The git operation that was aborted, such as `merge`. */
      readonly aborted?: string;
    } & Restoration)
  /** A divider that hides the items from position `from` onwards. */
  | ({ readonly type: 'rewind'; readonly from: number; readonly messages: number } & Restoration)
  /** Output of a stopped turn that came after its ending. */
  | { readonly type: 'quarantine'; readonly text: string }
  /** A placeholder for a removed item, such as a message that certainly did not run. */
  | { readonly type: 'withdrawn' };

export type TurnOpening = Extract<ItemBody, { type: 'user' | 'opening' }>;

export function opensTurn(body: ItemBody): body is TurnOpening {
  return body.type === 'opening' || (body.type === 'user' && !body.isSteered);
}

export interface TranscriptItem {
  readonly key: string;
  /** The number of the journal entry that created the item. Items are sorted by it. */
  readonly position: number;
  /** The number of the journal entry that last changed the item. */
  readonly sequence: number;
  readonly turnId: string | null;
  /** Timestamps. Null for items that were imported, forked or stored by schema v4. */
  readonly at: number | null;
  readonly changedAt: number | null;
  readonly body: ItemBody;
}

/** Text appended to an item. Only the new text is stored and sent, however large the item is. */
export interface Growth extends Pick<TranscriptItem, 'position' | 'sequence' | 'changedAt'> {
  readonly text: string;
}

export function grownBy(
  item: TranscriptItem,
  { sequence, changedAt, text }: Growth,
): TranscriptItem {
  const { body } = item;
  const grown = { ...item, sequence, changedAt };
  if ('output' in body) return { ...grown, body: { ...body, output: body.output + text } };
  return 'text' in body ? { ...grown, body: { ...body, text: body.text + text } } : grown;
}

/** A scroll position: `offset` pixels into the item at `position`. */
export interface ReadingPlace {
  readonly position: number;
  readonly offset: number;
}

export interface TranscriptPage {
  readonly items: readonly TranscriptItem[];
  readonly hasEarlier: boolean;
  readonly hasLater: boolean;
  /** The last journal entry that these items reflect. */
  readonly sequence: number;
}
