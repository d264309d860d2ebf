import type { Message } from '#contract/draft';
import {
  emptyToolCall,
  isOpen,
  type ItemBody,
  type Task,
  type ToolStatus,
  type TranscriptItem,
  type TurnOutcome,
} from '#contract/transcript';
import type { Update } from '../runtimes/runtime';

export type JournalEntry =
  | Update
  /** The user's message, written as it is dispatched. One that enters a running turn has a `steerId`. */
  | ({ readonly type: 'message'; readonly steerId?: string } & Message)
  | { readonly type: 'receipt'; readonly steerId?: string }
  /** A finished item, from an import or from a fork's parent. */
  | { readonly type: 'item'; readonly body: ItemBody }
  /** The message certainly did not run. For a turn's first, this is the turn's ending. */
  | { readonly type: 'withdrawal'; readonly steerId?: string }
  | { readonly type: 'ending'; readonly outcome: TurnOutcome; readonly text: string }
  /** Follows news of tools or tasks that came after the ending. No result for them is awaited. */
  | { readonly type: 'aftermath' }
  | { readonly type: 'quarantined'; readonly update: Update }
  /** A later one for the same turn takes the earlier one's place. */
  | Extract<ItemBody, { type: 'changes' }>
  | Extract<ItemBody, { type: 'restored' | 'rewind' }>
  | { readonly type: 'rewind-undone'; readonly key: string; readonly position: number }
  /** A notice that a session gets only once. */
  | { readonly type: 'lasting-notice'; readonly key: string; readonly text: string };

interface NumberedEntry {
  readonly sequence: number;
  readonly turnId: string | null;
  readonly entry: JournalEntry;
}

/** The transcript as it stands before an entry. */
export interface TranscriptSoFar {
  get(key: string): TranscriptItem | undefined;
  last(): TranscriptItem | undefined;
  /** The tools and tasks of a turn that have no result yet. */
  openIn(turnId: string | null): TranscriptItem[];
}

export interface Change {
  readonly key: string;
  readonly body: ItemBody;
}

/** Each chunk rewrites its item, so a longer text goes on in the next item. */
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

/** What one entry changes. The transcript is nothing but the journal folded through this. */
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
      const { steerId, ...message } = entry;
      const body = {
        ...message,
        type: 'user',
        confirmed: false,
        ...(steerId && { isSteered: true }),
      } as const;
      return [{ key: messageKey(turnId, entry), body }];
    }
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
      if (last?.turnId !== turnId || last.body.type !== entry.type) return added(entry);
      const { text, messageId = entry.messageId } = last.body;
      if (text.length > itemLength || messageId !== (entry.messageId ?? messageId)) {
        return added(entry);
      }
      return [{ key: last.key, body: { ...last.body, text: text + entry.text } }];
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
      const known = transcript.get(key)?.body;
      const type = entry.type === 'shell' ? 'shell' : 'tool';
      const tool = known && 'output' in known ? known : ({ ...emptyToolCall, type } as const);
      const patch =
        entry.type === 'tool-output' ? { output: tool.output + entry.text } : entry.patch;
      return [{ key, body: { ...tool, ...patch } }];
    }
    case 'task': {
      const key = `${turnId}/task/${entry.taskId}`;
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
        : [...closed('unknown'), ...added(entry)];
    case 'aftermath':
      return closed('unreported');
    case 'quarantined': {
      const key = `${turnId}/quarantine`;
      const known = transcript.get(key)?.body;
      const text = (known?.type === 'quarantine' ? known.text : '') + wordsOf(entry.update);
      return text ? [{ key, body: { type: 'quarantine', text: text.slice(0, itemLength) } }] : [];
    }
    default:
      return [];
  }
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
