import { sha256 } from '../../base/sha256';
import {
  asFields,
  alternateObjectsEnv,
  fieldsOf,
  firstLineOf,
  longDeadlineMs,
} from '../../git/git';
import type { Repository } from '../../git/repository';
import { linkMode, type Entry } from '../../hosts/disk';
import { idOf, type ObjectStore } from '../store/object-store';

export interface IndexChange {
  readonly removed: readonly string[];
  readonly added: readonly string[];
  /** Files that Holdfast has read itself, because they changed while git read them. */
  readonly read?: ReadonlyMap<string, Entry>;
}

/** More new objects than this are written as one pack, and not as a file each. */
const mostLooseObjects = 1000;

export const indexesFolder = 'indexes';

/** The path of a folder's index file, relative to the store. */
export function indexPathOf(cwd: string): string {
  return `${indexesFolder}/${sha256(cwd).slice(0, 16)}`;
}

/** A store's git index for one folder. Git uses it to find what changed since the last capture. */
export class StoreIndex {
  readonly #file: string;

  constructor(
    private readonly objects: ObjectStore,
    private readonly workTree: string,
  ) {
    this.#file = `${objects.path}/${indexPathOf(workTree)}`;
  }

  /** Removes the lock and temporary files of a killed git. No git process may be using the index. */
  async unlock(): Promise<void> {
    const { host, path } = this.objects;
    const leftovers = ['.lock', '.first', '.first.lock'].map(
      (ending) => indexPathOf(this.workTree) + ending,
    );
    for (const file of (await host.disk.inspect(path, leftovers)).keys()) {
      await host.disk.put(path, file, null);
    }
  }

  all(): Promise<string[]> {
    return this.#paths('ls-files', '-z');
  }

  /** Lists the files that were deleted, or whose size, times or mode differ from their index entry. */
  touched(): Promise<string[]> {
    return this.#paths('diff-files', '--name-only', '-z');
  }

  /** Lists the paths that the index lacks, even ignored ones. A wholly unindexed folder is one path. */
  async others(): Promise<string[]> {
    const paths = await this.#paths('ls-files', '--others', '--directory', '-z');
    return paths.map((path) => path.replace(/\/$/, ''));
  }

  /** Applies the change to the index, stores the new contents, and returns the id of the resulting tree. */
  update(change: IndexChange): Promise<string> {
    return this.#write(change, this.#file, null);
  }

  /**
   * Fills an empty index by borrowing the repository's objects, which saves compressing them again. The index
   * is moved into place only after the store has copied those objects, because a turn may delete `.git`.
   */
  async fillFromRepository(added: readonly string[], repository: Repository): Promise<string> {
    const file = `${this.#file}.first`;
    const tree = await this.#write({ removed: [], added }, file, repository);
    await this.objects.copyFrom(repository.objects, [tree]);
    await this.objects.host.disk.rename(file, this.#file);
    return tree;
  }

  async #write(
    { removed, added, read = new Map() }: IndexChange,
    indexFile: string,
    borrowsFrom: Repository | null,
  ): Promise<string> {
    const { objects, workTree } = this;
    const alternates = borrowsFrom && alternateObjectsEnv(borrowsFrom.objects);
    const env = { GIT_INDEX_FILE: indexFile, ...alternates };
    const options = { env, deadlineMs: longDeadlineMs };
    const run = async (fields: readonly string[], ...flags: string[]): Promise<void> => {
      if (fields.length === 0) return;
      const input = asFields(fields);
      // Writing a pack compresses each file before git notices that it can borrow the object.
      const writesOnePack = !borrowsFrom && fields.length > mostLooseObjects;
      await objects.git(['update-index', '-z', ...flags], {
        ...options,
        input,
        workTree,
        writesOnePack,
      });
    };
    await run(removed, '--force-remove', '--stdin');
    await run(added, '--add', '--remove', '--replace', '--stdin');
    await objects.addAll([...read.values()].map(({ bytes }) => bytes));
    const lines = [...read].map(([path, { bytes, mode }]) => {
      const gitMode = mode === linkMode ? 120000 : mode & 0o100 ? 100755 : 100644;
      return `${gitMode} ${idOf(bytes)}\t${path}`;
    });
    await run(lines, '--replace', '--index-info');
    return firstLineOf(await objects.git(['write-tree'], options));
  }

  async #paths(...args: string[]): Promise<string[]> {
    const options = { workTree: this.workTree, env: { GIT_INDEX_FILE: this.#file } };
    return fieldsOf(await this.objects.git(args, options));
  }
}
