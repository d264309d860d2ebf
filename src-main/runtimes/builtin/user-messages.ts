import { partAsText } from '../../attachments/message-parts';
import { shortened } from '../../base/shortened';
import type { Prompt } from '../runtime';
import type { AgentTurn } from './agent-turn';
import {
  charactersPerToken,
  hasContent,
  systemInEffect,
  type Context,
  type ContextRecord,
  type SystemContext,
  type UserPart,
} from './context';
import { contextWindowOf, type Model } from './models/model';
import { systemChange } from './system-context';

/** What a turn adds to the context before its first step. Storing it is the message's receipt. */
export function opening(
  thread: string,
  known: Context | null,
  system: SystemContext,
  parts: readonly UserPart[],
): ContextRecord[] {
  const records: ContextRecord[] = [];
  const change = known && systemChange(systemInEffect(known), system);
  if (!known) {
    const context = { thread, baseline: system, summary: null, messages: [], files: {} };
    records.push({ type: 'context', context });
  }
  if (change) records.push({ type: 'context-message', message: { role: 'update', change } });
  if (parts.length > 0) records.push(userRecord(parts));
  return records;
}

/** Adds the messages that wait to be steered. False if there were none. */
export function takeSteers(turn: AgentTurn): boolean {
  const steer = turn.takeSteer();
  if (!steer) return false;
  steer.received(userRecord(userParts(steer.prompt, null, turn.model)));
  takeSteers(turn);
  return true;
}

/** An empty prompt resumes the turn, and adds nothing unless the model had the last word. */
export function userParts(
  { briefing, text, parts }: Prompt,
  known: Context | null,
  model: Model,
): UserPart[] {
  // An unanswered message is never compacted, so the briefing in it has to leave room.
  const brief = briefing && shortened(briefing, (contextWindowOf(model) * charactersPerToken) / 2);
  const words = [brief, text].flatMap((one) => (one?.trim() ? { text: one } : []));
  const attached = parts.map((part): UserPart => {
    if (part.kind === 'image') {
      return { name: part.name, sha256: part.sha256, mimeType: part.mimeType };
    }
    return { text: partAsText(part), ...(part.kind === 'path' && { attachedPath: part.path }) };
  });
  if (words.length + attached.length > 0) return [...words, ...attached];

  const last = known?.messages.findLast(hasContent);
  const awaitsAnswer = last && (last.role !== 'step' || last.calls.length > 0);
  return awaitsAnswer ? [] : [{ text: 'Go on from where you were interrupted.' }];
}

function userRecord(parts: readonly UserPart[]): ContextRecord {
  return { type: 'context-message', message: { role: 'user', parts } };
}
