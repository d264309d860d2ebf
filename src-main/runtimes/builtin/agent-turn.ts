import type { BlobStore } from '../../attachments/blob-store';
import type { HostFolder } from '../../hosts/host';
import type { SessionPort, TurnControl } from '../runtime';
import {
  contextEntryTypes,
  rebuildContext,
  type Context,
  type ContextEntry,
  type ContextRecord,
} from './context';
import type { Model } from './models/model';
import type { Tool } from './tools/tool';

/** What the parts of the loop work with during one turn. */
export interface AgentTurn extends TurnControl {
  remember(...records: readonly ContextRecord[]): void;
  readonly port: SessionPort;
  readonly model: Model;
  /** As they are now. A server can change its own. */
  readonly tools: () => readonly Tool[];
  /** Those that the model's API has refused. */
  readonly refusedTools: Set<string>;
  readonly blobs: BlobStore;
  readonly folder: HostFolder;
  /** Adds what the user has said or changed since the last step. True if they said something. */
  catchUp(): boolean;
}

/** Nothing of the conversation is held in memory, so a crash cannot make it differ. */
export function storedContext(turn: TurnControl): Context | null {
  return rebuildContext(turn.recall(contextEntryTypes) as ContextEntry[]);
}

export function readContext(turn: TurnControl): Context {
  const context = storedContext(turn);
  if (!context) throw new Error('The journal holds no context for the built-in agent.');
  return context;
}

export function warn({ port }: AgentTurn, text: string): void {
  port.emit({ type: 'notice', severity: 'warning', text });
}
