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

export interface AgentTurn extends TurnControl {
  remember(...records: readonly ContextRecord[]): void;
  readonly port: SessionPort;
  readonly model: Model;
  /** A function, because an MCP server can change its tools during the turn. */
  readonly tools: () => readonly Tool[];
  /** The names of the tools whose definitions the model's API has rejected. */
  readonly refusedTools: Set<string>;
  readonly blobs: BlobStore;
  readonly folder: HostFolder;
  /** Adds steered messages and permission changes to the context. Returns true if there was a message. */
  catchUp(): boolean;
}

/** Rebuilds the conversation from the journal. No copy is kept in memory, so it is the same after a crash. */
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
