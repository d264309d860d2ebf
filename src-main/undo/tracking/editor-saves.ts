// Separates the saves that the user makes in the Files tab from a running turn's own writes.
import { isSameVersion, type Checkpoint, type Version } from '../../checkpoints/checkpoint';
import type { ObjectStore } from '../../checkpoints/store/object-store';
import type { Entry } from '../../hosts/disk';
import type { Found } from './write-times';

export interface EditorSave {
  readonly path: string;
  readonly before: Entry | null;
  readonly after: Entry;
  /** The ctime of `before`, which the save destroys. */
  readonly changedAt: number | undefined;
  readonly startedAt: number;
  /** Resolves to false if the file was left as it was. */
  readonly writing: Promise<boolean>;
}

/** The saves that one turn's scans have not seen yet, oldest first. */
export class EditorSaves {
  #pending: (EditorSave & { readonly endedAt: Promise<number | null> })[] = [];

  add(save: EditorSave): void {
    const endedAt = save.writing.then(
      (isWritten) => (isWritten ? Date.now() : null),
      () => null,
    );
    this.#pending.push({ ...save, endedAt });
  }

  /**
   * Splits each change that a scan found into the part before a save, the save, and the part after it. This
   * also reveals a save that the agent overwrote before any scan saw it.
   */
  async separate(
    objects: ObjectStore,
    scan: { readonly checkpoint: Checkpoint; readonly startedAt: number; readonly endedAt: number },
    found: readonly Found[],
  ): Promise<readonly Found[]> {
    const due = this.#pending.filter(({ startedAt }) => startedAt <= scan.endedAt);
    if (due.length === 0) return found;
    const current = await objects.files(scan.checkpoint, [...new Set(due.map(({ path }) => path))]);
    const versionOf = async ({ bytes, mode }: Entry): Promise<Version> => ({
      id: await objects.add(bytes),
      mode,
    });

    const changes = [...found];
    for (const save of due) {
      const { path, changedAt } = save;
      const endedAt = await save.endedAt;
      const at = changes.findLastIndex((change) => change.path === path && !change.folder);
      const now = current.get(path);
      const change = changes[at] ?? (now && { path, before: now, after: now });
      if (endedAt !== null && change) {
        const [before, after] = [
          save.before && (await versionOf(save.before)),
          await versionOf(save.after),
        ];
        // A scan that ran during the save may have read the file just before it.
        const mayHaveMissed = endedAt >= scan.startedAt && !isSameVersion(change.after, after);
        if (
          mayHaveMissed &&
          [before, change.before].some((one) => isSameVersion(change.after, one))
        ) {
          continue;
        }
        const wasSeenEarlier = isSameVersion(change.before, after);
        const parts = [
          { ...change, after: before, changedAt },
          { ...change, before, after, isSave: true },
          { ...change, before: after },
        ];
        if (!wasSeenEarlier) changes.splice(at < 0 ? changes.length : at, 1, ...parts);
      }
      this.#pending = this.#pending.filter((one) => one !== save);
    }
    return changes.filter(({ before, after, folder }) => folder ?? !isSameVersion(before, after));
  }
}
