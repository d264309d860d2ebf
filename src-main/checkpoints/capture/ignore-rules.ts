import { childOf, nameOf } from '../../base/relative-paths';
import { findRepository, ignoredAmong, trackedFiles, type Repository } from '../../git/repository';
import type { HostFolder } from '../../hosts/host';
import type { ObjectStore } from '../store/object-store';

/** What a folder's own git ignores and tracks. In a plain folder the same files and the user's own rules hold. */
export class IgnoreRules {
  /** Null where there is none, or where that one ignores the whole folder. */
  repository: Repository | null = null;
  /** By the folder of each repository: the tracked paths that a rule may match. */
  readonly #tracked = new Map<string, Set<string>>();
  #indexChangedAt: number | undefined;

  constructor(
    private readonly folder: HostFolder,
    private readonly objects: ObjectStore,
  ) {}

  /** Looks at the folder's repository again. Returns tracked paths that are worth a look. */
  async refresh(): Promise<string[]> {
    const { host, cwd } = this.folder;
    const found = await findRepository(this.folder);
    const isShunned = !!found?.prefix && (await ignoredAmong(this.folder, ['.'])).size > 0;
    this.repository = isShunned ? null : found;

    const index = this.repository?.index;
    const changedAt = index
      ? (await host.disk.inspect(cwd, [index])).get(index)?.changedAt
      : undefined;
    if (changedAt === this.#indexChangedAt) return [];
    this.#indexChangedAt = changedAt;
    return this.#track('', index ? await trackedFiles(this.folder, 'ignored') : []);
  }

  /** A changed rule may match more of the tracked paths. Returns those that are worth a look. */
  async noteChanged(paths: readonly string[]): Promise<string[]> {
    if (!this.repository || !paths.some((path) => nameOf(path) === '.gitignore')) return [];
    return this.#track('', await trackedFiles(this.folder, 'ignored'));
  }

  /** Learns of a repository inside the folder. Returns what that tracks, unless it was known. */
  async meetNested(path: string): Promise<string[]> {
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
