import type { CheckStatus } from './checks';
import type { FileWait } from './changes';
import type { Stage } from './landing';
import type { Move, PermissionMode, ResolvedProfile } from './profile';
import type { Stamped } from './stamp';
import type { PlanStep, ToolCall } from './transcript';
import type { SessionWorktree } from './worktree';

export const standaloneWorkspaceId = 'standalone';

export const localHostId = 'local';

export type ConnectionState = 'connecting' | 'connected' | 'disconnected';

export interface Workspace {
  readonly id: string;
  readonly name: string;
  /** Null for standalone chats, each of which has a directory of its own. */
  readonly path: string | null;
  readonly hostId: string;
  /** Null for a local workspace. */
  readonly connection: ConnectionState | null;
}

export interface SidebarLayout {
  readonly isHidden: boolean;
  readonly width: number;
  /** The ids of the collapsed workspaces. */
  readonly folded: readonly string[];
}

export const initialSidebar: SidebarLayout = { isHidden: false, width: 256, folded: [] };

export type SessionStatus =
  'idle' | 'starting' | 'running' | 'waiting' | 'stopping' | 'stopped' | 'interrupted' | 'failed';

export interface Usage {
  readonly used: number;
  readonly size: number;
  readonly cost: { readonly amount: number; readonly currency: string } | null;
}

/** An exact command or an MCP tool that the built-in agent may use in one session without asking. */
export interface Grant {
  readonly id: string;
  readonly label: string;
}

export const listedShelves = ['active', 'archived', 'deleted'] as const;
export type ListedShelf = (typeof listedShelves)[number];

/** Each session is on exactly one shelf. An `incoming` session is still being imported or forked. */
export type Shelf = ListedShelf | 'incoming';

/** The ownership lint rule takes the fields of a session record from this declaration. */
export interface Session extends Stamped {
  readonly id: string;
  readonly workspaceId: string;
  readonly title: string;
  readonly status: SessionStatus;
  /** The running turn. A Stop request must give this id. */
  readonly turnId: string | null;
  /** The profile of the last turn. */
  readonly profile: ResolvedProfile | null;
  /** Overrides the mode that a message was sent with. Null before the first send. */
  readonly permissionMode: PermissionMode | null;
  readonly moves: readonly Move[];
  readonly grants: readonly Grant[];
  readonly usage: Usage | null;
  /** Line totals over all turns, counted as in the Changes panel. */
  readonly added: number;
  readonly removed: number;
  /** How many of the counted files have changes that may not be the session's. */
  readonly uncertainFiles: number;
  readonly background: readonly BackgroundProcess[];
  /** Null if the session works in the project folder, or in a chat's private folder. */
  readonly worktree: SessionWorktree | null;
  /** Where the session's work stands in git. Null if it has none. */
  readonly stage: Stage | null;
  /** Null until a check has run for the session. */
  readonly check: CheckStatus | null;
  /** When the session's earliest message with a send time is due. Null if no such message is queued. */
  readonly waitsUntil: number | null;
  /** How many messages wait for the user's Continue. */
  readonly heldMessages: number;
  readonly shelf: Shelf;
  readonly isPinned: boolean;
  /** A turn has ended that the user has not looked at. */
  readonly isUnread: boolean;
  /** The session that this one was forked from. The title is null if the parent is not in the library. */
  readonly parentId: string | null;
  readonly parentTitle: string | null;
  readonly createdAt: number;
  readonly updatedAt: number;
}

export interface PermissionOption {
  readonly id: string;
  readonly name: string;
  readonly kind: 'allow_once' | 'allow_always' | 'reject_once' | 'reject_always';
  /** Choosing this option switches the Permissions picker to this mode. */
  readonly sets?: PermissionMode;
}

export interface Choice {
  readonly id: string;
  readonly name: string;
  readonly description?: string | null;
}

export type FieldValue = string | number | boolean | string[];

export interface Field extends Choice {
  readonly type: 'text' | 'number' | 'integer' | 'boolean' | 'one' | 'many';
  readonly required: boolean;
  readonly choices: readonly Choice[];
  readonly initial: FieldValue | null;
}

export interface PermissionAsk {
  readonly kind: 'permission';
  readonly tool: ToolCall;
  readonly options: readonly PermissionOption[];
  readonly note?: string;
}

export interface QuestionAsk {
  readonly kind: 'question';
  readonly message: string;
  readonly fields: readonly Field[];
  /** A page that the agent wants the user to visit. */
  readonly url: string | null;
}

/** Something that a turn needs from the user before it can go on. */
export type Ask = (PermissionAsk | QuestionAsk) & { readonly id: string };

/** True if the agent asks to go ahead with its plan. */
export function isPlanAsk(ask: Ask | PermissionAsk | undefined): boolean {
  return ask?.kind === 'permission' && ask.tool.kind === 'switch_mode';
}

export type Answer =
  | { readonly kind: 'option'; readonly optionId: string }
  | { readonly kind: 'values'; readonly values: Readonly<Record<string, FieldValue>> }
  | { readonly kind: 'declined' };

export interface BackgroundProcess {
  readonly id: string;
  readonly pid: number;
  readonly command: string;
  /** What the command has printed, if its agent keeps that. Only `Activity` carries it. */
  readonly output?: string;
  /** The TCP ports on which the process listens, on its host. */
  readonly ports?: readonly number[];
}

/** Session state that is not stored, and ends with the session's processes. */
export interface Activity extends Stamped {
  readonly sessionId: string;
  readonly asks: readonly Ask[];
  readonly processes: readonly BackgroundProcess[];
  /** The latest part of each very long tool output, keyed by transcript item. */
  readonly tails: Readonly<Record<string, string>>;
  readonly plan: readonly PlanStep[];
  /** The running turn's agent, if it accepts messages during a turn. */
  readonly steerableAgent: string | null;
  /** The queued operations that will enter the running turn as soon as it can take them. */
  readonly steering: readonly string[];
  /** The agent cannot switch to the new permission mode until the next message. */
  readonly arePermissionsPending: boolean;
  /** Set once the turn has waited a while for its folder. */
  readonly waitingFor: FileWait | null;
  /** Set while a model request is being retried, such as "Overloaded, retry 3 of 10". */
  readonly retry: string | null;
}

export const noActivity: Omit<Activity, 'sessionId' | 'stamp'> = {
  asks: [],
  processes: [],
  tails: {},
  plan: [],
  steerableAgent: null,
  steering: [],
  arePermissionsPending: false,
  waitingFor: null,
  retry: null,
};

export function optionOfKind(
  { options }: Pick<PermissionAsk, 'options'>,
  kind: PermissionOption['kind'],
): PermissionOption | undefined {
  return options.find((option) => option.kind === kind);
}

export function chosenOption(
  { options }: Pick<PermissionAsk, 'options'>,
  answer: Answer | null,
): PermissionOption | undefined {
  return options.find(({ id }) => answer?.kind === 'option' && answer.optionId === id);
}
