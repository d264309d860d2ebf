import { asFields, borrowing, fieldsOf, firstLineOf, type GitOptions } from '../git/git';
import type { Repository } from '../git/repository';
import type { ObjectStore } from './object-store';

export interface IndexChange {
  readonly removed: readonly string[];
  readonly added: readonly string[];
}

/** A store's index, by which git knows what has changed in a folder since the last capture. */
export class StoreIndex {
  constructor(
    private readonly objects: ObjectStore,
    private readonly workTree: string,
  ) {}

  all(): Promise<string[]> {
    return this.#paths('ls-files', '-z');
  }

  /** Those that are gone, or whose size, times or mode are no longer as recorded. */
  touched(): Promise<string[]> {
    return this.#paths('diff-files', '--name-only', '-z');
  }

  /** What it does not hold, ignored or not. A folder that it holds nothing of is one entry. */
  async others(): Promise<string[]> {
    const paths = await this.#paths('ls-files', '--others', '--directory', '-z');
    return paths.map((path) => path.replace(/\/$/, ''));
  }

  /** Stores the files' contents, and returns the tree of all that the index then holds. */
  async update({ removed, added }: IndexChange, env?: GitOptions['env']): Promise<string> {
    const { objects, workTree } = this;
    const run = async (paths: readonly string[], ...flags: string[]): Promise<void> => {
      if (paths.length === 0) return;
      const input = asFields(paths);
      await objects.git(['update-index', ...flags, '-z', '--stdin'], { input, workTree, env });
    };
    await run(removed, '--force-remove');
    await run(added, '--add', '--remove', '--replace');
    return firstLineOf(await objects.git(['write-tree'], { env }));
  }

  /**
   * Fills an empty index from a repository's own objects, which are compressed already. The index
   * counts only once the store has its own copy of them, since a turn may delete `.git`.
   */
  async fillWithHelp(added: readonly string[], repository: Repository): Promise<string> {
    const { host, path } = this.objects;
    const env = { GIT_INDEX_FILE: `${path}/first-index`, ...borrowing(repository.objects) };
    const tree = await this.update({ removed: [], added }, env);
    await this.objects.pack([tree], repository.objects);
    await host.rename(env.GIT_INDEX_FILE, `${path}/index`);
    return tree;
  }

  async #paths(...args: string[]): Promise<string[]> {
    return fieldsOf(await this.objects.git(args, { workTree: this.workTree }));
  }
}
