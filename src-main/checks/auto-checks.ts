// Runs a project's check after each of an agent's turns, where the user has switched that on, and sends failures back.
//
// Invariant: a fix attempt is sent only for a chain that is in memory and that a user's message began. So the
// loop never passes its count, and never goes on after a restart.
import { isBlank } from '#contract/draft';
import type { TurnRequest } from '../controller/turn/turn-request';
import type { TurnObserver } from '../operations/turn-observer';
import { commandLineOf } from '../runtimes/turn-origin';
import type { FolderOwner } from '../sessions/session-folders';
import type { Chain, FollowUp } from './after-turn';
import { settingsFor, type CheckParts } from './check-parts';
import { stopped } from './check-runs';

export class AutoChecks implements TurnObserver {
  readonly #chains = new Map<string, Chain>();
  /** The ids of the running turns that will be checked when they end. */
  readonly #due = new Set<string>();
  readonly #followUps = new Map<string, FollowUp>();
  /** The sessions whose check has not come to its end, because it is running or because new work ended it. */
  readonly #owed = new Set<string>();

  constructor(
    private readonly parts: CheckParts,
    private readonly advance: (sessionId: string) => void,
  ) {}

  holdsQueue(sessionId: string): boolean {
    return this.#followUps.has(sessionId);
  }

  noteSentByUser(sessionId: string): void {
    const chain = this.#chains.get(sessionId);
    if (chain && (chain.attempts > 0 || this.holdsQueue(sessionId))) chain.isOver = true;
    this.#overtake(sessionId, 'The check was ended by your message.');
  }

  /** The user has stopped the check, which may not have begun to run yet. */
  stop(sessionId: string, reason: Error): void {
    this.#followUps.get(sessionId)?.stop.abort(reason);
  }

  /** The session is being rewound, archived or deleted, so nothing more may be run or sent for it. */
  endFor(sessionId: string): void {
    const chain = this.#chains.get(sessionId);
    if (chain) chain.isOver = true;
    this.#owed.delete(sessionId);
    const why = 'The check was stopped, so it gave no result.';
    this.#overtake(sessionId, why);
    this.parts.checkRuns.stopFor(sessionId, stopped(why));
  }

  turnBegins({ sessionId, id, origin }: TurnRequest): void {
    const owner = this.#ownerOf(sessionId);
    if (!owner || commandLineOf(origin) !== null) return;
    this.#overtake(sessionId, 'The check was ended because the agent went on.');
    const { bisects } = this.parts.checkRuns;
    // Drop a finished bisect, or its answer would hide this turn's check result.
    if (bisects.get(sessionId)?.view.phase === 'ended') bisects.delete(sessionId);
    if (origin.kind === 'message' && !origin.fix) {
      // A blank message resumes a turn, possibly automatically. It must not reset the count of fix
      // attempts, nor start a new count after a restart, when the old count is unknown.
      const resumesFix = isBlank(origin.message) && this.#chains.get(sessionId)?.attempts !== 0;
      if (!resumesFix) this.#chains.set(sessionId, { attempts: 0, isOver: false });
    }
    if (!this.#runsByItself(owner)) return;
    this.#due.add(id);
    this.parts.checkRecords.setStatus(sessionId, this.parts.folders.idOf(owner), 'due');
  }

  turnEnded(request: TurnRequest): void {
    const { checkRecords, checkRuns, log } = this.parts;
    const { sessionId } = request;
    const owner = this.#ownerOf(sessionId);
    if (!owner || checkRuns.isClosed) return;
    // A shell command starts no check of its own, but it may have ended one.
    const isOwed = this.#owed.has(sessionId) && !this.holdsQueue(sessionId);
    const isDue = this.#due.delete(request.id) || isOwed;
    const isShown = checkRecords.sessionsIn(this.parts.folders.idOf(owner)).length > 0;
    if (!isDue && (!isShown || this.holdsQueue(sessionId))) return;

    const followUp =
      isDue && this.#runsByItself(owner)
        ? { stop: new AbortController(), isOvertaken: false }
        : null;
    if (followUp) this.#followUps.set(sessionId, followUp);
    const chain = this.#chains.get(sessionId) ?? { attempts: 0, isOver: true };
    const work = async (): Promise<void> => {
      const { afterTurn } = await import('./after-turn');
      await afterTurn(
        this.parts,
        owner,
        request,
        followUp && { followUp, chain, owed: this.#owed },
      );
    };
    void checkRuns
      .track(work())
      .catch((error: unknown) => checkRuns.isClosed || log('Could not check after a turn', error))
      .finally(() => {
        if (followUp && this.#followUps.get(sessionId) === followUp) {
          this.#followUps.delete(sessionId);
        }
        if (followUp && !checkRuns.isClosed) this.advance(sessionId);
      });
  }

  #overtake(sessionId: string, why: string): void {
    const followUp = this.#followUps.get(sessionId);
    if (!followUp) return;
    followUp.isOvertaken = true;
    followUp.stop.abort(stopped(why));
  }

  #runsByItself({ workspaceId, sessionId }: FolderOwner): boolean {
    const { check, checkAfterTurn } = settingsFor(this.parts, workspaceId);
    return (
      !!check && checkAfterTurn && !this.parts.catalog.find(sessionId ?? '')?.worktree?.isUntrusted
    );
  }

  #ownerOf(sessionId: string): FolderOwner | null {
    const { database, catalog } = this.parts;
    const workspaceId = database.connection.open && catalog.find(sessionId)?.workspaceId;
    return workspaceId ? { workspaceId, sessionId } : null;
  }
}
