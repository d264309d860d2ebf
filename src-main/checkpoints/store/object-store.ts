import { createHash } from 'node:crypto';
import {
  alternateObjectsEnv,
  entriesIn,
  firstLineOf,
  git,
  GitError,
  longDeadlineMs,
  type GitOptions,
} from '../../git/git';
import type { Host, RunResult } from '../../hosts/host';
import {
  DamagedStoreError,
  emptyTree,
  modesIn,
  StoreGitError,
  type Checkpoint,
  type Version,
} from '../checkpoint';

/** Makes git ignore the system's and the user's configuration, and read only the store's own. */
const isolation = {
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_COUNT: '0',
  GIT_CONFIG_PARAMETERS: '',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_DEFAULT_HASH: 'sha1',
  GIT_DEFAULT_REF_FORMAT: 'files',
};

const config = [
  'core.autocrlf=false',
  'core.protectNTFS=false',
  // Store names exactly as the directory lists them. `name-folding.ts` handles case-insensitive disks.
  'core.ignorecase=false',
  'core.precomposeunicode=false',
  'core.compression=1',
  'core.fsync=objects',
  'core.fsyncMethod=batch',
  'index.version=4',
  'pack.window=0',
];

/** These override a project's `.gitattributes`, which could convert line endings and run filters. */
const attributes = '* -text -filter -ident -working-tree-encoding !diff !merge\n';

const batchBytes = 32 * 1024 * 1024;
/** Up to this many paths are passed to `git ls-tree`. With more paths, the whole tree is listed. */
const namedPaths = 50;

export function idOf(bytes: Uint8Array, type = 'blob'): string {
  return createHash('sha1').update(`${type} ${bytes.length}\0`).update(bytes).digest('hex');
}

/** The bare git directory that holds a project's or a chat's checkpoints. */
export class ObjectStore {
  constructor(
    readonly host: Host,
    readonly path: string,
    private readonly signal?: AbortSignal,
    private readonly shared: { prepared?: Promise<void> } = {},
    /**
     * Merge results by the ids of the three versions, because an undo repeats the merges that its preview
     * made. Clear it whenever objects may have been removed.
     */
    readonly merges = new Map<string, string | null>(),
  ) {}

  /** Returns a view of this store whose git commands are killed when the signal aborts. */
  abortedBy(signal: AbortSignal): ObjectStore {
    return new ObjectStore(this.host, this.path, signal, this.shared, this.merges);
  }

  /** Runs git on the store. With `workTree`, git uses that folder as its working tree. */
  async git(
    args: readonly string[],
    options: GitOptions & { readonly workTree?: string } = {},
  ): Promise<RunResult> {
    const { workTree } = options;
    const env = { ...isolation, ...this.variables(workTree), ...options.env };
    const all = { ...options, env, config: [...config, ...(options.config ?? [])] };
    const folder = { host: this.host, cwd: workTree ?? this.path, signal: this.signal };
    try {
      return await git(folder, args, all);
    } catch (error) {
      throw error instanceof GitError ? new StoreGitError(error.message) : error;
    }
  }

  variables(workTree?: string): Record<string, string> {
    return { GIT_DIR: this.path, ...(workTree && { GIT_WORK_TREE: workTree }) };
  }

  /** Creates the store if it is missing. The first call also removes lock files that a killed git left. */
  async prepare(): Promise<void> {
    const earlier = this.shared.prepared;
    const isThere = await earlier?.then(
      () => this.exists(),
      () => false,
    );
    if (!isThere && this.shared.prepared === earlier) this.shared.prepared = this.#prepare();
    await this.shared.prepared;
  }

  /** Recreates git's metadata files, and keeps the objects. */
  async reinitialize(): Promise<void> {
    for (const file of ['HEAD', 'config', 'refs', 'packed-refs', 'info']) {
      await this.host.disk.removeTree(`${this.path}/${file}`);
    }
    await this.#prepare();
  }

  async exists(): Promise<boolean> {
    return (await this.host.disk.kindOf(`${this.path}/objects`)) === 'folder';
  }

