import { createHash, randomUUID } from 'node:crypto';
import {
  borrowing,
  fieldsOf,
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
import { lineEndsAdapter } from './line-ends';

/** No configuration but the store's own, which Holdfast wrote. */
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
  // Names are kept as the folder spells them. `spelling.ts` deals with disks that ignore the spelling.
  'core.ignorecase=false',
  'core.precomposeunicode=false',
  'core.compression=1',
  'core.fsync=objects',
  'core.fsyncMethod=batch',
  'index.version=4',
  'pack.window=0',
];

/** These outrank a project's `.gitattributes`, which could rewrite line ends and run filters. */
const attributes = '* -text -filter -ident -working-tree-encoding !diff !merge\n';

const batchBytes = 32 * 1024 * 1024;
const rememberedMerges = 1000;
/** Up to this many paths are named to git. For more, it lists the whole tree. */
const namedPaths = 50;

export function idOf(bytes: Uint8Array, type = 'blob'): string {
  return createHash('sha1').update(`${type} ${bytes.length}\0`).update(bytes).digest('hex');
}

interface SharedState {
  /** By the ids of the three versions. An undo asks for the same merges as its preview did. */
  readonly merged: Map<string, string | null>;
  prepared?: Promise<void>;
}

/** The bare git directory that holds a project's or a chat's checkpoints. */
export class ObjectStore {
  constructor(
    readonly host: Host,
    readonly path: string,
    private readonly signal?: AbortSignal,
    private readonly shared: SharedState = { merged: new Map() },
  ) {}

  /** The same store, with its git commands ended by this signal. */
  abortedBy(signal: AbortSignal): ObjectStore {
    return new ObjectStore(this.host, this.path, signal, this.shared);
  }

  /** With a `workTree`, git runs there and sees those files. */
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

  /** Makes the store if it is not there. The first call also clears the locks that a kill left. */
  async prepare(): Promise<void> {
    const earlier = this.shared.prepared;
    const isThere = await earlier?.then(
      () => this.exists(),
      () => false,
    );
    if (!isThere && this.shared.prepared === earlier) this.shared.prepared = this.#prepare();
    await this.shared.prepared;
  }

  /** Writes git's own files anew, and leaves the objects as they are. */
  async reinitialize(): Promise<void> {
    for (const file of ['HEAD', 'config', 'refs', 'packed-refs', 'info']) {
      await this.host.disk.removeTree(`${this.path}/${file}`);
    }
    await this.#prepare();
  }

  async exists(): Promise<boolean> {
    return (await this.host.disk.kindOf(`${this.path}/objects`)) === 'folder';
  }

  /** A checkpoint's files: all of them, or at least those at these paths. */
  async files(checkpoint: Checkpoint, paths?: readonly string[]): Promise<Map<string, Version>> {
    if (checkpoint.tree === emptyTree || paths?.length === 0) return new Map();
    const modeOf = modesIn(checkpoint);
    const named = paths && paths.length <= namedPaths ? paths : [];
    const env = { GIT_LITERAL_PATHSPECS: '1' };
    const listing = await this.git(['ls-tree', '-r', '-z', checkpoint.tree, '--', ...named], {
      env,
    });
    return new Map(
      fieldsOf(listing).map((record) => {
        const cut = record.indexOf('\t');
        const [mode = '', , id = ''] = record.slice(0, cut).split(' ');
        const path = record.slice(cut + 1);
        return [path, { id, mode: modeOf(path, mode) }];
      }),
    );
  }

  /** The contents with these ids, each checked, in their order and in batches of a bounded size. */
  async *contents(ids: readonly string[]): AsyncGenerator<Map<string, Buffer>> {
    const sizes = await this.sizes(ids);
    if (ids.some((id) => !sizes.has(id))) throw new DamagedStoreError();
    for (const batch of batchesOf(sizes)) {
      const read = await this.#readWhileSound(batch);
      if (read.size < batch.length) throw new DamagedStoreError();
      yield read;
    }
  }

  /** For a few contents, which fit into memory together. */
  async readAll(ids: readonly string[]): Promise<Map<string, Buffer>> {
    const distinct = [...new Set(ids)];
    const read = await this.#readWhileSound(distinct);
    if (read.size < distinct.length) throw new DamagedStoreError();
    return read;
  }

  async read(id: string): Promise<Buffer> {
    return (await this.readAll([id])).get(id) ?? Buffer.of();
  }

  /** Throws unless every one of these contents is whole. */
  async check(ids: readonly string[]): Promise<void> {
    for await (const batch of this.contents(ids)) batch.clear();
  }

