import type { CheckpointUsage } from '#contract/changes';
import { Refused } from '#contract/reply';
import { projectSettings } from '#contract/settings';
import type { Log } from '../base/log';
import type { ChangeLog } from '../checkpoints/change-log';
import type { CheckpointStores, StoreRecord } from '../checkpoints/checkpoint-stores';
import type { UnfinishedUndos } from '../checkpoints/unfinished-undos';
import type { Host } from '../hosts/host';
import type { Hosts } from '../hosts/hosts';
import type { Catalog } from '../sessions/catalog';
import type { Worktrees } from '../sessions/worktrees';
import type { SettingsFile } from '../settings/settings-file';
import type { WorkspaceStore } from '../workspaces/workspace-store';

export interface CheckpointSpaceParts {
  readonly stores: CheckpointStores;
  readonly changeLog: ChangeLog;
  readonly unfinishedUndos: UnfinishedUndos;
  readonly hosts: Hosts;
  readonly catalog: Catalog;
  readonly workspaces: WorkspaceStore;
  readonly worktrees: Worktrees;
  readonly settings: SettingsFile;
  readonly log: Log;
}

/** Past the limit on all stores, this share of the turns goes at a time. */
const droppedShare = 0.1;

/** What the stores take on disk, and freeing it. It connects to no host unless the user asks. */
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

  /** A running turn, an unfinished undo and a worktree keep what they need. */
  async clear(workspaceId: string): Promise<void> {
    const { stores, workspaces, unfinishedUndos } = this.parts;
    for (const record of stores.all().filter((one) => this.#workspaceOf(one) === workspaceId)) {
      if (unfinishedUndos.isIn(record.id)) {
        throw new Refused(
          'conflict',
          'An undo there was cut short. Choose Finish or Go back first.',
        );
      }
      const own = workspaces.folderOf(workspaceId)?.host;
      const host = own?.id === record.hostId ? own : this.#reachable(record);
      if (host) await this.#trim(record, host, Infinity);
    }
  }

  /** Keeps the stores within their limits, and removes what a kill left in them. */
  async sweep(now: number): Promise<void> {
    const { stores, changeLog } = this.parts;
    const { keptMs, allStoresBytes } = stores.limits;
    await this.#trimAll(now - keptMs);

    const total = (): number => stores.all().reduce((sum, { bytes }) => sum + (bytes ?? 0), 0);
    const times = stores
      .all()
      .flatMap(({ id, usedAt }) => [usedAt, ...changeLog.inStore(id).map(({ takenAt }) => takenAt)])
      .sort((a, b) => a - b);
    const stride = Math.ceil(times.length * droppedShare);
    for (
      let count = stride;
      count < times.length + stride && total() > allStoresBytes;
      count += stride
    ) {
      await this.#trimAll(times[count] ?? Infinity);
    }
  }

  async #trimAll(before: number): Promise<void> {
    const { stores, changeLog, unfinishedUndos, log } = this.parts;
    for (const record of stores.all()) {
      const isOrphan = this.#workspaceOf(record) === undefined;
      const oldest = changeLog.inStore(record.id)[0]?.takenAt ?? record.usedAt;
      const isDue = isOrphan || oldest < before || (record.bytes === null && !record.isSetAside);
      const host = isDue && !unfinishedUndos.isIn(record.id) && this.#reachable(record);
      if (!host) continue;
      await this.#trim(record, host, isOrphan ? Infinity : before).catch((error: unknown) =>
        log('Could not clean up a store of checkpoints', error),
      );
    }
  }

  /** Drops the turns from before a time, and the store too if it has none left and is no younger. */
  #trim({ id, owner }: StoreRecord, host: Host, before: number): Promise<void> {
    const { stores, changeLog, unfinishedUndos, worktrees } = this.parts;
    return stores.use(id, host, async (store) => {
      // A worktree that is being made or put away has stored what its record does not name yet.
      if (unfinishedUndos.isIn(id) || worktrees.locks.isHeld(owner)) return;
      const dropped = changeLog
        .inStore(id)
        .filter(({ takenAt, isOpen }) => takenAt < before && !isOpen);
      changeLog.forget(dropped);
      const kept = changeLog.inStore(id).flatMap((turn) => changeLog.find(turn) ?? []);
      const needs = worktrees.needsOf({ id, owner });
      if (!needs && kept.length === 0 && (stores.find(id)?.usedAt ?? 0) < before) {
        return stores.remove(store);
      }

      const trees = kept.flatMap(({ opening, effect }) => [
        opening.tree,
        effect?.tree ?? opening.tree,
      ]);
      const versions = kept.flatMap(
        ({ effect }) => effect?.files.flatMap(({ from, to }) => [from, to]) ?? [],
      );
      await store.objects.keepOnly(
        [...trees, ...(needs?.trees ?? [])],
        [...versions.flatMap((version) => version?.id ?? []), ...(needs?.ids ?? [])],
        dropped.length > 0,
      );
      stores.noteSize(id, await store.objects.size());
    });
  }

  /** Undefined if its owner is gone and no session draws on it. A project may have been merged into another. */
  #workspaceOf({ id, owner }: StoreRecord): string | undefined {
    const { workspaces, worktrees, catalog, changeLog } = this.parts;
    if (workspaces.has(owner)) return owner;
    return (
      worktrees.find(owner) ??
      catalog.find(owner) ??
      catalog.find(changeLog.inStore(id)[0]?.sessionId ?? '')
    )?.workspaceId;
  }

  #reachable({ hostId }: StoreRecord): Host | undefined {
    return this.parts.hosts.reachable().find(({ id }) => id === hostId);
  }
}
