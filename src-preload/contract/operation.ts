import { isBlank, type Message } from './draft';
import type { WorktreeRepair } from './worktree';

export type Phase =
  | 'queued'
  | 'starting'
  | 'dispatching'
  | 'accepted'
  | 'held'
  | 'failed'
  | 'unknown'
  | 'cancelled'
  | 'dismissed';

export interface SignInMethod {
  readonly id: string;
  readonly name: string;
  readonly description: string | null;
  /** Set when the user has to sign in by running this in a terminal. */
  readonly command: string | null;
  /** The same command, for Holdfast to run. A failure that was stored before schema v6 does not have it. */
  readonly program?: {
    readonly command: string;
    readonly args: readonly string[];
    readonly env?: Readonly<Record<string, string>>;
  };
  /** Missing in failures that were stored by schema v4. */
  readonly agentId?: string;
  /** The environment variable from which the agent reads its key, if this method needs a key. */
  readonly keyVariable?: string;
}

/** A fix that the app can offer for a failure. */
export type Remedy =
  | { readonly kind: 'install'; readonly agentId: string }
  | { readonly kind: 'sign-in'; readonly methods: readonly SignInMethod[] }
  /** The agent failed to resume its session, without saying that the session no longer exists. */
  | { readonly kind: 'start-afresh' }
  /** These repair a chat's folder, locate a moved project, and confirm an imported project path. */
  | { readonly kind: 'repair' | 'locate' | 'confirm' }
  | { readonly kind: 'worktree'; readonly way: WorktreeRepair };

export class RemediableError extends Error {
  constructor(
    message: string,
    readonly remedy: Remedy,
  ) {
    super(message);
  }
}

export interface UsageLimit {
  /** Null unless the agent or the server said when the limit resets. */
  readonly resetsAt: number | null;
}

/** The server's clock may be a little behind, and a resume that comes early is refused. */
const afterResetMs = 15_000;

export function resumeTimeOf({ resetsAt }: UsageLimit): number | null {
  return resetsAt === null ? null : Math.max(resetsAt, Date.now()) + afterResetMs;
}

export interface Failure {
  /** The first line is the cause in plain words. Any further lines are the raw text of the error. */
  readonly message: string;
  readonly limit?: UsageLimit;
  readonly remedy?: Remedy;
}

/** One message on its way from Send to the agent. */
export interface Operation {
  /** For a git action, a description such as "Pushing to origin/main". */
  readonly action?: string;
  readonly id: string;
  readonly sessionId: string;
  readonly phase: Phase;
  readonly revision: number;
  /** The position in the session's queue. */
  readonly position: number;
  /** Null if a newer Holdfast wrote the message. The operation is then preserved but never run. */
  readonly message: Message | null;
  /** Why the message failed, or the usage limit that held it. An earlier attempt's failure can remain. */
  readonly failure: Failure | null;
  /** The message is not sent before this time. */
  readonly notBefore: number | null;
  /** The draft that holds the message while the user edits it. */
  readonly editDraftId: string | null;
}

/** True for the timed message that resumes a turn after a usage limit. The queue waits behind it. */
export function isLimitResume({ message, notBefore }: Operation): boolean {
  return notBefore !== null && message !== null && isBlank(message);
}
