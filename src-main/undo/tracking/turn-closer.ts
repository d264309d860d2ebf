import { sha256 } from '../../base/sha256';
import { isCounted, type TurnChangeSet } from '../../checkpoints/change-sets';
import {
  CheckpointsUnavailableError,
  retryingAfterRepair,
  suggestsDamage,
} from '../../checkpoints/checkpoint';
import { areNested, type TurnLock, type TurnRef } from '../../checkpoints/folder-locks';
import type { OpenStore } from '../../checkpoints/store/open-store';
import { describeError } from '../../database/storage-failure';
import { GitTooOldError } from '../../git/version';
import { HostUnreachableError, MissingCommandError, type HostFolder } from '../../hosts/host';
import { checkFolder } from '../../workspaces/workspace-store';
import { cardOf } from './change-cards';
import type { Findings } from './finish-change-set';
import type { TrackingParts } from './tracking-parts';

type Find = (store: OpenStore, folder: HostFolder) => Promise<Findings>;

/** Takes turns' closing checkpoints. A turn whose closing checkpoint fails stays open, and keeps its Undo. */
export class TurnCloser {
  readonly #running = new Map<AbortController, HostFolder>();

  constructor(private readonly parts: TrackingParts) {}

  /**
   * Takes the closing checkpoint, and then releases the turn's folder lock. It never throws. `find` is
   * missing if the turn's scans are no longer in memory, as after a crash.
   */
  async close(turnLock: TurnLock, given: HostFolder, find?: Find): Promise<void> {
    const { database, changeSets, turns, log } = this.parts;
    const key = { sessionId: turnLock.sessionId, id: turnLock.turnId };
    const aborter = new AbortController();
    const folder = { ...given, signal: aborter.signal };
    turnLock.beginClosing();
    this.#running.set(aborter, folder);
    try {
      const turn = changeSets.findTurn(key);
      if (!turn || turns.find(key)?.position === null) return changeSets.forget([key]);
      await this.#store(turnLock, folder, turn, find).catch(async (error: unknown) => {
        // A lost connection is not reported, because the turn is closed when the host reconnects.
        if (!(error instanceof HostUnreachableError)) await this.#tellFailure(folder, turn, error);
      });
    } catch (error) {
      if (database.connection.open) log('Could not close a turn’s checkpoints', error);
    } finally {
      this.#running.delete(aborter);
      turnLock.leave();
    }
  }

  /** Cancels the closing captures that are blocking a folder. */
  abortIn(folder: HostFolder, reason: unknown): void {
    for (const [aborter, other] of this.#running) {
      if (areNested(folder, other)) aborter.abort(reason);
    }
  }

  /** Tells the user that a turn has no checkpoint. A lasting reason is shown once per session. */
  reportNoCheckpoint({ sessionId, turnId }: TurnRef, error: unknown): void {
    const { journal, changeSets, log } = this.parts;
    const hasNoGit = error instanceof MissingCommandError;
    const reason = hasNoGit ? 'They need git, which is not installed.' : describeError(error);
    try {
      changeSets.forget([{ sessionId, id: turnId }]);
      if (
        !hasNoGit &&
        !(error instanceof CheckpointsUnavailableError || error instanceof GitTooOldError)
      ) {
        const text = `This turn has no checkpoint, so its changes cannot be listed or undone. ${reason}`;
        return void journal.append(sessionId, turnId, [
          { type: 'notice', severity: 'warning', text },
        ]);
      }
      const key = `${sessionId}/no-checkpoints/${sha256(reason)}`;
      const text = `Turns here have no checkpoints, so their changes cannot be listed or undone. ${reason}`;
      if (!journal.item(sessionId, key)) {
        journal.append(sessionId, turnId, [{ type: 'lasting-notice', key, text }]);
      }
    } catch (failure) {
      log(`Could not say that a turn has no checkpoint. ${reason}`, failure);
    }
  }

  async #store(
    turnLock: TurnLock,
    folder: HostFolder,
    turn: TurnChangeSet,
    find?: Find,
  ): Promise<void> {
    const { parts } = this;
    const { stores, ledger, database, log } = parts;
    const [{ closeTurn, recoverFindings }, { sessionChanges }] = await Promise.all([
      import('./finish-change-set'),
      import('../session-changes'),
    ]);
    await ledger.clean(folder.host);
    await checkFolder(folder);
    await retryingAfterRepair(() =>
      stores.use(turn.storeId, folder.host, async (store) => {
        const findings = await (find?.(store, folder) ??
          recoverFindings(parts.journal, store, folder, turn));
        stores.noteUsed(store.id);
        await closeTurn(parts, store, folder, turn, findings);
        // Release the lock early, so that the next turn need not wait for the sidebar's totals.
        turnLock.leave();
        if (findings.steps.length === 0) return;
        const place = {
          sessionId: turn.sessionId,
          cwd: folder.cwd,
          now: findings.closing.checkpoint,
        };
        await sessionChanges(parts, store, place).catch((error: unknown) => {
          if (database.connection.open) log('Could not count a session’s changes', error);
        });
      }),
    );
  }

  /**
   * Shows a card with the error and an Undo button, which retries the closing checkpoint. If the opening
   * checkpoint is lost too, the turn cannot be undone and the user is told so.
   */
  async #tellFailure({ host }: HostFolder, turn: TurnChangeSet, error: unknown): Promise<void> {
    const { stores, changeSets, journal } = this.parts;
    const { sessionId, id: turnId, storeId, opening } = turn;
    const isLost =
      suggestsDamage(error) &&
      (await stores.use(storeId, host, (store) => store.lacks(opening)).catch(() => false));
    if (isLost) return this.reportNoCheckpoint({ sessionId, turnId }, error);

    const { entries = [] } = changeSets.find(turn) ?? {};
    const own = [...Map.groupBy(entries.filter(isCounted), ({ path }) => path)].map(
      ([path, all]) => {
        const [before = null, after = null] = [all[0]?.to, all.at(-1)?.from];
        return { path, before, after, added: 0, removed: 0 };
      },
    );
    const card = cardOf({ entries, folders: [] }, { own, others: [], uncovered: [] });
    journal.append(sessionId, turnId, [
      { type: 'changes', ...card, problem: describeError(error) },
    ]);
  }
}
