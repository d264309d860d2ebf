import type { PermissionMode, ResolvedProfile } from '#contract/profile';
import type { Outcome, TurnControl } from '../../runtimes/runtime';
import type { TurnOrigin } from '../../runtimes/turn-origin';
import type { Continuity } from '../../sessions/continuities';
import type { TurnKey } from '../../sessions/turns';
import type { Recipient } from '../live-runtime';
import type { ReadyRuntime, RuntimeSlot } from '../runtime-slot';
import type { Ending } from './turn-state';
import type { TurnWatch } from './turn-watch';

/** Everything that differs between turns of different origins. */
export interface TurnRequest extends TurnKey {
  readonly origin: TurnOrigin;
  /** The queued operation that the turn carries out, if there is one. */
  readonly operationId: string | null;
  readonly profile: ResolvedProfile;
  /** Gets the folder and the runtime ready. It sends nothing to the runtime. */
  prepare(turn: StartingTurn): Promise<Worker>;
  readonly hooks: TurnHooks;
}

/** What `prepare` may use of its turn. */
export interface StartingTurn {
  readonly recipient: Recipient;
  readonly slot: RuntimeSlot;
  readonly watch: TurnWatch;
  readonly permissionMode: PermissionMode;
  /** Aborts at a Stop. An agent that is starting goes on, and is warm for the next message. */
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
  /** Returns false if the transcript should not show a receipt. */
  received(): boolean;
  ended(ending: Ending): void;
}
