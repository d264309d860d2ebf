import { pathRulesOf, placeOf, rootedAt } from '../../base/path-rules';
import { withAncestors } from '../../base/relative-paths';
import { foldName } from '../../checkpoints/capture/name-folding';
import type { VersionPair } from '../../checkpoints/version-pairs';
import { HostUnreachableError, type HostFolder } from '../../hosts/host';
import { commandOf, isEdit, type Call } from './call-log';

const shellWord = /"([^"]*)"|'([^']*)'|((?:\\.|[^\s"'`;&|<>()=,])+)/g;

/** Tells which files a turn's tool calls name, by relative or absolute path or through a symlink. */
export class NamedFiles {
  /** Maps each path as the agent gave it to the real file, after following symlinks. */
  readonly #targets = new Map<string, string>();
  readonly #keys = new WeakMap<Call, ReadonlySet<string>>();

  constructor(private readonly folder: HostFolder) {}

  /** Follows the symlinks in these calls' paths. The other methods rely on this having been done. */
  async resolve(calls: readonly Call[]): Promise<void> {
    for (const given of calls.filter(isEdit).flatMap(({ paths }) => paths)) {
      if (!this.#targets.has(given)) this.#targets.set(given, await this.#targetOf(given));
    }
  }

  targetsOf({ paths }: Call): string[] {
    return paths.flatMap((given) => this.#targets.get(given) ?? []);
  }

  /** Returns a key that is equal for all paths to one file: relative or absolute, and in any letter case. */
  keyOf(path: string): string {
    return foldName(this.#absolute(path));
  }

  /** The changes that an edit call reported for a file. */
  diffsFor({ diffs }: Call, key: string): Call['diffs'] {
    return diffs.filter(({ path }) => this.keyOf(this.#targets.get(path) ?? path) === key);
  }

  /**
   * Whether a call names a file. A folder's name in a command covers only files that were deleted from the
   * folder. Otherwise `npm test` would claim whatever the user saves in a folder called `test`.
   */
  names(call: Call, key: string, { after }: Pick<VersionPair, 'after'>): boolean {
    const keys = this.#keysOf(call);
    if (keys.has(key)) return true;
    const own = this.keyOf('');
    const namesFolders = isEdit(call) || after === null;
    return (
      namesFolders && withAncestors(key).some((one) => one.length > own.length && keys.has(one))
    );
  }

  #keysOf(call: Call): ReadonlySet<string> {
    const paths = (): string[] =>
      isEdit(call)
        ? [...call.paths, ...this.targetsOf(call)]
        : this.#wordsOf(call.input || commandOf(call));
    const keys = this.#keys.get(call) ?? new Set(paths().map((path) => this.keyOf(path)));
    if (!isEdit(call) || this.targetsOf(call).length === call.paths.length) {
      this.#keys.set(call, keys);
    }
    return keys;
  }

  /** Treats each word of a command as a path, both as written and relative to the last `cd` before it. */
  #wordsOf(command: string): string[] {
    const rules = pathRulesOf(this.folder.cwd);
    const words = splitWords(command).flatMap((word) => [
      word,
      ...(/\s/.test(word) ? splitWords(word) : []),
    ]);
    let place = this.folder.cwd;
    return words.flatMap((word, index) => {
      if (words[index - 1] !== 'cd') return [word, rules.resolve(place, word)];
      place = rules.resolve(place, word);
      return [];
    });
  }

  #absolute(path: string): string {
    const { cwd } = this.folder;
    const rules = pathRulesOf(cwd);
    return rules.resolve(cwd, path).replaceAll(rules.sep, '/');
  }

  async #targetOf(given: string): Promise<string> {
    const { host, cwd } = this.folder;
    const absolute = this.#absolute(given);
    try {
      const inside = await host.disk.placeIn(cwd, absolute);
      if (inside !== null) return inside;
      const [root] = rootedAt(cwd, absolute);
      const real = await host.disk.placeIn(root, absolute);
      return real === null ? absolute : root + real;
    } catch (error) {
      if (error instanceof HostUnreachableError) throw error;
      // A path that cannot be resolved, such as a symlink loop, is taken literally.
      return placeOf(absolute, cwd) ?? absolute;
    }
  }
}

function splitWords(command: string): string[] {
  return [...command.matchAll(shellWord)].map(
    ([, double, single, bare]) => double ?? single ?? bare?.replace(/\\(\W)/g, '$1') ?? '',
  );
}
