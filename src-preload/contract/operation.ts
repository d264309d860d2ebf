import type { Message } from './draft';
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
  /** Missing where schema v4 stored the failure. */
  readonly agentId?: string;
  /** Set when it needs a key, which the agent reads from this variable. */
  readonly keyVariable?: string;
}

/** What the app can offer to do about a failure. */
export type Remedy =
  | { readonly kind: 'install'; readonly agentId: string }
  | { readonly kind: 'sign-in'; readonly methods: readonly SignInMethod[] }
  /** The agent could not resume its own session, and did not say that it is gone. */
  | { readonly kind: 'start-afresh' }
  /** For a chat's directory, a project that has moved, and a project that an import named. */
  | { readonly kind: 'repair' | 'locate' | 'confirm' }
  | { readonly kind: 'worktree'; readonly way: WorktreeRepair };

/** A failure that the app can offer to do something about. */
export class RemediableError extends Error {
  constructor(
    message: string,
    readonly remedy: Remedy,
  ) {
    super(message);
  }
}

export interface Failure {
  readonly message: string;
  readonly remedy?: Remedy;
}

/** One message on its way from Send to the agent. */
export interface Operation {
  readonly id: string;
  readonly sessionId: string;
  readonly phase: Phase;
  readonly revision: number;
  /** Its place in the session's queue. */
  readonly position: number;
  /** Null when a newer Holdfast wrote it. It is then kept as it is, and never run. */
  readonly message: Message | null;
  readonly failure: Failure | null;
  /** The draft that holds it while it is being edited. */
  readonly editDraftId: string | null;
}
