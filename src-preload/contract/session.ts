import type { ResolvedProfile } from './profile';
import type { Stamped } from './stamp';
import type { ToolCall } from './transcript';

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

export type SessionStatus =
  'idle' | 'starting' | 'running' | 'waiting' | 'stopping' | 'stopped' | 'interrupted' | 'failed';

export interface Usage {
  readonly used: number;
  readonly size: number;
  readonly cost: { readonly amount: number; readonly currency: string } | null;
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
  readonly usage: Usage | null;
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
}

/** The part of a session that lives only as long as its processes. */
export interface Activity extends Stamped {
  readonly sessionId: string;
  readonly asks: readonly Ask[];
  readonly processes: readonly BackgroundProcess[];
  /** The moving end of each very long tool output, by the tool's key in the transcript. */
  readonly tails: Readonly<Record<string, string>>;
}
