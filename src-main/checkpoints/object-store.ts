import { createHash, randomUUID } from 'node:crypto';
import { borrowing, fieldsOf, firstLineOf, git, type GitOptions } from '../git/git';
import type { Host, RunResult } from '../hosts/host';
import { emptyTree, modesIn, type Checkpoint, type Version } from './checkpoint';
import { lineEndsAdapter } from './line-ends';

/** No configuration but the store's own, which Holdfast wrote. */
const isolation = {
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_DEFAULT_HASH: 'sha1',
};

const config = [
  'core.autocrlf=false',
  'core.protectNTFS=false',
  'core.compression=1',
  'core.fsync=objects',
  'core.fsyncMethod=batch',
  'pack.window=0',
];

/** These outrank a project's `.gitattributes`, which could rewrite line ends and run filters. */
const attributes = '* -text -filter -ident -working-tree-encoding !diff !merge\n';

const batchBytes = 32 * 1024 * 1024;

export class DamagedStoreError extends Error {
  constructor() {
    super('A stored version of a file is missing or damaged, so nothing was changed.');
  }
}

export function idOf(bytes: Uint8Array): string {
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

/** The bare git directory that holds one folder's checkpoints. */
export class ObjectStore {
  /** An open Changes panel asks for the same merges whenever any file changes. */
  readonly #merged = new Map<string, string | null>();

  constructor(
    readonly host: Host,
    readonly path: string,
  ) {}

  /** With a `workTree`, it runs there and sees those files. */
  git(
    args: readonly string[],
    options: GitOptions & { readonly workTree?: string } = {},
  ): Promise<RunResult> {
    const { workTree } = options;
    const env = { ...isolation, ...this.variables(workTree), ...options.env };
    const all = { ...options, env, config: [...config, ...(options.config ?? [])] };
    return git({ host: this.host, cwd: workTree ?? this.path }, args, all);
  }

  variables(workTree?: string): Record<string, string> {
    return { GIT_DIR: this.path, ...(workTree && { GIT_WORK_TREE: workTree }) };
  }

  /** Makes the store if it is not there, and clears the locks that a kill left. Only while it is not in use. */
  async prepare(): Promise<void> {
    const { disk } = this.host;
    const locks = [
      'index.lock',
      'first-index.lock',
      'first-index',
      'config.lock',
      'HEAD.lock',
      'refs/kept.lock',
    ];
    await disk.makeTree(`${this.path}/info`);
    const found = await disk.inspect(this.path, ['info/attributes', ...locks]);
    for (const lock of locks) if (found.has(lock)) await disk.put(this.path, lock, null);
    if (!found.has('info/attributes')) await this.git(['init', '--bare', '--quiet', '--template=']);
    await disk.put(this.path, 'info/attributes', { bytes: Buffer.from(attributes), mode: 0o600 });
  }

  /** Git also objects to some whole contents, such as an odd `.gitmodules`. Those lines begin “error in”. */
  async isSound(): Promise<boolean> {
    const { code, errors } = await this.git(['fsck', '--no-dangling'], { accepts: () => true });
    return code === 0 || (code === 1 && !/^error:/m.test(errors));
  }

  /** Every file of a checkpoint. */
  async files(checkpoint: Checkpoint): Promise<Map<string, Version>> {
    if (checkpoint.tree === emptyTree) return new Map();
    const modeOf = modesIn(checkpoint);
    const records = fieldsOf(await this.git(['ls-tree', '-r', '-z', checkpoint.tree]));
    return new Map(
      records.map((record) => {
        const cut = record.indexOf('\t');
        const [mode = '', , id = ''] = record.slice(0, cut).split(' ');
        const path = record.slice(cut + 1);
        return [path, { id, mode: modeOf(path, mode) }];
      }),
    );
  }

  /** The contents with these ids, each checked, in batches of a bounded size. */
  async *contents(ids: readonly string[]): AsyncGenerator<Map<string, Buffer>> {
    let batch: string[] = [];
    let bytes = 0;
    for (const [id, size] of await this.sizes(ids)) {
      batch.push(id);
      bytes += size;
      if (bytes < batchBytes) continue;
      yield await this.#read(batch);
      [batch, bytes] = [[], 0];
    }
    if (batch.length > 0) yield await this.#read(batch);
  }

  /** Throws unless every one of these contents is whole. */
  async check(ids: readonly string[]): Promise<void> {
    for await (const batch of this.contents(ids)) batch.clear();
  }

  /** Stores a content, and returns its id. */
  async add(bytes: Uint8Array): Promise<string> {
    return firstLineOf(await this.git(['hash-object', '-w', '--stdin'], { input: bytes }));
  }

  /** Copies contents and trees, with all that those hold, from another store of the same host. */
  async take(other: ObjectStore, ids: readonly string[]): Promise<void> {
    if (ids.length === 0) return;
    if (!(await this.exists())) await this.prepare();
    const missing = String(await this.#ask('--batch-check', ids)).match(/^\w+(?= missing$)/gm);
    if (missing) await this.pack(missing, `${other.path}/objects`);
  }

  /** Gives the store its own copy of what these ids need from another folder of objects. */
  async pack(ids: readonly string[], objects: string): Promise<void> {
    const flags = ['--revs', '-q', '--delta-base-offset'];
    await this.git(['pack-objects', ...flags, `${this.path}/objects/pack/pack`], {
      input: `${ids.join('\n')}\n`,
      env: borrowing(objects),
    });
  }

  /** Applies to `own` what changed from `base` to `other`. Null for a conflict, and for what is not text. */
  async merge(own: string, base: string, other: string): Promise<string | null> {
    const ids = [own, base, other];
    const key = ids.join();
    if (!this.#merged.has(key)) this.#merged.set(key, await this.#merge(ids));
    return this.#merged.get(key) ?? null;
  }

  async #merge(ids: readonly string[]): Promise<string | null> {
    const { disk } = this.host;
    const folder = `${this.path}/merging/${randomUUID()}`;
    await disk.makeTree(folder);
    try {
      const contents = new Map<string, Buffer>();
      for await (const batch of this.contents(ids)) {
        for (const [id, bytes] of batch) contents.set(id, bytes);
      }
      const [own, base] = ids.map((id) => contents.get(id));
      const adapt = lineEndsAdapter(base, own);
      for (const [id, bytes] of contents) {
        await disk.put(folder, id, { bytes: adapt(bytes), mode: 0o600 });
      }
      const files = ids.map((id) => `${folder}/${id}`);
      const merged = await this.git(['merge-file', '--stdout', ...files], { accepts: () => true });
      return merged.code === 0 ? await this.add(merged.output) : null;
    } finally {
      await disk.removeTree(folder);
    }
  }

  /** Frees all that neither these nor the index need, and what a kill left. Packed objects go only if it `repacks`. */
  async keepOnly(
    trees: Iterable<string>,
    contents: Iterable<string>,
    repacks: boolean,
  ): Promise<void> {
    if (!(await this.exists())) return;
    this.#merged.clear();
    // Git knows the empty tree without storing it, and `fsck` would find it missing.
    const stored = new Set(trees).difference(new Set([emptyTree]));
    const entries = [
      ...[...stored].map((id) => `040000 tree ${id}\t${id}\n`),
      ...[...new Set(contents)].map((id) => `100644 blob ${id}\t${id}\n`),
    ];
    const kept = firstLineOf(await this.git(['mktree'], { input: entries.join('') }));
    await this.git(['update-ref', 'refs/kept', kept]);
    if (repacks) await this.git(['repack', '-a', '-d', '-q', '-n', '--no-write-bitmap-index']);
    await this.git(['prune', '--expire=now']);
    await this.host.disk.removeTree(`${this.path}/merging`);
  }

  async exists(): Promise<boolean> {
    return (await this.host.kindOf(`${this.path}/objects`)) === 'folder';
  }

  async size(): Promise<number> {
    if (!(await this.exists())) return 0;
    const counts = String((await this.git(['count-objects', '-v'])).output);
    const sizes = [...counts.matchAll(/^size\S*: (\d+)/gm)];
    return sizes.reduce((sum, [, kilobytes]) => sum + Number(kilobytes) * 1024, 0);
  }

  async sizes(wanted: readonly string[]): Promise<Map<string, number>> {
    const ids = [...new Set(wanted)];
    if (ids.length === 0) return new Map();
    const lines = String(await this.#ask('--batch-check', ids)).split('\n');
    return new Map(
      ids.map((id, index) => {
        const [, kind, size] = lines[index]?.split(' ') ?? [];
        if (kind !== 'blob') throw new DamagedStoreError();
        return [id, Number(size)];
      }),
    );
  }

  async #read(ids: readonly string[]): Promise<Map<string, Buffer>> {
    let rest = await this.#ask('--batch', ids);
    return new Map(
      ids.map((id) => {
        const start = rest.indexOf('\n') + 1;
        const end = start + Number(String(rest.subarray(0, start)).split(' ')[2]);
        const bytes = rest.subarray(start, end);
        if (idOf(bytes) !== id) throw new DamagedStoreError();
        rest = rest.subarray(end + 1);
        return [id, bytes];
      }),
    );
  }

  /** Git stops at a damaged object, and the answers that it then lacks show that. */
  async #ask(form: string, ids: readonly string[]): Promise<Buffer> {
    const input = `${ids.join('\n')}\n`;
    return (await this.git(['cat-file', form], { input, accepts: () => true })).output;
  }
}
