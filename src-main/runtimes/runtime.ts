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
import type { UsageWindow } from '#contract/settings';
import type { PlanStep, Notice, Task, ToolCall } from '#contract/transcript';
import type { MessagePart } from '../attachments/message-parts';
import { describeError } from '../database/storage-failure';
import type { ProcessScope } from '../hosts/processes/process-scope';
import type { TurnOrigin } from './turn-origin';

export type Update =
  | { readonly type: 'assistant' | 'thought'; readonly text: string; readonly messageId?: string }
  | { readonly type: 'image'; readonly mimeType: string; readonly data: string }
  | {
      readonly type: 'tool' | 'shell';
      readonly toolId: string;
      /** True if this begins a call. The id then belongs to this turn, even if an earlier turn used it. */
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
  | Notice;

/** Information about the session that is stored however the turn ends. */
export type SessionFact =
  | { readonly title: string }
  | { readonly usage: Usage }
  | { readonly planUsage: readonly UsageWindow[] }
  | { readonly commands: readonly Choice[] }
  /** The agent itself changed the option `moved` to the value `to`, while running with `profile`. */
  | { readonly moved: string; readonly to: string; readonly profile: Profile };

export interface PermissionRequest {
  readonly kind: 'permission';
  readonly toolId: string;
  readonly patch: Partial<ToolCall>;
  readonly options: readonly PermissionOption[];
  /** If true, read-only mode asks the user about a read outside the workspace, instead of rejecting it. */
  readonly asksToLookOutside?: boolean;
  /** See the quirk of this name. */
  readonly deletesNewline?: boolean;
  /** What the `allow_always` option covers. External agents keep their own grants, and omit this. */
  readonly grant?: Grant;
}

/** A runtime's channel to its session. Calls that belong to one turn go through `TurnControl`. */
export interface SessionPort {
  emit(update: Update): void;
  report(fact: SessionFact): void;
  /** Reports that the agent has begun to work outside any turn. Call it before emitting that work. */
  woke(wakeUp: WakeUp): void;
  /** Resolves to null if the request is cancelled by a Stop, by the turn's end, or through `withdrawn`. */
  ask(request: PermissionRequest | QuestionAsk, withdrawn?: AbortSignal): Promise<Answer | null>;
}

/** Work that an agent began by itself. The controller calls either `run` or `cancel`. */
export interface WakeUp {
  /** What woke the agent, in words for the user. Empty if that is not known. */
  readonly cause: string;
  /** Follows the work as a turn, and resolves like `Runtime.run`. */
  readonly run: (turn: TurnControl) => Promise<Outcome>;
  /** Stops the agent, and keeps it stopped until the next prompt. */
  readonly cancel: () => void;
}

export interface Prompt {
  readonly text: string;
  readonly parts: readonly MessagePart[];
  readonly partsComeFirst?: boolean;
  /** What happened in the session that this agent has not seen. */
  readonly briefing: string | null;
}

/** A journal entry that only the runtime that wrote it can read. The transcript does not show it. */
export interface PrivateRecord {
  readonly type: string;
}

/** A message sent into the running turn. If neither method is called, its delivery is unknown. */
export interface Steer {
  readonly prompt: Prompt;
  /** Records that the message arrived, and stores `records` in the same transaction. */
  received(...records: readonly PrivateRecord[]): void;
  /** Records that the message certainly did not arrive. */
  declined(): void;
}

export interface TurnControl {
  readonly origin: TurnOrigin;
  readonly signal: AbortSignal;
  /** Records that the message arrived. Any output does so too. */
  received(): void;
  /** The agent is also working on something else, so from now on only `received` proves that the message arrived. */
  expectOtherOutput(): void;
  /** Shows that a model request is being retried, until the next output. */
  retrying(text: string): void;
  /** Syncs records to the journal, after all output so far. Throws if they cannot be stored. */
  remember(...records: readonly PrivateRecord[]): void;
  /**
   * Reads the session's records of these types, starting at the last `context` record. `assistant` updates
   * are included only for the turns that wrote records.
   */
  recall(types: readonly string[]): PrivateRecord[];
  /** Takes the next message that waits to be steered, and records it as sent. Deliver it at once. */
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
  /** The sign-in method to run before the session is opened. */
  readonly signInMethod?: string;
  /** True if the user chose to start a new agent session in place of resuming the old one. */
  readonly startsAfresh?: boolean;
}

export interface Runtime {
  /** The agent's own id for the conversation. */
  readonly agentSessionId: string;
  /** True if the agent resumed the conversation named by `resume`, and so remembers it. */
  readonly hasResumed: boolean;
  /** True if it runs inside Holdfast, where a prompt with no receipt has certainly not arrived. */
  readonly isInProcess?: boolean;
  readonly acceptsImages: boolean;
  readonly isAlive: boolean;
  /** Set if the runtime takes messages during a turn. `wake` is called when a message may be waiting. */
  readonly steering?: {
    wake(): void;
    /** True if the model gets a message only together with the next results of its tools. */
    readonly isReadAfterTools?: boolean;
  };
  /** True if the runtime cannot apply the current permission mode until its next turn. */
  readonly arePermissionsPending?: boolean;
  /** Resolves once a new agent has reported its slash commands, or has had enough time to. */
  readonly commandsKnown?: Promise<void>;
  /** Adds to a prompt what its slash command stands for, if the runtime expands commands itself. */
  expand?(prompt: Prompt): Promise<Prompt>;
  /** Applies a new permission mode to the running turn, as far as the runtime can. */
  followPermissions?(mode: PermissionMode): Promise<void>;
  /** Reconfigures the runtime to match a profile. Returns false if that needs a new runtime. */
  adopt(options: RuntimeOptions): Promise<boolean>;
  /** What a command that the agent runs in the background has printed so far, if the agent keeps that. */
  backgroundOutput?(command: string): Promise<string | undefined>;
  /** Runs one turn. It resolves once the agent is idle and none of its subagents works, also after a Stop. */
  run(prompt: Prompt, turn: TurnControl): Promise<Outcome>;
  /** Releases the runtime's resources. The controller ends its processes. */
  close(): void;
}

export interface RuntimeContext extends RuntimeOptions {
  readonly scope: ProcessScope;
  readonly port: SessionPort;
  /** The agent's own id for the conversation to resume, if the agent still can. */
  readonly resume: string | null;
  /** After a rewind, the id of a message. The agent may resume only a fork that ends at that message. */
  readonly forkAt?: string | null;
  /** Aborts when the runtime is no longer wanted. */
  readonly signal: AbortSignal;
}

export type StartRuntime = (context: RuntimeContext) => Promise<Runtime>;

export function failureOf(error: unknown): Failure {
  const message = describeError(error);
  return error instanceof RemediableError ? { message, remedy: error.remedy } : { message };
}
