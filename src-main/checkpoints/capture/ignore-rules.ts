import { childOf, nameOf } from '../../base/relative-paths';
import { findRepository, ignoredAmong, trackedFiles, type Repository } from '../../git/repository';
import type { HostFolder } from '../../hosts/host';
import type { ObjectStore } from '../store/object-store';

/**
 * Tells which paths a folder's git ignores and tracks. Outside a repository, `.gitignore` files and the
 * user's global ignore rules still apply.
 */
export class IgnoreRules {
  /** Null if the folder is not in a repository, or if its repository ignores the whole folder. */
  repository: Repository | null = null;
  /** For each repository's folder, the tracked paths that an ignore rule may match. */
  readonly #tracked = new Map<string, Set<string>>();
  #indexChangedAt: number | undefined;

  constructor(
    private readonly folder: HostFolder,
    private readonly objects: ObjectStore,
  ) {}

  /** Rereads the repository. If its index changed, returns the tracked files that match an ignore rule. */
  async refresh(): Promise<string[]> {
    const { host, cwd } = this.folder;
    const found = await findRepository(this.folder);
    const isIgnored = !!found?.prefix && (await ignoredAmong(this.folder, ['.'])).size > 0;
    this.repository = isIgnored ? null : found;

    const index = this.repository?.index;
    const changedAt = index
      ? (await host.disk.inspect(cwd, [index])).get(index)?.changedAt
      : undefined;
    if (changedAt === this.#indexChangedAt) return [];
    this.#indexChangedAt = changedAt;
    return this.#track('', index ? await trackedFiles(this.folder, 'ignored') : []);
  }

  /** If a `.gitignore` is among the changed paths, returns the tracked files that the rules now match. */
  async noteChanged(paths: readonly string[]): Promise<string[]> {
    if (!this.repository || !paths.some((path) => nameOf(path) === '.gitignore')) return [];
    return this.#track('', await trackedFiles(this.folder, 'ignored'));
  }

  /** Registers a nested repository. The first call for each repository returns its tracked files. */
  async addNestedRepository(path: string): Promise<string[]> {
    if (path === '' || this.#tracked.has(path)) return [];
    const { host, cwd } = this.folder;
    const files = await trackedFiles({ host, cwd: `${cwd}/${path}` }, 'all');
    return this.#track(
      path,
      files.map((file) => childOf(path, file)),
    );
  }

  matching(paths: readonly string[]): Promise<Set<string>> {
    const env = this.repository ? undefined : this.objects.variables(this.folder.cwd);
    return ignoredAmong(this.folder, paths, env);
  }

  isTracked(path: string): boolean {
    return this.#tracked.values().some((paths) => paths.has(path));
  }

  #track(repository: string, paths: string[]): string[] {
    this.#tracked.set(repository, new Set(paths));
    return paths;
  }
}
