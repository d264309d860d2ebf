import { Refused } from '#contract/reply';
import { specialModes, type FilePair } from '#contract/review';
import type { CheckpointStores } from '../../checkpoints/store/checkpoint-stores';
import { storeAt } from '../../checkpoints/store/open-store';
import { plainDiffFlags } from '../../git/diff-output';
import { git, type GitOptions } from '../../git/git';
import type { HostFolder, RunResult } from '../../hosts/host';

export class TooLargeError extends Error {}

/** More context than any file has lines, so that git gives the whole of it. */
const wholeFile = '--unified=100000000';
const config = ['diff.autoRefreshIndex=false', 'diff.suppressBlankEmpty=false'];

/** Reads the two sides of a file, and has git compare them. Past `maxBytes`, it throws `TooLargeError`. */
export class Comparison {
  constructor(
    private readonly stores: CheckpointStores,
    private readonly folder: HostFolder,
    private readonly file: FilePair,
    private readonly maxBytes: number,
  ) {}

  /** The lines of git's diff, empty if it finds none that differ. Null unless it has two texts. */
  async lines(ignoresSpace: boolean): Promise<Buffer | null> {
    const { path, storeId, before, after } = this.file;
    if (!before || !after || [before.mode, after.mode].includes(specialModes.link)) return null;
    if (before.id === after.id) return null;
    const flags = [...plainDiffFlags, wholeFile, ...(ignoresSpace ? ['--ignore-all-space'] : [])];
    const sides = storeId ? [before.id, after.id, '--'] : [before.id, '--', path];
    const output = await this.#git(['diff', ...flags, ...sides]);

    const header = output.indexOf('\n@@ ');
    if (header >= 0) return output.subarray(output.indexOf('\n', header + 1) + 1);
    return output.includes('\nBinary files ') ? null : Buffer.of();
  }

  async bytes(which: 'before' | 'after'): Promise<Buffer | null> {
    const { path, storeId, after, [which]: side } = this.file;
    if (!side) return null;
    const isOnDisk = !storeId && side.id === after?.id;
    if (!isOnDisk) return this.#git(['cat-file', 'blob', side.id]);

    const { host, cwd } = this.folder;
    const facts = (await host.disk.inspect(cwd, [path])).get(path);
    if (facts && facts.size > this.maxBytes) throw new TooLargeError();
    const entry = await host.disk.read(cwd, path, this.maxBytes);
    if (!entry) throw new Refused('not_found', 'It is no longer there.');
    return entry.bytes;
  }

  async #git(args: readonly string[]): Promise<Buffer> {
    const options = { maxBytes: this.maxBytes, config, env: { GIT_LITERAL_PATHSPECS: '1' } };
    const { output, isCut } = await this.#run(args, options);
    if (isCut) throw new TooLargeError();
    return output;
  }

  /** Reading changes nothing in a store, so it does not wait for a capture. */
  async #run(args: readonly string[], options: GitOptions): Promise<RunResult> {
    const { storeId } = this.file;
    const { host } = this.folder;
    if (!storeId) return git(this.folder, args, options);
    if (this.stores.find(storeId)?.hostId !== host.id) {
      throw new Refused('not_found', 'Those checkpoints are gone.');
    }
    return (await storeAt(storeId, host)).git(args, options);
  }
}
