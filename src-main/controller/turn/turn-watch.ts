import type { FileWait } from '#contract/changes';
import type { ToolCall } from '#contract/transcript';
import type { StoredCheckpoint } from '../../checkpoints/checkpoint';
import type { TurnRef } from '../../checkpoints/folder-locks';
import type { HostFolder } from '../../hosts/host';
import type { Update } from '../../runtimes/runtime';
import type { TurnOrigin } from '../../runtimes/turn-origin';
import type { FolderOwner } from '../../sessions/session-folders';

/** Follows what one turn does to its folder. Whatever goes wrong with that, the turn runs. */
export interface TurnWatch {
  /** What the turn has been waiting for, if that has taken a while. */
  readonly waitingFor: FileWait | null;
  /**
   * Waits until the turn may work in the folder, and takes its opening checkpoint unless it is given
   * one. It throws at a Stop, and if the turn may not work there.
   */
  open(folder: HostFolder, agentId: string | null, taken?: StoredCheckpoint): Promise<void>;
  /** Gives up the checkpoint that the turn is waiting for. */
  skip(): void;
  /** What others changed in the folder since this agent's last turn, in words for the agent. */
  describeOthersChanges(): Promise<string | null>;
  noteDispatched(): void;
  noteUpdate(update: Update): void;
  /** The call has not begun, and does not begin before it is answered. */
  noteAsking(toolId: string, patch: Partial<ToolCall>): void;
  /** Looks at the folder before an allowed call may run. It never fails. */
  noteAnswer(toolId: string, answer: { isAllowed: boolean; isByUser: boolean }): Promise<void>;
  noteEnded(): void;
  /** Call it once the turn's processes are dealt with. */
  close(): void;
  /** Frees the folder with no closing checkpoint. That is then taken when the folder is next used. */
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
  /** Takes a folder's first capture, the slow one, ahead of a message. */
  warmUp(owner: FolderOwner, folder: HostFolder): void;
}
