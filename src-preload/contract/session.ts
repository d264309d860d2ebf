import type { FileWait } from './changes';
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
  /** Null on this machine. */
  readonly connection: ConnectionState | null;
}

export interface SidebarLayout {
  readonly isHidden: boolean;
  readonly width: number;
  /** The workspaces whose sessions are folded away. */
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

/** One exact command, or one MCP tool, that the built-in agent may use in a session unasked. */
export interface Grant {
  readonly id: string;
  readonly label: string;
}

export const listedShelves = ['active', 'archived', 'deleted'] as const;
export type ListedShelf = (typeof listedShelves)[number];

/** A session is on exactly one. An `incoming` one is still being imported or forked. */
export type Shelf = ListedShelf | 'incoming';

/** The ownership lint rule takes the fields of a session record from this declaration. */
export interface Session extends Stamped {
  readonly id: string;
  readonly workspaceId: string;
  readonly title: string;
  readonly status: SessionStatus;
  /** The turn under way, which a Stop has to name. */
  readonly turnId: string | null;
  /** What the agent last ran with. */
  readonly profile: ResolvedProfile | null;
  /** The mode in force, whatever a message was sent with. Null before the first send. */
  readonly permissionMode: PermissionMode | null;
  readonly moves: readonly Move[];
  readonly grants: readonly Grant[];
  readonly usage: Usage | null;
  /** The lines that its turns have changed in all, as the review counts them. */
  readonly added: number;
  readonly removed: number;
  /** How many of the counted files have changes that may not be the session's. */
  readonly uncertainFiles: number;
  /** What its turns have left running. */
  readonly background: readonly BackgroundProcess[];
  /** Null if it works in its project's folder or in a private one. */
  readonly worktree: SessionWorktree | null;
  readonly shelf: Shelf;
  readonly isPinned: boolean;
  /** A turn has ended that the user has not looked at. */
  readonly isUnread: boolean;
  /** The session that it was forked from. The title is null if that is not in the library. */
  readonly parentId: string | null;
  readonly parentTitle: string | null;
  readonly createdAt: number;
  readonly updatedAt: number;
}

export interface PermissionOption {
  readonly id: string;
  readonly name: string;
  readonly kind: 'allow_once' | 'allow_always' | 'reject_once' | 'reject_always';
  /** Choosing it moves the Permissions picker to this mode. */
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
  /** What the user should know before answering. */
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

export type Answer =
  | { readonly kind: 'option'; readonly optionId: string }
  | { readonly kind: 'values'; readonly values: Readonly<Record<string, FieldValue>> }
  | { readonly kind: 'declined' };

export interface BackgroundProcess {
  readonly id: string;
  /** Null for a subagent, which works inside its agent's process. */
  readonly pid: number | null;
  readonly command: string;
  /** The TCP ports of this machine that it listens on. */
  readonly ports?: readonly number[];
}

/** The part of a session that lives only as long as its processes. */
export interface Activity extends Stamped {
  readonly sessionId: string;
  readonly asks: readonly Ask[];
  readonly processes: readonly BackgroundProcess[];
  /** The moving end of each very long tool output, by the tool's key in the transcript. */
  readonly tails: Readonly<Record<string, string>>;
  /** The running turn's. */
  readonly plan: readonly PlanStep[];
  /** The agent of the running turn, if that takes messages in mid-turn. */
  readonly steerableAgent: string | null;
  /** The queued operations that will enter the running turn as soon as it can take them. */
  readonly steering: readonly string[];
  /** The running turn's agent cannot follow the permission mode until the next message. */
  readonly arePermissionsPending: boolean;
  /** Set once the turn has waited a while for its folder. */
  readonly waitingFor: FileWait | null;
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
};

/** The option that a key or a reason stands for. */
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
