import type { FixAttempt } from '#contract/checks';
import type { Message } from '#contract/draft';
import {
  emptyToolCall,
  isOpen,
  type ItemBody,
  type Task,
  type ToolStatus,
  type TranscriptItem,
  type TurnEnding,
} from '#contract/transcript';
import type { Update } from '../runtimes/runtime';

export type JournalEntry =
  | Update
  /** The user's message, written just before it is sent. A steered message has a `steerId`. */
  | ({
      readonly type: 'message';
      readonly steerId?: string;
      /** The agent reads a steered message only together with the next results of its tools. */
      readonly isReadAfterTools?: boolean;
      readonly isGitAction?: boolean;
      readonly briefing?: string;
      readonly fix?: FixAttempt;
    } & Message)
  | Extract<ItemBody, { type: 'opening' }>
  | { readonly type: 'receipt'; readonly steerId?: string }
  /** A finished item, from an import or from a fork's parent. */
  | { readonly type: 'item'; readonly body: ItemBody }
  /** The message certainly did not run. Without a `steerId`, this entry also ends the turn. */
  | { readonly type: 'withdrawal'; readonly steerId?: string }
  | TurnEnding
  /** Follows tool or task updates that arrived after the turn ended, and closes those with no result. */
  | { readonly type: 'aftermath' }
  | { readonly type: 'quarantined'; readonly update: Update }
  /** A later `changes` entry for the same turn replaces the earlier entry. */
  | Extract<ItemBody, { type: 'changes' }>
  | Extract<ItemBody, { type: 'restored' | 'rewind' }>
  | { readonly type: 'rewind-undone'; readonly key: string; readonly position: number }
  /** A notice that a session gets only once. */
  | { readonly type: 'lasting-notice'; readonly key: string; readonly text: string };

export interface NumberedEntry {
  readonly sequence: number;
  readonly turnId: string | null;
  readonly entry: JournalEntry;
}

export interface ItemHead extends Pick<TranscriptItem, 'key' | 'turnId'> {
  readonly type: ItemBody['type'];
  readonly messageId: string | null;
  readonly length: number;
}

/** The transcript as it stands before an entry. */
export interface TranscriptSoFar {
  get(key: string): TranscriptItem | undefined;
  /** The approximate length of an item, if it exists. Neither this nor `last` loads the item's text. */
  lengthOf(key: string): number | undefined;
  last(): ItemHead | undefined;
  /** The tools and tasks of a turn that have no result yet. */
  openIn(turnId: string | null): TranscriptItem[];
}

export type Change = { readonly key: string } & (
  { readonly body: ItemBody } | { readonly append: string }
);

/** Pages are made of whole items, so a reply longer than this continues in a new item. */
const itemLength = 200_000;

const emptyTask: Task = { kind: 'subagent', title: '', status: 'in_progress', text: '' };

export function toolKey(turnId: string | null, toolId: string): string {
  return `${turnId}/tool/${toolId}`;
}

export function changesKey(turnId: string | null): string {
  return `${turnId}/changes`;
}

export function messageKey(turnId: string | null, { steerId }: { steerId?: string } = {}): string {
  return steerId ? `${turnId}/steer/${steerId}` : `${turnId}/message`;
}

