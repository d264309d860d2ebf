import type { AttachmentRef } from './attachment';
import type { Profile } from './profile';
import type { Stamped } from './stamp';
import type { WorksIn } from './worktree';

export interface Message {
  readonly text: string;
  readonly attachments: readonly AttachmentRef[];
}

export interface DraftContent extends Message {
  readonly caret: number;
  readonly profile: Profile;
  /** Where the new session will work. Defaults to the project's setting. */
  readonly worksIn?: WorksIn;
}

/** The version that a write expects. Each write raises `revision`, and emptying raises `generation`. */
export interface DraftBase {
  readonly revision: number;
  readonly generation: number;
}

/**
 * `active` is the one draft of a session, or of a workspace's next session. `kept` was set aside.
 * `edit` holds a queued message while it is being edited.
 */
export type DraftRole = 'active' | 'kept' | 'edit';

export interface ConflictCopy {
  readonly id: string;
  readonly revision: number;
  readonly content: DraftContent;
}

export interface Draft extends DraftBase, Stamped {
  readonly id: string;
  readonly workspaceId: string;
  readonly sessionId: string | null;
  readonly role: DraftRole;
  readonly content: DraftContent;
  readonly conflicts: readonly ConflictCopy[];
}

/** A draft as the sidebar lists it. `preview` is null for an empty draft. */
export interface DraftSummary extends Pick<Draft, 'id' | 'workspaceId' | 'sessionId' | 'role'> {
  readonly preview: string | null;
}

export type DraftTarget =
  { readonly workspaceId: string } | { readonly sessionId: string } | { readonly draftId: string };

export type SaveResult =
  | { readonly outcome: 'saved'; readonly base: DraftBase }
  /** Another write came first. Any text that would have been lost is now in `draft.conflicts`. */
  | { readonly outcome: 'stale'; readonly draft: Draft };

export const emptyMessage: Message = { text: '', attachments: [] };

export function baseOf({ revision, generation }: DraftBase): DraftBase {
  return { revision, generation };
}

export function isBlank(message: Message): boolean {
  return message.text.trim() === '' && message.attachments.length === 0;
}

/** The page and main both hash this string, to check that a send uses the content that the user saw. */
export function canonicalContent({ text, attachments, profile, worksIn }: DraftContent): string {
  const { agent, model, effort, mode, permissionMode, mcpServers, options = {} } = profile;
  return JSON.stringify([
    text,
    attachments.map(({ id }) => id),
    [agent, model, effort, mode, permissionMode, mcpServers],
    Object.entries(options).sort(([a], [b]) => (a < b ? -1 : 1)),
    typeof worksIn === 'object' ? [worksIn.from, worksIn.takesUncommitted] : worksIn,
  ]);
}

export function joinMessages(first: Message, second: Message): Message {
  const added = second.attachments.filter(({ id }) => !first.attachments.some((a) => a.id === id));
  return {
    text: [first.text, second.text].filter((text) => text !== '').join('\n\n'),
    attachments: [...first.attachments, ...added],
  };
}

/** `![` begins a Markdown image. */
export function isShellCommand(text: string): boolean {
  return text.startsWith('!') && !text.startsWith('![');
}

export function shellCommandOf(text: string): string {
  return text.slice(1);
}

export function previewOf({ text, attachments }: Message): string {
  const line = text.trimStart().slice(0, 400).replace(/\s+/g, ' ').trim();
  return [...(line || (attachments[0]?.name ?? ''))].slice(0, 80).join('');
}
