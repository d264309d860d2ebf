import { randomUUID } from 'node:crypto';
import type { LanguageModelV4Prompt } from '@ai-sdk/provider';
import type { Task } from '#contract/transcript';
import { shortened } from '../../base/shortened';
import { readContext, type AgentTurn } from './agent-turn';
import {
  charactersPerToken,
  estimateTokens,
  hasContent,
  systemInEffect,
  type Context,
  type ContextMessage,
} from './context';
import { contextWindowOf } from './models/model';
import { streamWithRetries } from './models/request';
import { systemText, updateText } from './system-context';

/** The shares of the context window for the messages that are kept and the text to be summarized. */
const keptShare = 0.2;
const summarizedShare = 0.5;

const resultCharacters = 2000;

const task = [
  'Summarize the session above for yourself, so that you can go on without it.',
  'Keep the user’s goals and constraints, the decisions made, the files read and changed,',
  'the errors met, and what is still to do. Answer with the summary alone.',
].join(' ');

/** Replaces the earlier messages with a summary. Returns false if there are none to replace. */
export async function compact(turn: AgentTurn): Promise<boolean> {
  const { model, port, signal } = turn;
  const context = readContext(turn);
  const messages = context.messages.filter((one) => one.role !== 'update' && hasContent(one));
  const cut = firstKeptIndex(messages, contextWindowOf(model) * keptShare);
  if (cut === 0) return false;

  const taskId = randomUUID();
  const show = (patch: Partial<Task>): void => port.emit({ type: 'task', taskId, patch });
  show({ kind: 'compaction', status: 'in_progress' });
  try {
    const prompt = summaryPrompt(context, messages.slice(0, cut), contextWindowOf(model));
    let summary = '';
    for await (const part of streamWithRetries(model, { prompt }, signal, (text) =>
      turn.retrying(text),
    )) {
      if (part.type === 'text-delta') summary += part.delta;
      if (part.type === 'finish' && part.finishReason.unified === 'length') {
        throw new Error('The summary was cut off at the model’s length limit.');
      }
    }
    signal.throwIfAborted();
    if (summary.trim() === '') throw new Error('The model wrote no summary.');

    // Clear the server's token counts, which included the messages that have just been summarized.
    const kept = messages.slice(cut).map((m) => (m.role === 'step' ? { ...m, tokens: null } : m));
    const baseline = systemInEffect(context);
    turn.remember({ type: 'context', context: { ...context, baseline, summary, messages: kept } });
    show({ status: 'completed', text: summary });
    return true;
  } catch (error) {
    show({ status: signal.aborted ? 'interrupted' : 'failed' });
    throw error;
  }
}

/** The index of the first message to keep: the start of a turn, unless the last turn is too long. */
function firstKeptIndex(messages: readonly ContextMessage[], budget: number): number {
  let tokens = 0;
  const fitsFrom = messages.findLastIndex((one) => (tokens += estimateTokens(one)) > budget) + 1;
  const turnStarts = messages.flatMap(({ role }, index) => (role === 'user' ? index : []));
  const lastTurn = turnStarts.at(-1) ?? 0;

  // If the last message is the user's, it has no answer yet, so it is kept whatever its size.
  if (messages.at(-1)?.role === 'user' && fitsFrom >= lastTurn) return lastTurn;
  // Everything fits, but the user asked for a compaction, so it must still free some room.
  if (fitsFrom === 0) return lastTurn || messages.length;
  return turnStarts.find((start) => start >= fitsFrom) ?? fitsFrom;
}

/** Sends the messages as one shortened text, because in full they may overflow the context window. */
function summaryPrompt(
  { baseline, summary, messages }: Context,
  earlier: readonly ContextMessage[],
  contextWindow: number,
): LanguageModelV4Prompt {
  const updates = messages.flatMap((one) => (one.role === 'update' ? updateText(one.change) : []));
  const passages = [summary ? `Summary so far: ${summary}` : '', ...earlier.map(passageOf)];
  const room = contextWindow * summarizedShare * charactersPerToken;
  const session = `<session>\n${shortened(passages.join('\n\n').trim(), room)}\n</session>`;
  return [
    { role: 'system', content: systemText(baseline) },
    { role: 'user', content: [{ type: 'text', text: [...updates, session, task].join('\n\n') }] },
  ];
}

function passageOf(message: ContextMessage): string {
  if (message.role === 'update') return '';
  if (message.role === 'user') {
    const parts = message.parts.map((part) => ('text' in part ? part.text : `[${part.name}]`));
    return `User: ${parts.join('\n')}`;
  }
  const calls = message.calls.map(({ name, input, result }) =>
    [`\nTool ${name} ${input}`, `\n(${result.status}) ${result.text}`]
      .map((text) => shortened(text, resultCharacters))
      .join(''),
  );
  return `Assistant: ${message.text}${calls.join('')}`;
}
