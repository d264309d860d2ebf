import { partAsText } from '../../attachments/message-parts';
import { shortened } from '../../base/shortened';
import type { Prompt } from '../runtime';
import type { AgentTurn } from './agent-turn';
import {
  charactersPerToken,
  systemInEffect,
  type Context,
  type ContextRecord,
  type SystemContext,
  type UserPart,
} from './context';
import { contextWindowOf, type Model } from './models/model';
import { systemChange } from './system-context';

/** The records that a turn adds before its first step. Storing them marks the message as received. */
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

/** Adds all waiting steered messages to the context. Returns false if there were none. */
export function takeSteers(turn: AgentTurn): boolean {
  const steer = turn.takeSteer();
  if (!steer) return false;
  steer.received(userRecord(userParts(steer.prompt, turn.model)));
  takeSteers(turn);
  return true;
}

export function userParts({ briefing, text, parts }: Prompt, model: Model): UserPart[] {
  // Compaction keeps the last unanswered message whole, so limit its briefing to half the context window.
  const brief = briefing && shortened(briefing, (contextWindowOf(model) * charactersPerToken) / 2);
  const words = [brief, text].flatMap((one) => (one?.trim() ? { text: one } : []));
  const attached = parts.map((part): UserPart => {
    if (part.kind === 'image') {
      return { name: part.name, sha256: part.sha256, mimeType: part.mimeType };
    }
    return { text: partAsText(part), ...(part.kind === 'path' && { attachedPath: part.path }) };
  });
  return [...words, ...attached];
}

function userRecord(parts: readonly UserPart[]): ContextRecord {
  return { type: 'context-message', message: { role: 'user', parts } };
}
