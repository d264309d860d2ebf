import { Refused } from '#contract/reply';
import { standaloneWorkspaceId } from '#contract/session';
import { projectSettings } from '#contract/settings';
import type { Log } from '../../base/log';
import { sha256 } from '../../base/sha256';
import {
  effectOf,
  type ChangeLog,
  type TurnChangeRecord,
  type TurnRef,
} from '../../checkpoints/change-log';
import { LastingGap, type Checkpoint, type StoredCheckpoint } from '../../checkpoints/checkpoint';
import { StoreSetAsideError, type CheckpointStores } from '../../checkpoints/checkpoint-stores';
import type { Difference } from '../../checkpoints/difference';
import { areNested, type FolderLocks, type Stay } from '../../checkpoints/folder-locks';
import type { UnfinishedUndos } from '../../checkpoints/unfinished-undos';
import type { Database } from '../../database/database';
import { describeError } from '../../database/storage-failure';
import {
  HostUnreachableError,
  MissingCommandError,
  type Host,
  type HostFolder,
} from '../../hosts/host';
import type { ProcessLedger } from '../../hosts/processes/process-ledger';
import type { Catalog } from '../../sessions/catalog';
import type { FolderOwner, SessionFolders } from '../../sessions/session-folders';
import type { Turns } from '../../sessions/turns';
import type { Worktrees } from '../../sessions/worktrees';
import type { SettingsFile } from '../../settings/settings-file';
import type { Journal } from '../../transcript/journal';
import { checkFolder, type WorkspaceStore } from '../../workspaces/workspace-store';
import { summaryOf } from './change-cards';

export interface CheckpointerParts {
  readonly database: Database;
  readonly stores: CheckpointStores;
  readonly changeLog: ChangeLog;
  readonly folderLocks: FolderLocks;
  readonly unfinishedUndos: UnfinishedUndos;
  readonly catalog: Catalog;
  readonly folders: SessionFolders;
  readonly turns: Turns;
  readonly journal: Journal;
  readonly settings: SettingsFile;
  readonly workspaces: WorkspaceStore;
  readonly worktrees: Worktrees;
  readonly ledger: ProcessLedger;
  readonly log: Log;
}

/** A closing checkpoint is `late` after a crash or a lost connection. That of a `set-up` is in time. */
type Closing = 'in-time' | 'set-up' | 'late';

/** Takes the turns' checkpoints, and tells their sessions what changed or why that is not known. */
export class Checkpointer {
  readonly locks: FolderLocks;

  constructor(private readonly parts: CheckpointerParts) {
    this.locks = parts.folderLocks;
  }

  /** Takes a folder's first capture, the slow one, ahead of a message. */
  warmUp(owner: FolderOwner, folder: HostFolder): void {
    const { stores, ledger } = this.parts;
    const storeId = this.storeFor(owner, folder);
    if (!storeId || stores.hasOpened(storeId)) return;
    stores.noteUsed(storeId);
    // The turn meets any failure again, and tells of it then.
    const ignore = (): void => undefined;
    ledger
      .clean(folder.host)
      .then(() =>
        stores.use(storeId, folder.host, (store) => store.capture(folder.cwd).catch(ignore)),
      )
      .catch(ignore);
  }

  /** False if checkpoints are switched off there. */
  async open(
    turn: TurnRef,
    folder: HostFolder,
    unwanted: AbortSignal,
    taken?: StoredCheckpoint,
  ): Promise<boolean> {
    const { stores, changeLog, catalog } = this.parts;
    const { sessionId } = turn;
    const { workspaceId } = catalog.get(sessionId);
    const storeId = this.storeFor({ workspaceId, sessionId }, folder);
    if (!storeId) return false;
    await stores.use(storeId, folder.host, async (store) => {
      const opening =
        taken?.storeId === storeId ? taken.checkpoint : await store.capture(folder.cwd);
      unwanted.throwIfAborted();
      stores.noteUsed(storeId);
      changeLog.open(turn, storeId, opening);
    });
    return true;
  }

  /** Takes the closing checkpoint, and leaves the folder. It never fails. */
  async close(stay: Stay, folder: HostFolder, when: Closing): Promise<void> {
    const { database, changeLog, ledger, turns } = this.parts;
    try {
      const { sessionId, turnId: id } = stay;
      if (turns.find({ sessionId, id })?.position === null) return changeLog.forget([stay]);
      await ledger.clean(folder.host);
      await checkFolder(folder);
      await this.#storeEffect(stay, folder, when);
    } catch (error) {
      // It is tried again at the next launch or connection.
      if (error instanceof HostUnreachableError || !database.connection.open) return;
      this.tellGap(stay, error);
    } finally {
      stay.leave();
    }
  }

