// Finds the changes that other people's commits brought into a session's folder, which are not the session's
// work.
import { withGitMode, type Version } from '../checkpoints/checkpoint';
import type { ObjectStore } from '../checkpoints/store/object-store';
import { changesBetween, filesOfCommit, type RawChange, type RawSide } from '../git/diff-output';
import { checkedOut } from '../git/filters';
import { firstLineOf, git } from '../git/git';
import { upstreamAncestors, type History } from '../git/own-commits';
import { uncommittedPaths } from '../git/working-changes';
import type { HostFolder } from '../hosts/host';
import { mergeChange } from './merge-change';

export class Upstream {
  private constructor(
    private readonly objects: ObjectStore,
    private readonly folder: HostFolder,
    /**
     * For each path: the change up to the newest upstream commit in HEAD's first-parent line, and then the
     * change from each merged branch.
     */
    private readonly changes: ReadonlyMap<string, readonly RawChange[]>,
    /** The files that differ from that newest upstream commit. */
    private readonly touched: ReadonlySet<string>,
  ) {}

  static async of(objects: ObjectStore, folder: HostFolder, history: History): Promise<Upstream> {
    const { start, head } = history;
    const [first = start, ...merged] = await upstreamAncestors(folder, history);
    const changes = first === start ? [] : await changesBetween(folder, start, first);
    const inFirst =
      merged.length > 0 ? await filesOfCommit(folder, first) : new Map<string, RawSide>();
    for (const tip of merged) {
      const forked = await git(folder, ['merge-base', first, tip], {
        accepts: (code) => code === 1,
      });
      const known = new Set(changes.map(({ path }) => path));
      for (const change of await changesBetween(folder, firstLineOf(forked) || first, tip)) {
        const { path } = change;
        if (!known.has(path)) {
          changes.push({ path, before: null, after: inFirst.get(path) ?? null });
        }
        changes.push(change);
      }
    }
    const committed = changes.length > 0 ? await changesBetween(folder, first, head) : [];
    const uncommitted = changes.length > 0 ? await uncommittedPaths(folder) : [];
    const touched = new Set([...committed.map(({ path }) => path), ...uncommitted]);
    return new Upstream(
      objects,
      folder,
      Map.groupBy(changes, ({ path }) => path),
      touched,
    );
  }

  /** The files that others' commits have changed. */
  get paths(): Set<string> {
    return new Set(this.changes.keys());
  }

  /** Returns the version that a file in `paths` would have without the session's work. */
  async versionOf(path: string, current: Version | null): Promise<Version | null> {
    if (!this.touched.has(path)) return current;
    const stored = async (side: RawSide | null): Promise<Version | null> => {
      if (!side) return null;
      const mode = withGitMode(current?.mode, side.mode);
      if (side.id === current?.id) return { id: side.id, mode };
      const { output } = await checkedOut(this.folder, { id: side.id, path });
      return { id: await this.objects.add(output), mode };
    };

    const [first, ...merged] = this.changes.get(path) ?? [];
    let version = await stored(first?.after ?? null);
    for (const { before, after } of merged) {
      const fileChange = { from: await stored(before), to: await stored(after) };
      const carried = await mergeChange(this.objects, version, fileChange);
      if (carried.how !== 'conflict') version = carried.version;
    }
    return version;
  }
}