  /** Lists a checkpoint's files. With `paths`, the result has at least those files, and may have more. */
  async files(checkpoint: Checkpoint, paths?: readonly string[]): Promise<Map<string, Version>> {
    if (checkpoint.tree === emptyTree || paths?.length === 0) return new Map();
    const modeOf = modesIn(checkpoint);
    const named = paths && paths.length <= namedPaths ? paths : [];
    const env = { GIT_LITERAL_PATHSPECS: '1' };
    const args = ['ls-tree', '-r', '-z', checkpoint.tree, '--', ...named];
    const files = new Map<string, Version>();
    for (const { path, columns } of entriesIn(await this.git(args, { env }))) {
      const [mode = '', , id = ''] = columns;
      files.set(path, { id, mode: modeOf(path, mode) });
    }
    return files;
  }

  /** Reads git blobs in order, in batches of limited size. Throws if a blob is missing or damaged. */
  async *contents(ids: readonly string[]): AsyncGenerator<Map<string, Buffer>> {
    const sizes = await this.sizes(ids);
    if (ids.some((id) => !sizes.has(id))) throw new DamagedStoreError();
    for (const batch of batchesOf(sizes)) {
      const read = await this.#readUntilDamaged(batch);
      if (read.size < batch.length) throw new DamagedStoreError();
      yield read;
    }
  }

  /** Reads all the contents into memory at once. Use `contents` where they may be large. */
  async readAll(ids: readonly string[]): Promise<Map<string, Buffer>> {
    const distinct = [...new Set(ids)];
    const read = await this.#readUntilDamaged(distinct);
    if (read.size < distinct.length) throw new DamagedStoreError();
    return read;
  }

  async read(id: string): Promise<Buffer> {
    return (await this.readAll([id])).get(id) ?? Buffer.of();
  }

  /** Throws if any of these blobs is missing or damaged. */
  async check(ids: readonly string[]): Promise<void> {
    for await (const batch of this.contents(ids)) batch.clear();
  }

  /** Returns the ids of the objects, of any type, that can be read back undamaged. */
  async readableAmong(ids: readonly string[]): Promise<string[]> {
    const readable: string[][] = [];
    const sizes = await this.sizes(ids);
    // `sizes` stops at the first damaged object, so an id without a size may still be readable.
    for (const batch of batchesOf(new Map(ids.map((id) => [id, sizes.get(id) ?? 0])))) {
      for (let rest = batch; rest.length > 0;) {
        const read = await this.#readUntilDamaged(rest);
        readable.push([...read.keys()]);
        rest = rest.slice(read.size + 1);
      }
    }
    return readable.flat();
  }

