import type { FileWait } from '#contract/changes';
import type { ToolCall } from '#contract/transcript';
import type { StoredCheckpoint } from '../../checkpoints/checkpoint';
import type { TurnRef } from '../../checkpoints/folder-locks';
import type { HostFolder } from '../../hosts/host';
import type { Update } from '../../runtimes/runtime';
import type { TurnOrigin } from '../../runtimes/turn-origin';
import type { FolderOwner } from '../../sessions/session-folders';

/** Tracks the changes that one turn makes to its folder. A failure to track them does not stop the turn. */
export interface TurnWatch {
  /** What the turn is waiting for, once the wait is long enough to show to the user. */
  readonly waitingFor: FileWait | null;
  /**
   * Waits until the turn may work in the folder, then takes the opening checkpoint unless `taken` supplies
   * one. Throws on Stop, and if the turn is not allowed to work there.
   */
  open(folder: HostFolder, agentId: string | null, taken?: StoredCheckpoint): Promise<void>;
  /** Like `open`, for an agent that is already working. Only the answers to its permission requests wait. */
  openWhileRunning(folder: HostFolder, agentId: string | null): void;
  /** Lets the turn go ahead without the checkpoint that it is waiting for. */
  skip(): void;
  /** Describes for the agent what others have changed in the folder since its last turn. */
  describeOthersChanges(): Promise<string | null>;
  noteDispatched(): void;
  noteUpdate(update: Update): void;
  /** Notes that a tool call is waiting for permission, and so cannot have changed any file yet. */
  noteAsking(toolId: string, patch: Partial<ToolCall>): void;
  /** Records a permission answer, and inspects the folder before an allowed call runs. Never rejects. */
  noteAnswer(toolId: string, answer: { isAllowed: boolean; isByUser: boolean }): Promise<void>;
  noteEnded(): void;
  /** Releases the folder after a closing checkpoint. Call it once the turn's processes are cleaned up. */
  close(): void;
  /** Releases the folder now. The closing checkpoint is taken when the folder is next used. */
  leave(): void;
}

export interface WatchedTurn extends TurnRef {
  readonly origin: TurnOrigin;
  readonly stopped: AbortSignal;
  /** The commands that the session has running outside any tool call. */
  readonly backgroundCommands: () => Promise<string[]>;
  readonly onChange: () => void;
}

export interface TurnWatches {
  watch(turn: WatchedTurn): TurnWatch;
  /** Takes a folder's first checkpoint, which is the slow one, before a message is sent. */
  warmUp(owner: FolderOwner, folder: HostFolder): void;
}