  /** The objects, of any type, that can be read back whole. */
  async readableAmong(ids: readonly string[]): Promise<string[]> {
    const readable: string[][] = [];
    const sizes = await this.sizes(ids);
    // A size can be unreadable where the object is, and git answers nothing after that.
    for (const batch of batchesOf(new Map(ids.map((id) => [id, sizes.get(id) ?? 0])))) {
      for (let rest = batch; rest.length > 0;) {
        const read = await this.#readWhileSound(rest);
        readable.push([...read.keys()]);
        rest = rest.slice(read.size + 1);
      }
    }
    return readable.flat();
  }

  /** The sizes of the objects that the store has, by id. */
  async sizes(wanted: readonly string[]): Promise<Map<string, number>> {
    const ids = [...new Set(wanted)];
    if (ids.length === 0) return new Map();
    const rows = String(await this.#ask('--batch-check', ids)).matchAll(/^(\w+) \w+ (\d+)$/gm);
    return new Map(rows.map(([, id = '', size]) => [id, Number(size)]));
  }

  /** Stores a content, and returns its id. */
  async add(bytes: Uint8Array): Promise<string> {
    await this.prepare();
    return firstLineOf(await this.git(['hash-object', '-w', '--stdin'], { input: bytes }));
  }

  /** Stores many contents with one run of git. `idOf` gives their ids. */
  async addAll(contents: readonly Buffer[]): Promise<void> {
    if (contents.length === 0) return;
    const input = Buffer.concat(
      contents.flatMap((bytes) => [Buffer.from(`blob\ndata ${bytes.length}\n`), bytes]),
    );
    await this.git(['fast-import', '--quiet', '--depth=0'], { input, deadlineMs: longDeadlineMs });
  }

  /** The id of every object. */
  async ids(): Promise<Set<string>> {
    const args = ['cat-file', '--batch-all-objects', '--unordered', '--batch-check=%(objectname)'];
    return new Set(String((await this.git(args)).output).match(/\w+/g));
  }

  /** These objects, with all that the trees among them hold. */
  async reachable(ids: readonly string[], env?: GitOptions['env']): Promise<string[]> {
    const args = ['rev-list', '--objects', '--no-object-names', '--stdin'];
    const { output } = await this.git(args, { input: asLines(ids), env });
    return String(output).match(/\w+/g) ?? [];
  }

  /** Whether the store has these trees, with all that they hold. */
  async isWhole(...trees: string[]): Promise<boolean> {
    const args = ['rev-list', '--objects', '--quiet', '--stdin'];
    const accepts = (code: number): boolean => code === 128;
    return (await this.git(args, { input: asLines(trees), accepts })).code === 0;
  }

  /** Copies from another folder of objects what these ids need and the store lacks. */
  async copyFrom(objects: string, ids: readonly string[]): Promise<void> {
    await this.prepare();
    const [needed, held] = await Promise.all([this.reachable(ids, borrowing(objects)), this.ids()]);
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
      env: borrowsFrom ? borrowing(borrowsFrom) : {},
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

  /** Applies to `own` what changed from `base` to `other`. Null for a conflict, and for what is not text. */
  async merge(own: string, base: string, other: string): Promise<string | null> {
    const { merged } = this.shared;
    const ids = [own, base, other];
    const known = merged.get(ids.join());
    if (known !== undefined) return known;
    const result = await this.#merge(ids);
    if (merged.size >= rememberedMerges) merged.clear();
    merged.set(ids.join(), result);
    return result;
  }

  /** Call it when objects may have been removed. */
  forgetMerges(): void {
    this.shared.merged.clear();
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

  async #merge(ids: readonly string[]): Promise<string | null> {
    const { disk } = this.host;
    const contents = await this.readAll(ids);
    const folder = `${this.path}/merging/${randomUUID()}`;
    await disk.makeTree(folder);
    try {
      const [own, base] = ids.map((id) => contents.get(id));
      const adapt = lineEndsAdapter(base, own);
      for (const [id, bytes] of contents) {
        await disk.put(folder, id, { bytes: adapt(bytes), mode: 0o600 }, true);
      }
      const files = ids.map((id) => `${folder}/${id}`);
      const merged = await this.git(['merge-file', '--stdout', ...files], { accepts: () => true });
      return merged.code === 0 ? await this.add(merged.output) : null;
    } finally {
      await disk.removeTree(folder);
    }
  }

  /** Reads objects in order, up to the first that is missing or damaged. */
  async #readWhileSound(ids: readonly string[]): Promise<Map<string, Buffer>> {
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

  /** Git stops at a damaged object with code 128, and the answers that it then lacks show that. */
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
