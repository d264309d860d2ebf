// Measures the disk space that checkpoint stores use, and frees it.
//
// Clean-up never deletes what a running turn, an unfinished undo, a worktree or an open panel needs. Even
// over the size limit, it keeps the last day's turns, and the only copy of anything that an undo removed in
// the last 30 days. The limit applies to each host separately, and counts only the bytes that could be freed.
import type { CheckpointUsage } from '#contract/changes';
import { Refused } from '#contract/reply';
import { standaloneWorkspaceId } from '#contract/session';
import { projectSettings } from '#contract/settings';
import { versionIdsOf, type StoredChangeSet } from '../checkpoints/change-sets';
import type { Needs } from '../checkpoints/checkpoint';
import type { StoreRecord } from '../checkpoints/store/checkpoint-stores';
import type { OpenStore } from '../checkpoints/store/open-store';
import { allOf, diskSizes, pruneIndexes, pruneStore } from '../checkpoints/store/pruning';
import type { Host } from '../hosts/host';
import type { LibraryParts } from '../library/library-parts';
import { ReviewStore } from '../review/review-store';
import type { UndoParts } from '../undo/undo-parts';
import type { WorktreeParts } from '../worktrees/worktree-parts';

export type CheckpointSpaceParts = Omit<WorktreeParts, 'ledger'> &
  Pick<LibraryParts, 'hosts' | 'catalog' | 'journal'> &
  Pick<UndoParts, 'database' | 'unfinishedUndos' | 'folders'>;

type Choice = (changeSet: StoredChangeSet) => boolean;

/** While a host is over its limit, this fraction of the deletable turns is deleted in each round. */
const droppedShare = 0.1;

/** Only `clear`, which the user asks for, may connect to a host. Other methods skip offline hosts. */
export class CheckpointSpace {
  constructor(private readonly parts: CheckpointSpaceParts) {}

  async usage(): Promise<CheckpointUsage[]> {
    const { stores, workspaces, settings } = this.parts;
    const sizes = new Map<string | undefined, number>();
    for (const record of stores.all()) {
      const host = record.bytes === null && this.#reachable(record);
      const bytes = host
        ? await stores.use(record.id, host, ({ objects }) => objects.size().catch(() => 0))
        : record.bytes;
      const workspaceId = this.#workspaceOf(record);
      sizes.set(workspaceId, (sizes.get(workspaceId) ?? 0) + (bytes ?? 0));
    }
    return workspaces.list().map(({ id, path }) => ({
      workspaceId: id,
      bytes: sizes.get(id) ?? 0,
      isOn: projectSettings(settings.current, path).checkpoints,
    }));
  }

  async clear(workspaceId: string): Promise<void> {
    const { stores, workspaces, unfinishedUndos } = this.parts;
    for (const record of stores.all().filter((one) => this.#workspaceOf(one) === workspaceId)) {
      if (unfinishedUndos.isIn(record.id)) {
        throw new Refused(
          'conflict',
          'An undo in this project was cut short. Choose Finish or Go back first.',
        );
      }
      const own = workspaces.folderOf(workspaceId)?.host;
      const host = own?.id === record.hostId ? own : this.#reachable(record);
      if (host) await this.#trim(record, host, () => true, Infinity);
    }
  }

  /** Keeps the stores within their limits, and removes the leftovers of killed git processes. */
  async sweep(now: number): Promise<void> {
    const { stores, changeSets, hosts } = this.parts;
    const expiredBefore = now - stores.limits.keptMs;
    const isExpired: Choice = (one) =>
      one.takenAt < expiredBefore && !this.#holdsOnlyCopy(one, now);
    changeSets.forgetErased();
    for (const host of hosts.reachable()) {
      for (const record of this.#storesOn(host)) {
        const isOrphan = this.#workspaceOf(record) === undefined;
        const isDue =
          isOrphan ||
          record.bytes === null ||
          record.usedAt < expiredBefore ||
          changeSets.inStore(record.id).some(isExpired);
        if (!isDue) continue;
        await this.#attempt(
          this.#trim(record, host, isExpired, isOrphan ? Infinity : expiredBefore),
        );
      }
      await this.#attempt(this.#meetLimit(host, now));
    }
  }

