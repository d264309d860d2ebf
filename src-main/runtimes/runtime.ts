import { RemediableError, type Failure } from '#contract/operation';
import type { PermissionMode, Profile, ResolvedProfile } from '#contract/profile';
import type {
  Answer,
  Choice,
  Grant,
  PermissionOption,
  QuestionAsk,
  Usage,
} from '#contract/session';
import type { PlanStep, Severity, Task, ToolCall } from '#contract/transcript';
import type { MessagePart } from '../attachments/message-parts';
import { describeError } from '../database/storage-failure';
import type { ProcessScope } from '../hosts/processes/process-scope';
import type { TurnOrigin } from './turn-origin';

/** A turn's output. */
export type Update =
  | { readonly type: 'assistant' | 'thought'; readonly text: string; readonly messageId?: string }
  | { readonly type: 'image'; readonly mimeType: string; readonly data: string }
  | {
      readonly type: 'tool' | 'shell';
      readonly toolId: string;
      /** It begins a call, so its id is this turn's even if an earlier turn used it. */
      readonly opens?: boolean;
      readonly patch: Partial<ToolCall>;
    }
  | { readonly type: 'tool-output'; readonly toolId: string; readonly text: string }
  | {
      readonly type: 'task';
      readonly taskId: string;
      readonly patch: Partial<Task>;
      readonly append?: string;
    }
  | { readonly type: 'plan'; readonly planId: string; readonly steps: readonly PlanStep[] }
  | { readonly type: 'notice'; readonly severity: Severity; readonly text: string };

/** True of the session, whatever became of the turn. */
export type SessionFact =
  | { readonly title: string }
  | { readonly usage: Usage }
  | { readonly commands: readonly Choice[] }
  /** The agent has changed an option by itself, after it was given `profile`. */
  | { readonly moved: string; readonly to: string; readonly profile: Profile };

export interface PermissionRequest {
  readonly kind: 'permission';
  readonly toolId: string;
  readonly patch: Partial<ToolCall>;
  readonly options: readonly PermissionOption[];
  /** Even in read-only mode, the user is asked about a read outside the workspace. */
  readonly asksToLookOutside?: boolean;
  /** What its `allow_always` option covers. Holdfast keeps that, where an external agent keeps its own. */
  readonly grant?: Grant;
}

/** A runtime's only way to its session. */
export interface SessionPort {
  emit(update: Update): void;
  report(fact: SessionFact): void;
  subagentsChanged(): void;
  /** Null when it was cancelled: by a Stop, by the turn's end, or through `withdrawn`. */
  ask(request: PermissionRequest | QuestionAsk, withdrawn?: AbortSignal): Promise<Answer | null>;
}

export interface Prompt {
  readonly text: string;
  readonly parts: readonly MessagePart[];
  /** What happened in the session that this agent has not seen. */
  readonly briefing: string | null;
}

/** A journal entry that only the runtime that wrote it can read. The transcript does not show it. */
export interface PrivateRecord {
  readonly type: string;
}

/** A message that has left the queue for the running turn. With neither answer, it ends as unknown. */
export interface Steer {
  readonly prompt: Prompt;
  /** It arrived. The records are stored with that, as by `remember`. */
  received(...records: readonly PrivateRecord[]): void;
  /** It certainly did not arrive. */
  declined(): void;
}

export interface TurnControl {
  readonly origin: TurnOrigin;
  /** Aborts at a Stop. */
  readonly signal: AbortSignal;
  /** Records that the message arrived. Any output does so too. */
  received(): void;
  /** Syncs records to the journal, behind all output so far. It throws if it cannot. */
  remember(...records: readonly PrivateRecord[]): void;
  /**
   * The session's records of these types, from the last one of the type `context` on. Among them are
   * the `assistant` updates of the turns that wrote them.
   */
  recall(types: readonly string[]): PrivateRecord[];
  /** Dispatches the next message that waits to be steered. Take one only to deliver it at once. */
  takeSteer(): Steer | undefined;
}

export type Outcome =
  | { readonly kind: 'completed' }
  /** The runtime answered with an error. If it produced nothing first, the message did not run. */
  | ({ readonly kind: 'error' } & Failure)
  /** The runtime, or the connection to its host, ended with no answer. */
  | ({ readonly kind: 'died' | 'disconnected' } & Failure);

export interface RuntimeOptions {
  readonly profile: ResolvedProfile;
  /** Sign in this way before anything else. */
  readonly signInMethod?: string;
  /** The user has chosen to give up the agent's own session. */
  readonly startsAfresh?: boolean;
}

/** Work that goes on inside a runtime, in no process of its own. */
export interface Subagents {
  readonly working: readonly { readonly id: string; readonly title: string }[];
  /** Settles when it has stopped, or when `patience` aborts. */
  stop(id: string, patience: AbortSignal): Promise<void>;
}

export interface Runtime {
  /** The agent's own id for the conversation. */
  readonly agentSessionId: string;
  /** It went on with the conversation that it was asked to, and so knows it. */
  readonly hasResumed: boolean;
  /** It runs inside Holdfast, so a prompt with no receipt has certainly not reached it. */
  readonly isInProcess?: boolean;
  readonly subagents?: Subagents;
  readonly acceptsImages: boolean;
  readonly isAlive: boolean;
  /** Set if it takes messages in mid-turn. It is woken when one begins to wait. */
  readonly steering?: { wake(): void };
  /** It cannot follow the permission mode until its next turn. */
  readonly arePermissionsPending?: boolean;
  /** Adapts a running turn to a new permission mode, as far as it can. */
  followPermissions?(mode: PermissionMode): Promise<void>;
  /** Makes the real runtime match a profile. False if only another runtime could. */
  adopt(options: RuntimeOptions): Promise<boolean>;
  /** After a Stop it settles only once its subagents have stopped too. */
  run(prompt: Prompt, turn: TurnControl): Promise<Outcome>;
  /** Lets go of its own resources. The controller ends its processes. */
  close(): void;
}

export interface RuntimeContext extends RuntimeOptions {
  readonly scope: ProcessScope;
  readonly port: SessionPort;
  /** The agent's own id for the conversation to go on with, if it still can. */
  readonly resume: string | null;
  /** It may go on only with a copy of that conversation that ends at this message of its own. */
  readonly forkAt?: string | null;
  /** Aborts when the runtime is no longer wanted. */
  readonly signal: AbortSignal;
}

export type StartRuntime = (context: RuntimeContext) => Promise<Runtime>;

export function failureOf(error: unknown): Failure {
  const message = describeError(error);
  return error instanceof RemediableError ? { message, remedy: error.remedy } : { message };
}