  /** Closes the turns on a host that a crash or a lost connection left open. Their folders wait for it. */
  recover(host: Host): void {
    const { changeLog, stores, folders } = this.parts;
    for (const turn of changeLog.unclosed()) {
      if (this.locks.holds(turn) || stores.find(turn.storeId)?.hostId !== host.id) continue;
      const folder = folders.ofSession(turn.sessionId);
      if (folder?.host !== host) {
        changeLog.forget([turn]);
        continue;
      }
      const stay = this.locks.enter(folder, turn);
      stay.beginClosing();
      void this.close(stay, folder, 'late');
    }
  }

  checkNoUnfinishedUndo(folder: HostFolder): void {
    const { unfinishedUndos, folders } = this.parts;
    for (const { sessionId, kind } of unfinishedUndos.list()) {
      const other = folders.of(folders.ownerFor(sessionId, kind));
      if (other && areNested(folder, other)) {
        throw new Refused(
          'conflict',
          'An undo in this folder was cut short. Choose Finish or Go back first.',
        );
      }
    }
  }

  /** Says that a turn has no checkpoint. A reason that lasts is given once in a session. */
  tellGap({ sessionId, turnId }: TurnRef, error: unknown): void {
    const { journal, changeLog, log } = this.parts;
    const hasNoGit = error instanceof MissingCommandError;
    const reason = hasNoGit ? 'They need git, which is not installed.' : describeError(error);
    try {
      changeLog.forget([{ sessionId, turnId }]);
      if (!hasNoGit && !(error instanceof LastingGap)) {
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

  /** Null where checkpoints are switched off. A project's folder, a chat and a worktree each have their own. */
  storeFor({ workspaceId, sessionId }: FolderOwner, { host }: HostFolder): string | null {
    const { catalog, stores, settings, workspaces } = this.parts;
    if (!projectSettings(settings.current, workspaces.get(workspaceId).path).checkpoints) {
      return null;
    }
    const worktreeId = sessionId && catalog.folderOf(sessionId).worktreeId;
    const owner = workspaceId === standaloneWorkspaceId ? sessionId : (worktreeId ?? workspaceId);
    return owner && stores.idFor(owner, host);
  }

  async #storeEffect(stay: Stay, { host, cwd }: HostFolder, when: Closing): Promise<void> {
    const { database, stores, changeLog, journal } = this.parts;
    const record = changeLog.find(stay);
    if (!record) throw new StoreSetAsideError();
    await stores.use(record.storeId, host, async (store) => {
      const { opening } = record;
      const closing = await store.capture(cwd);
      const difference = await store.difference(opening, closing);
      database.transaction('written', () => {
        stores.noteUsed(store.id);
        changeLog.setEffect(stay, {
          ...effectOf(opening, closing, difference),
          isLate: when === 'late',
          overlaps: stay.overlaps,
        });
        const isSetUp = when === 'set-up' && stay.overlaps.length === 0;
        if (isSetUp) this.#settleSetUp(record, closing, difference);
        if (difference.files.length === 0 && (isSetUp || difference.uncovered.length === 0)) return;
        journal.append(stay.sessionId, stay.turnId, [
          { type: 'changes', ...summaryOf(difference) },
        ]);
        this.parts.catalog.announce(stay.sessionId);
      });
    });
  }

  /** What a set-up made can be made again, and what it changed before the first message is not for Apply. */
  #settleSetUp(turn: TurnChangeRecord, closing: Checkpoint, { files }: Difference): void {
    const { worktrees } = this.parts;
    const { id, setUp } = worktrees.needed(turn.sessionId);
    const { start, disposable } = worktrees.kept(id);
    const before = new Map(turn.opening.leftOut);
    const made = closing.leftOut.filter(
      ([path, { reason }]) => reason === 'ignored' && !before.has(path),
    );
    worktrees.keep(id, { disposable: [...new Map([...disposable, ...made])] });
    if (setUp === 'over' || start?.storeId !== turn.storeId) return;
    const shifts = files.map(({ path, before: from, after: to }) => ({ path, from, to }));
    worktrees.settle(id, {
      id: turn.turnId,
      isSetUp: true,
      shifts,
      paths: files.map(({ path }) => path),
    });
  }
}