  async #meetLimit(host: Host, now: number): Promise<void> {
    const { stores, changeSets } = this.parts;
    const { freeableBytes, alwaysKeptMs } = stores.limits;
    const total = (): number =>
      this.#storesOn(host).reduce((sum, { bytes }) => sum + (bytes ?? 0), 0);
    if (total() <= freeableBytes) return;

    const mayGo: Choice = (one) =>
      one.takenAt < now - alwaysKeptMs &&
      !this.#holdsOnlyCopy(one, now) &&
      this.#canForget(one, now);
    const candidates = this.#storesOn(host)
      .flatMap(({ id }) => changeSets.inStore(id).filter(mayGo))
      .sort((a, b) => a.takenAt - b.takenAt);
    const stride = Math.ceil(candidates.length * droppedShare);
    let measured = await this.#measure(host, mayGo);
    while (measured.freeable > freeableBytes && candidates.length > 0) {
      const oldest = candidates.splice(0, stride);
      const isDropped: Choice = (one) =>
        mayGo(one) && oldest.some(({ number }) => number === one.number);
      for (const record of this.#storesOn(host)) {
        if (!oldest.some(({ storeId }) => storeId === record.id)) continue;
        await this.#attempt(this.#trim(record, host, isDropped, -Infinity));
      }
      measured = await this.#measure(host, mayGo);
    }
    if (measured.staying > freeableBytes) this.#warnOverLimit(host, measured.staying);
  }

  /** Measures how many bytes deleting all deletable change sets would free, and how many would stay. */
  async #measure(host: Host, mayGo: Choice): Promise<{ freeable: number; staying: number }> {
    const { stores, changeSets } = this.parts;
    const measured = { freeable: 0, staying: 0 };
    for (const record of this.#storesOn(host)) {
      const measuring = stores.useAlone(record.id, host, async (store) => {
        const all = changeSets.inStore(record.id);
        const staying = this.#needsOf(
          store,
          all.filter((one) => !mayGo(one)),
        );
        const kept = await diskSizes(
          store,
          allOf([staying, await this.#folderNeeds(store, record)]),
        );
        for (const bytes of kept.values()) measured.staying += bytes;
        for (const [id, bytes] of await diskSizes(store, allOf(all.filter(mayGo).map(needsOf)))) {
          if (!kept.has(id)) measured.freeable += bytes;
        }
      });
      await this.#attempt(measuring);
    }
    return measured;
  }

  /** Deletes the chosen change sets, and also the store if it is unneeded and idle since `unusedBefore`. */
  #trim(record: StoreRecord, host: Host, isDropped: Choice, unusedBefore: number): Promise<void> {
    const { stores, changeSets, unfinishedUndos, worktrees } = this.parts;
    const { id } = record;
    return stores.useAlone(id, host, async (store) => {
      // A worktree that is being created or removed has stored objects that its record does not reference
      // yet.
      const isInFlux = worktrees.allIn(record.owner).some((one) => worktrees.locks.isHeld(one.id));
      if (unfinishedUndos.isIn(id) || stores.awaitsImport(id) || isInFlux) return;

      const dropped = changeSets
        .inStore(id)
        .filter((one) => isDropped(one) && this.#canForget(one, Date.now()));
      changeSets.forget(dropped);
      const kept = changeSets.inStore(id);
      const needs = this.#needsOf(store, kept);
      const isNeeded = kept.length + needs.trees.length + needs.contents.length > 0;
      if (!isNeeded && (stores.find(id)?.usedAt ?? 0) < unusedBefore) return stores.remove(store);

      await pruneStore(
        store,
        allOf([needs, await this.#folderNeeds(store, record)]),
        dropped.length > 0,
      );
      stores.noteSize(id, await store.objects.size());
    });
  }

  /** The objects in a store that the given change sets and all worktrees need. */
  #needsOf({ id }: OpenStore, kept: readonly StoredChangeSet[]): Needs {
    const { worktrees, changeSets } = this.parts;
    const ofWorktrees = worktrees.all().flatMap((worktree) => {
      const isStartHere = worktrees.kept(worktree.id).start?.storeId === id;
      const carried = isStartHere ? changeSets.ofWorktree(worktree.id) : [];
      return [worktrees.needsOf(worktree.id, id), ...carried.map(needsOf)];
    });
    return allOf([...kept.map(needsOf), ...ofWorktrees]);
  }

  /** Each folder that exists keeps its index, so that its next capture is quick. Viewed versions stay too. */
  async #folderNeeds(store: OpenStore, { owner }: StoreRecord): Promise<Needs> {
    const { workspaces, worktrees, folders } = this.parts;
    const own = workspaces.has(owner) ? workspaces.folderOf(owner) : folders.ofSession(owner);
    const present = worktrees
      .allIn(owner)
      .flatMap(({ state, path }) => (state === 'present' && path) || []);
    const viewed = new ReviewStore(this.parts.database).markedContentsIn(store.id);
    const indexes = await pruneIndexes(store, own ? [own.cwd, ...present] : present);
    return allOf([indexes, { trees: [], contents: viewed }]);
  }

  /** An open turn is kept until the retention period has passed, because it may still be closed or undone. */
  #canForget({ progress, worktreeId, takenAt }: StoredChangeSet, now: number): boolean {
    return !worktreeId && (!progress || takenAt < now - this.parts.stores.limits.keptMs);
  }

  #holdsOnlyCopy({ kind, entries, writtenAt }: StoredChangeSet, now: number): boolean {
    if (writtenAt === null || writtenAt < now - this.parts.stores.limits.keptMs) return false;
    return (
      kind !== 'turn' || entries.some(({ isUndone, hasOverwritten }) => isUndone || hasOverwritten)
    );
  }

  /** Warns that checkpoints are over the limit, once, in the session that has the newest turn on the host. */
  #warnOverLimit(host: Host, bytes: number): void {
    const { changeSets, journal } = this.parts;
    const { sessionId } =
      this.#storesOn(host)
        .flatMap(({ id }) => changeSets.inStore(id).findLast((one) => one.sessionId) ?? [])
        .sort((a, b) => a.takenAt - b.takenAt)
        .at(-1) ?? {};
    const key = `${sessionId}/checkpoints-over-limit`;
    if (!sessionId || journal.item(sessionId, key)) return;
    const size = `${(bytes / 1024 ** 3).toFixed(1)} GB`;
    const text = `Checkpoints take ${size} that Holdfast will not free by itself, which is over its limit of 5 GB. They hold the last day’s turns, what you undid, and worktrees. To free room, use Settings > Checkpoints, or delete archived sessions.`;
    journal.append(sessionId, null, [{ type: 'lasting-notice', key, text }]);
  }

  /**
   * Finds a store's workspace, or undefined if nothing uses the store. If the owning project was merged into
   * another project, the workspace is found through a session or worktree that still uses the store.
   */
  #workspaceOf({ id, owner }: StoreRecord): string | undefined {
    const { workspaces, worktrees, catalog, changeSets } = this.parts;
    if (workspaces.has(owner)) return owner;
    if (catalog.find(owner)) return standaloneWorkspaceId;
    const user =
      catalog.find(changeSets.inStore(id).find(({ sessionId }) => sessionId)?.sessionId ?? '') ??
      worktrees.all().find((one) => worktrees.needsOf(one.id, id).trees.length > 0);
    return user?.workspaceId;
  }

  async #attempt(work: Promise<void>): Promise<void> {
    await work.catch((error: unknown) =>
      this.parts.log('Could not clean up a store of checkpoints', error),
    );
  }

  #storesOn(host: Host): StoreRecord[] {
    return this.parts.stores.all().filter(({ hostId }) => hostId === host.id);
  }

  #reachable({ hostId }: StoreRecord): Host | undefined {
    return this.parts.hosts.reachable().find(({ id }) => id === hostId);
  }
}

function needsOf({ opening, last, entries, takenBack = [], carried = [] }: StoredChangeSet): Needs {
  const checkpoints = [opening, last].flatMap((one) => one ?? []);
  return {
    trees: checkpoints.map(({ tree }) => tree),
    contents: [
      ...checkpoints.flatMap(({ details }) => details ?? []),
      ...versionIdsOf([...entries, ...takenBack, ...carried]),
    ],
  };
}