  /** Maps ids to sizes. Objects that the store lacks are left out. */
  async sizes(wanted: readonly string[]): Promise<Map<string, number>> {
    const ids = [...new Set(wanted)];
    if (ids.length === 0) return new Map();
    const rows = String(await this.#ask('--batch-check', ids)).matchAll(/^(\w+) \w+ (\d+)$/gm);
    return new Map(rows.map(([, id = '', size]) => [id, Number(size)]));
  }

  /** Stores the bytes as a git blob, and returns its id. */
  async add(bytes: Uint8Array): Promise<string> {
    await this.prepare();
    return firstLineOf(await this.git(['hash-object', '-w', '--stdin'], { input: bytes }));
  }

  /** Stores many blobs with one run of git. `idOf` gives their ids. */
  async addAll(contents: readonly Buffer[]): Promise<void> {
    if (contents.length === 0) return;
    const input = Buffer.concat(
      contents.flatMap((bytes) => [Buffer.from(`blob\ndata ${bytes.length}\n`), bytes]),
    );
    await this.git(['fast-import', '--quiet', '--depth=0'], { input, deadlineMs: longDeadlineMs });
  }

  /** Lists every object in the store. */
  async ids(): Promise<Set<string>> {
    const args = ['cat-file', '--batch-all-objects', '--unordered', '--batch-check=%(objectname)'];
    return new Set(String((await this.git(args)).output).match(/\w+/g));
  }

  /** Returns these ids, plus the id of every object reachable from them. */
  async reachable(ids: readonly string[], env?: GitOptions['env']): Promise<string[]> {
    const args = ['rev-list', '--objects', '--no-object-names', '--stdin'];
    const { output } = await this.git(args, { input: asLines(ids), env });
    return String(output).match(/\w+/g) ?? [];
  }

  /** Whether the store has these trees and every object reachable from them. */
  async isWhole(...trees: string[]): Promise<boolean> {
    const args = ['rev-list', '--objects', '--quiet', '--stdin'];
    const accepts = (code: number): boolean => code === 128;
    return (await this.git(args, { input: asLines(trees), accepts })).code === 0;
  }

  /** Copies the objects reachable from `ids` out of another objects directory, unless the store has them. */
  async copyFrom(objects: string, ids: readonly string[]): Promise<void> {
    await this.prepare();
    const [needed, held] = await Promise.all([
      this.reachable(ids, alternateObjectsEnv(objects)),
      this.ids(),
    ]);
    const missing = needed.filter((id) => !held.has(id));
    await this.pack(missing, { borrowsFrom: objects });
  }

  /** Writes these objects into a new pack, and returns the pack's id. */
  async pack(
    ids: readonly string[],
    { borrowsFrom, reusesData = true }: { borrowsFrom?: string; reusesData?: boolean },
  ): Promise<string | null> {
    if (ids.length === 0) return null;
    const flags = ['-q', '--delta-base-offset', ...(reusesData ? [] : ['--no-reuse-object'])];
    const written = await this.git(['pack-objects', ...flags, `${this.path}/objects/pack/pack`], {
      input: asLines(ids),
      env: borrowsFrom ? alternateObjectsEnv(borrowsFrom) : {},
      config: ['core.fsync=objects,derived-metadata'],
      deadlineMs: longDeadlineMs,
    });
    return firstLineOf(written);
  }

  async size(): Promise<number> {
    if (!(await this.exists())) return 0;
    const counts = String((await this.git(['count-objects', '-v'])).output);
    const sizes = [...counts.matchAll(/^size\S*: (\d+)/gm)];
    return sizes.reduce((sum, [, kilobytes]) => sum + Number(kilobytes) * 1024, 0);
  }

  async #prepare(): Promise<void> {
    const { disk } = this.host;
    const locks = ['config.lock', 'HEAD.lock', 'refs/kept.lock'];
    for (const folder of ['info', 'indexes']) await disk.makeTree(`${this.path}/${folder}`);
    const found = await disk.inspect(this.path, ['info/attributes', ...locks]);
    for (const lock of locks) if (found.has(lock)) await disk.put(this.path, lock, null);
    if (!found.has('info/attributes')) await this.git(['init', '--bare', '--quiet', '--template=']);
    await disk.put(this.path, 'info/attributes', { bytes: Buffer.from(attributes), mode: 0o600 });
  }

  /** Reads objects in order, up to the first that is missing or damaged. */
  async #readUntilDamaged(ids: readonly string[]): Promise<Map<string, Buffer>> {
    const read = new Map<string, Buffer>();
    let rest = ids.length > 0 ? await this.#ask('--batch', ids) : Buffer.of();
    for (const id of ids) {
      const start = rest.indexOf('\n') + 1;
      const [, type, size] = String(rest.subarray(0, start)).split(' ');
      const bytes = rest.subarray(start, start + Number(size));
      if (idOf(bytes, type) !== id) break;
      read.set(id, bytes);
      rest = rest.subarray(start + bytes.length + 1);
    }
    return read;
  }

  /** Git exits with 128 at a damaged object. Callers detect the damage from the answers that are missing. */
  async #ask(form: string, ids: readonly string[]): Promise<Buffer> {
    const options = { input: asLines(ids), accepts: (code: number) => code === 128 };
    return (await this.git(['cat-file', form, '--buffer'], options)).output;
  }
}

function asLines(ids: readonly string[]): string {
  return ids.map((id) => `${id}\n`).join('');
}

function batchesOf(sizes: ReadonlyMap<string, number>): string[][] {
  const batches: string[][] = [];
  let bytes = Infinity;
  for (const [id, size] of sizes) {
    if (bytes >= batchBytes) {
      batches.push([]);
      bytes = 0;
    }
    batches.at(-1)?.push(id);
    bytes += size;
  }
  return batches;
}
