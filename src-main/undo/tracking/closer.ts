import type { Log } from '../../base/log';
import { sha256 } from '../../base/sha256';
import { isCounted, type TurnChangeSet } from '../../checkpoints/change-sets';
import { LastingGap, retryingAfterRepair, suggestsDamage } from '../../checkpoints/checkpoint';
import { areNested, type Stay, type TurnRef } from '../../checkpoints/folder-locks';
import type { CheckpointStores } from '../../checkpoints/store/checkpoint-stores';
import type { OpenStore } from '../../checkpoints/store/open-store';
import { describeError } from '../../database/storage-failure';
import { GitTooOldError } from '../../git/version';
import { HostUnreachableError, MissingCommandError, type HostFolder } from '../../hosts/host';
import type { ProcessLedger } from '../../hosts/processes/process-ledger';
import type { Turns } from '../../sessions/turns';
import { checkFolder } from '../../workspaces/workspace-store';
import { cardOf } from './change-cards';
import type { ClosingParts, Findings } from './closing';

export interface CloserParts extends ClosingParts {
  readonly stores: CheckpointStores;
  readonly turns: Turns;
  readonly ledger: ProcessLedger;
  readonly log: Log;
}

type Find = (store: OpenStore, folder: HostFolder) => Promise<Findings>;

/** Takes turns' closing checkpoints. A turn whose closing checkpoint fails stays open, and keeps its Undo. */
export class Closer {
  readonly #running = new Map<AbortController, HostFolder>();

  constructor(private readonly parts: CloserParts) {}

  /** Leaves the folder afterwards, and never fails. With no `find`, the turn's looks are lost, as after a crash. */
  async close(stay: Stay, given: HostFolder, find?: Find): Promise<void> {
    const { database, changeSets, turns, log } = this.parts;
    const key = { sessionId: stay.sessionId, id: stay.turnId };
    const aborter = new AbortController();
    const folder = { ...given, signal: aborter.signal };
    stay.beginClosing();
    this.#running.set(aborter, folder);
    try {
      const turn = changeSets.findTurn(key);
      if (!turn || turns.find(key)?.position === null) return changeSets.forget([key]);
      await this.#store(stay, folder, turn, find).catch(async (error: unknown) => {
        // After a lost connection, it is tried again at the next one.
        if (!(error instanceof HostUnreachableError)) await this.#tellFailure(folder, turn, error);
      });
    } catch (error) {
      if (database.connection.open) log('Could not close a turn’s checkpoints', error);
    } finally {
      this.#running.delete(aborter);
      stay.leave();
    }
  }

  /** Ends the closing captures that a folder is waiting for. */
  abortIn(folder: HostFolder, reason: unknown): void {
    for (const [aborter, other] of this.#running) {
      if (areNested(folder, other)) aborter.abort(reason);
    }
  }

  /** Says that a turn has no checkpoint. A reason that lasts is given once in a session. */
  tellGap({ sessionId, turnId }: TurnRef, error: unknown): void {
    const { journal, changeSets, log } = this.parts;
    const hasNoGit = error instanceof MissingCommandError;
    const reason = hasNoGit ? 'They need git, which is not installed.' : describeError(error);
    try {
      changeSets.forget([{ sessionId, id: turnId }]);
      if (!hasNoGit && !(error instanceof LastingGap || error instanceof GitTooOldError)) {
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

  async #store(stay: Stay, folder: HostFolder, turn: TurnChangeSet, find?: Find): Promise<void> {
    const { parts } = this;
    const { stores, ledger, database, log } = parts;
    const [{ closeTurn, findLate }, { sessionChanges }] = await Promise.all([
      import('./closing'),
      import('../session-changes'),
    ]);
    await ledger.clean(folder.host);
    await checkFolder(folder);
    await retryingAfterRepair(() =>
      stores.use(turn.storeId, folder.host, async (store) => {
        const findings = await (find?.(store, folder) ??
          findLate(parts.journal, store, folder, turn));
        stores.noteUsed(store.id);
        await closeTurn(parts, store, folder, turn, findings);
        // The next turn need not wait for the sidebar's totals.
        stay.leave();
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

  /** The card offers Undo, which tries the closing checkpoint again. Only a lost opening checkpoint is final. */
  async #tellFailure({ host }: HostFolder, turn: TurnChangeSet, error: unknown): Promise<void> {
    const { stores, changeSets, journal } = this.parts;
    const { sessionId, id: turnId, storeId, opening } = turn;
    const isLost =
      suggestsDamage(error) &&
      (await stores.use(storeId, host, (store) => store.lacks(opening)).catch(() => false));
    if (isLost) return this.tellGap({ sessionId, turnId }, error);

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