/** Returns the changes that one journal entry makes to the transcript. */
export function project(
  { sequence, turnId, entry }: NumberedEntry,
  transcript: TranscriptSoFar,
): Change[] {
  const added = (body: ItemBody): Change[] => [{ key: `${turnId}/${sequence}`, body }];
  const closed = (status: ToolStatus): Change[] =>
    transcript.openIn(turnId).flatMap(({ key, body }) => {
      if (!('status' in body)) return [];
      const neverBegan = 'permission' in body && body.permission !== 'granted';
      return { key, body: { ...body, status: neverBegan ? 'interrupted' : status } };
    });

  switch (entry.type) {
    case 'message': {
      const { steerId, isReadAfterTools, ...message } = entry;
      const waitsForResponse =
        isReadAfterTools && !transcript.openIn(turnId).some(({ body }) => body.type === 'tool');
      const body = {
        ...message,
        type: 'user',
        confirmed: false,
        ...(steerId && { isSteered: true }),
        ...(waitsForResponse && { waitsForResponse }),
      } as const;
      return [{ key: messageKey(turnId, entry), body }];
    }
    case 'opening':
      return [{ key: messageKey(turnId), body: entry }];
    case 'receipt': {
      const { key, body } = transcript.get(messageKey(turnId, entry)) ?? {};
      return key && body?.type === 'user' ? [{ key, body: { ...body, confirmed: true } }] : [];
    }
    case 'item': {
      const { body } = entry;
      if (body.type === 'changes') return added({ ...body, canUndo: false });
      return added('status' in body && isOpen(body.status) ? { ...body, status: 'unknown' } : body);
    }
    case 'withdrawal':
      return [{ key: messageKey(turnId, entry), body: { type: 'withdrawn' } }];

    case 'assistant':
    case 'thought': {
      const last = transcript.last();
      const isSameMessage =
        !last?.messageId || last.messageId === (entry.messageId ?? last.messageId);
      if (
        last?.turnId === turnId &&
        last.type === entry.type &&
        isSameMessage &&
        last.length <= itemLength
      ) {
        return [{ key: last.key, append: entry.text }];
      }
      // The text is appended separately, so that the item's row stays small and `last` stays fast.
      const key = `${turnId}/${sequence}`;
      return [
        { key, body: { ...entry, text: '' } },
        { key, append: entry.text },
      ];
    }
    case 'image':
    case 'notice':
    case 'restored':
    case 'rewind':
      return added(entry);
    case 'lasting-notice':
      return [{ key: entry.key, body: { type: 'notice', severity: 'info', text: entry.text } }];
    case 'changes':
      return [{ key: changesKey(turnId), body: entry }];
    case 'rewind-undone':
      return [{ key: entry.key, body: { type: 'withdrawn' } }];

    case 'tool':
    case 'shell':
    case 'tool-output': {
      const key = toolKey(turnId, entry.toolId);
      if (entry.type === 'tool-output' && transcript.lengthOf(key)) {
        return [{ key, append: entry.text }];
      }
      const known = transcript.get(key)?.body;
      const type = entry.type === 'shell' ? 'shell' : 'tool';
      const tool = known && 'output' in known ? known : ({ ...emptyToolCall, type } as const);
      const patch =
        entry.type === 'tool-output' ? { output: tool.output + entry.text } : entry.patch;
      return [{ key, body: { ...tool, ...patch } }];
    }
    case 'task': {
      const key = `${turnId}/task/${entry.taskId}`;
      const length = Object.keys(entry.patch).length === 0 && transcript.lengthOf(key);
      if (length) return appended(key, length, entry.append ?? '');
      const known = transcript.get(key)?.body;
      const task = { ...(known?.type === 'task' ? known : emptyTask), ...entry.patch };
      const text = (task.text + (entry.append ?? '')).slice(0, itemLength);
      return [{ key, body: { ...task, type: 'task', text } }];
    }
    case 'plan': {
      const { steps } = entry;
      const body: ItemBody = steps.length > 0 ? { type: 'plan', steps } : { type: 'withdrawn' };
      return [{ key: `${turnId}/plan/${entry.planId}`, body }];
    }

    case 'ending':
      return entry.outcome === 'completed'
        ? closed('unreported')
        : [
            ...errorRepeatedAsReply(entry, turnId, transcript),
            ...closed('unknown'),
            ...added(entry),
          ];
    case 'aftermath':
      return closed('unreported');
    case 'quarantined': {
      const key = `${turnId}/quarantine`;
      const [length, text] = [transcript.lengthOf(key), wordsOf(entry.update)];
      if (length) return appended(key, length, text);
      return text ? [{ key, body: { type: 'quarantine', text: text.slice(0, itemLength) } }] : [];
    }
    default:
      return [];
  }
}

/** Appends as much of the text as the item has room for. */
function appended(key: string, length: number, text: string): Change[] {
  const append = text.slice(0, Math.max(0, itemLength - length));
  return append ? [{ key, append }] : [];
}

function wordsOf(update: Update): string {
  if ('text' in update) return update.text;
  if (update.type === 'task') return update.append ?? update.patch.text ?? '';
  if (update.type === 'plan') return update.steps.map(({ content }) => `\n${content}`).join('');
  if (update.type === 'image') return '[image]';
  return [update.patch.title, update.patch.output]
    .map((text) => (text ? `\n${text}` : ''))
    .join('');
}

/** Claude Code (claude-agent-acp 0.117) sends an error as a reply first. The ending is the one place to show it. */
function errorRepeatedAsReply(
  ending: TurnEnding,
  turnId: string | null,
  transcript: TranscriptSoFar,
): Change[] {
  const last = transcript.last();
  if (last?.turnId !== turnId || last.type !== 'assistant') return [];
  const reply = transcript.get(last.key)?.body;
  const rawError = ending.text.split('\n').slice(1).join('\n');
  const isRepeated =
    reply?.type === 'assistant' && rawError !== '' && reply.text.trim() === rawError;
  return isRepeated ? [{ key: last.key, body: { type: 'withdrawn' } }] : [];
}
