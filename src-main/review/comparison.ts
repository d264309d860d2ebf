import { Refused } from '#contract/reply';
import { specialModes, type FilePair } from '#contract/review';
import type { CheckpointStores } from '../checkpoints/store/checkpoint-stores';
import { storeAt } from '../checkpoints/store/open-store';
import { plainDiffFlags } from '../git/diff-output';
import { attributeOf, checkedOut, diffWithFile } from '../git/filters';
import { git, type GitOptions } from '../git/git';
import type { HostFolder, RunResult } from '../hosts/host';
import { innermostFor } from './git-changes';

export class TooLargeError extends Error {}

/** Asks for more context lines than any file has, so that the diff includes the whole file. */
const wholeFile = '--unified=100000000';
const config = ['diff.autoRefreshIndex=false', 'diff.suppressBlankEmpty=false'];

/** The repository that holds a file, and the file's path there. */
interface Located {
  readonly folder: HostFolder;
  readonly path: string;
  readonly isFiltered: boolean;
}

/** Reads and diffs the two versions of a file. Output larger than `maxBytes` throws `TooLargeError`. */
export class Comparison {
  #located: Promise<Located> | undefined;

  constructor(
    private readonly stores: CheckpointStores,
    private readonly folder: HostFolder,
    private readonly file: FilePair,
    private readonly maxBytes: number,
  ) {}

  /** Returns git's diff without its header. Returns null unless there are two different text versions. */
  async lines(ignoresSpace: boolean): Promise<Buffer | null> {
    const { storeId, before, after } = this.file;
    if (!before || !after || [before.mode, after.mode].includes(specialModes.link)) return null;
    if (before.id === after.id) return null;
    const flags = [...plainDiffFlags, wholeFile, ...(ignoresSpace ? ['--ignore-all-space'] : [])];
    const output = storeId
      ? await this.#inStore(storeId, ['diff', ...flags, before.id, after.id, '--'])
      : await this.#withDisk(before.id, flags);

    const header = output.indexOf('\n@@ ');
    if (header >= 0) return output.subarray(output.indexOf('\n', header + 1) + 1);
    return output.includes('\nBinary files ') ? null : Buffer.of();
  }

  async bytes(which: 'before' | 'after'): Promise<Buffer | null> {
    const { path, storeId, after, [which]: side } = this.file;
    if (!side) return null;
    if (storeId) return this.#inStore(storeId, ['cat-file', 'blob', side.id]);
    if (side.id !== after?.id) return this.#committed(side.id);

    const { host, cwd } = this.folder;
    const info = (await host.disk.inspect(cwd, [path])).get(path);
    if (info && info.size > this.maxBytes) throw new TooLargeError();
    const entry = await host.disk.read(cwd, path, this.maxBytes);
    if (!entry) throw new Refused('not_found', 'The file no longer exists.');
    return entry.bytes;
  }

  /**
   * Diffs a blob against the file on disk. A filtered file is handled separately, because git would diff its
   * stored form, such as an LFS pointer.
   */
  async #withDisk(id: string, flags: readonly string[]): Promise<Buffer> {
    const { maxBytes } = this;
    const { folder, path, isFiltered } = await this.#locate();
    if (!isFiltered) {
      return whole(await git(folder, ['diff', ...flags, id, '--', path], this.#options));
    }
    // The bytes are not needed. The read throws if the path leads through a symlink.
    await this.bytes('after');
    return whole(await diffWithFile(folder, await this.#committed(id), path, { flags, maxBytes }));
  }

  async #committed(id: string): Promise<Buffer> {
    const { folder, path, isFiltered } = await this.#locate();
    return whole(
      isFiltered
        ? await checkedOut(folder, { id, path }, this.maxBytes)
        : await git(folder, ['cat-file', 'blob', id], this.#options),
    );
  }

  #locate(): Promise<Located> {
    return (this.#located ??= innermostFor(this.folder, this.file.path).then(withFilterCheck));
  }

  /** Takes no lock on the store, because a read changes nothing and should not wait for a capture. */
  async #inStore(storeId: string, args: readonly string[]): Promise<Buffer> {
    const { host } = this.folder;
    if (this.stores.find(storeId)?.hostId !== host.id) {
      throw new Refused('not_found', 'Those checkpoints are gone.');
    }
    return whole(await (await storeAt(storeId, host)).git(args, this.#options));
  }

  get #options(): GitOptions {
    return { maxBytes: this.maxBytes, config, env: { GIT_LITERAL_PATHSPECS: '1' } };
  }
}

async function withFilterCheck({ folder, path }: Omit<Located, 'isFiltered'>): Promise<Located> {
  return { folder, path, isFiltered: (await attributeOf(folder, 'filter', [path])).has(path) };
}

function whole({ output, isCut }: RunResult): Buffer {
  if (isCut) throw new TooLargeError();
  return output;
}
