import type { NamedFile } from '#contract/changes';
import { isOutside } from '../base/path-rules';
import { ancestorsOf, outermostFirst, parentOf, withAncestors } from '../base/relative-paths';
import { dropInexactNames } from '../checkpoints/capture/name-folding';
import type { Version } from '../checkpoints/checkpoint';
import type { FileStep, FolderStep, Writes } from '../checkpoints/unfinished-undos';
import type { FileInfo } from '../hosts/disk';
import type { HostFolder } from '../hosts/host';

/** For each folder: whether the folder should exist after the write, and its mode. */
export type WantedFolders = ReadonlyMap<
  string,
  { readonly isWanted: boolean; readonly mode: number }
>;

/** Checks the disk for files and folders that are in the way of a plan's writes. */
export class PathObstacles {
  private constructor(
    private readonly cwd: string,
    private readonly onDisk: ReadonlyMap<string, FileInfo>,
  ) {}

  static async of(folder: HostFolder, paths: readonly string[]): Promise<PathObstacles> {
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
    await dropInexactNames(folder, onDisk);
    dropUnreachable();
    const outside = await host.disk.inspect(
      cwd,
      paths.filter((path) => isOutside(cwd, path)),
    );
    return new PathObstacles(cwd, new Map([...onDisk, ...outside]));
  }

  /** Returns why a file cannot be written, if it cannot. `goes` tells whether the plan deletes a file. */
  obstacleTo(
    { path, was, becomes }: FileStep,
    current: ReadonlyMap<string, Version>,
    goes: (path: string) => boolean,
  ): string | undefined {
    if (this.#isFolder(path)) {
      const holdsFiles = current.keys().some((one) => one.startsWith(`${path}/`) && !goes(one));
      return becomes && holdsFiles
        ? 'A folder with other files in it now has this name'
        : undefined;
    }
    if (this.onDisk.has(path) && !was) {
      return 'The current file is not in any checkpoint, so it will not be overwritten';
    }
    const inTheWay = ancestorsOf(path).find(
      (one) => this.onDisk.has(one) && !this.#isFolder(one) && !goes(one),
    );
    return becomes && inTheWay ? `${inTheWay} is no longer a folder` : undefined;
  }

  /**
   * Chooses the folders to create and remove. A folder that contains a skipped file is not touched. If such a
   * folder was due to be removed, its subfolders are kept too.
   */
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
