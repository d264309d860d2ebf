import type { NamedFile } from '#contract/changes';
import { isOutside } from '../base/path-rules';
import { ancestorsOf, outermostFirst, parentOf, withAncestors } from '../base/relative-paths';
import { dropMisspelled } from '../checkpoints/capture/spelling';
import type { Version } from '../checkpoints/checkpoint';
import type { FileStep, FolderStep, Writes } from '../checkpoints/unfinished-undos';
import type { FileInfo } from '../hosts/disk';
import type { HostFolder } from '../hosts/host';

/** By path: whether a folder is to exist once the changes are carried, and its mode. */
export type WantedFolders = ReadonlyMap<
  string,
  { readonly isWanted: boolean; readonly mode: number }
>;

/** What lies on the disk at and above the paths that a plan would write. */
export class Surroundings {
  private constructor(
    private readonly cwd: string,
    private readonly onDisk: ReadonlyMap<string, FileInfo>,
  ) {}

  static async of(folder: HostFolder, paths: readonly string[]): Promise<Surroundings> {
    const { host, cwd } = folder;
    const inside = paths.filter((path) => !isOutside(cwd, path));
    const asked = outermostFirst(new Set(inside.flatMap(withAncestors)));
    const onDisk = await host.disk.inspect(cwd, asked);
    const dropUnreachable = (): void => {
      for (const path of asked) {
        if (parentOf(path) && onDisk.get(parentOf(path))?.kind !== 'folder') onDisk.delete(path);
      }
    };
    dropUnreachable();
    await dropMisspelled(folder, onDisk);
    dropUnreachable();
    const outside = await host.disk.inspect(
      cwd,
      paths.filter((path) => isOutside(cwd, path)),
    );
    return new Surroundings(cwd, new Map([...onDisk, ...outside]));
  }

  /** Why a step cannot be taken at all. `goes` says whether the plan deletes the file at a path. */
  obstacleTo(
    { path, was, becomes }: FileStep,
    current: ReadonlyMap<string, Version>,
    goes: (path: string) => boolean,
  ): string | undefined {
    if (this.#isFolder(path)) {
      const holdsFiles = current.keys().some((one) => one.startsWith(`${path}/`) && !goes(one));
      return becomes && holdsFiles ? 'A folder with other files is in its place' : undefined;
    }
    if (this.onDisk.has(path) && !was) {
      return 'What is there now is not stored, so it is never replaced';
    }
    const inTheWay = ancestorsOf(path).find(
      (one) => this.onDisk.has(one) && !this.#isFolder(one) && !goes(one),
    );
    return becomes && inTheWay ? `${inTheWay} is no longer a folder` : undefined;
  }

  /** The folders of files that are left alone are left alone too, and a new one with all that it holds. */
  folderSteps(
    steps: readonly FileStep[],
    leftAlone: readonly NamedFile[],
    folders: WantedFolders,
  ): Omit<Writes, 'steps'> {
    const untouched = new Set(leftAlone.flatMap(({ path }) => withAncestors(path)));
    const toMake = new Set(
      steps.flatMap(({ path, becomes }) =>
        becomes && !isOutside(this.cwd, path) ? ancestorsOf(path) : [],
      ),
    );
    const stays = (path: string): boolean =>
      untouched.has(path) && folders.get(path)?.isWanted === false;
    const foldersToRemove: FolderStep[] = [];
    for (const [path, { isWanted }] of steps.length > 0 ? folders : []) {
      if (untouched.has(path) || toMake.has(path)) continue;
      if (isWanted) toMake.add(path);
      else if (this.#isFolder(path) && !ancestorsOf(path).some(stays)) {
        foldersToRemove.push({ path, mode: this.onDisk.get(path)?.mode });
      }
    }
    const missing = [...toMake].filter((path) => !this.#isFolder(path));
    return {
      foldersToRemove,
      foldersToMake: missing.map((path) => ({ path, mode: folders.get(path)?.mode })),
    };
  }

  #isFolder(path: string): boolean {
    return this.onDisk.get(path)?.kind === 'folder';
  }
}
