import type { PermissionMode, ResolvedProfile } from '#contract/profile';
import type { Log } from '../../base/log';
import type { Database } from '../../database/database';
import type { Outcome, TurnControl } from '../../runtimes/runtime';
import type { TurnOrigin } from '../../runtimes/turn-origin';
import type { Catalog } from '../../sessions/catalog';
import type { Continuities, Continuity } from '../../sessions/continuities';
import type { SessionChoices } from '../../sessions/session-choices';
import type { TurnKey, Turns } from '../../sessions/turns';
import type { Journal } from '../../transcript/journal';
import type { Recipient } from '../live-runtime';
import type { ReadyRuntime, RuntimeSlot } from '../runtime-slot';
import type { Timing } from '../timing';
import type { Ending } from './turn-state';
import type { TurnWatch, TurnWatches } from './turn-watch';

export interface TurnParts {
  readonly database: Database;
  readonly catalog: Catalog;
  readonly choices: SessionChoices;
  readonly turns: Turns;
  readonly journal: Journal;
  readonly continuities: Continuities;
  readonly checkpointer: TurnWatches;
  readonly timing: Timing;
  readonly log: Log;
}

/** Everything that differs between turns of different origins. */
export interface TurnRequest extends TurnKey {
  readonly origin: TurnOrigin;
  /** The queued operation that the turn carries out, if there is one. */
  readonly operationId: string | null;
  readonly profile: ResolvedProfile;
  /** Gets the folder and the runtime ready, without sending anything to the runtime. */
  prepare(turn: StartingTurn): Promise<Worker>;
  /** Called if the turn ends before its worker has run. */
  readonly neverBegan?: () => void;
  readonly hooks: TurnHooks;
}

export interface StartingTurn {
  readonly recipient: Recipient;
  readonly slot: RuntimeSlot;
  readonly watch: TurnWatch;
  readonly permissionMode: PermissionMode;
  /** Aborts on Stop. An agent that is starting carries on, so that it is ready for the next message. */
  readonly stopped: AbortSignal;
  /** Aborts when an agent that is starting should be closed too. */
  readonly abandoned: AbortSignal;
}

/** The runtime that does a turn's work. */
export interface Worker extends ReadyRuntime {
  /** Null for the shell. */
  readonly agentId: string | null;
  run(control: TurnControl): Promise<Outcome>;
}

/** Each hook runs inside one of the turn's transactions. If it throws, that transaction is rolled back. */
export interface TurnHooks {
  /** The turn's first item is stored at `position`. `before` is the agent's continuity record. */
  opened(position: number, before: Continuity | undefined): void;
  /** Returns false if the transcript should not mark the message as received. */
  received(): boolean;
  ended(ending: Ending): void;
}
