import type { TurnRequest } from '../controller/turn/turn-request';

/** What the queue needs to know about checks. `checks/auto-checks.ts` implements this. */
export interface TurnObserver {
  turnBegins(request: TurnRequest): void;
  /** Called before the session's next message can start. */
  turnEnded(request: TurnRequest): void;
  /** The session is being rewound, archived or deleted. */
  endFor(sessionId: string): void;
  /**
   * Whether the session's queued messages have to wait. The observer advances the queue when the
   * wait is over.
   */
  holdsQueue(sessionId: string): boolean;
}
