// Which files a tool call names.
import { pathRulesOf, placeOf, rootedAt } from '../../base/path-rules';
import { withAncestors } from '../../base/relative-paths';
import { folded } from '../../checkpoints/capture/spelling';
import type { Pair } from '../../checkpoints/paired-changes';
import { HostUnreachableError, type HostFolder } from '../../hosts/host';
import { commandOf, isEdit, type Call } from './call-log';

const shellWord = /"([^"]*)"|'([^']*)'|((?:\\.|[^\s"'`;&|<>()=,])+)/g;

/** Reads the paths in one turn's calls, which may be relative, absolute, or lead through a link. */
export class NamedFiles {
  /** By the path as the agent gave it: where a write to it lands, as a change's path. */
  readonly #targets = new Map<string, string>();
  readonly #keys = new WeakMap<Call, ReadonlySet<string>>();

  constructor(private readonly folder: HostFolder) {}

  /** Call it before asking about these calls. */
  async resolve(calls: readonly Call[]): Promise<void> {
    for (const given of calls.filter(isEdit).flatMap(({ paths }) => paths)) {
      if (!this.#targets.has(given)) this.#targets.set(given, await this.#targetOf(given));
    }
  }

  targetsOf({ paths }: Call): string[] {
    return paths.flatMap((given) => this.#targets.get(given) ?? []);
  }

  /** The same for every spelling of a file's path, whichever folder that path starts from. */
  keyOf(path: string): string {
    return folded(this.#absolute(path));
  }

  /** The changes that an edit call reported for a file. */
  diffsFor({ diffs }: Call, key: string): Call['diffs'] {
    return diffs.filter(({ path }) => this.keyOf(this.#targets.get(path) ?? path) === key);
  }

  /**
   * A command's word for a folder names only the files that were deleted from it. Otherwise `npm test`
   * would name whatever the user saves in the folder `test`.
   */
  names(call: Call, key: string, { after }: Pick<Pair, 'after'>): boolean {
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

  /** Each word of a command, from the folder and from wherever a `cd` before it went. */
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
      // A path that cannot be followed, such as a loop of links, still names the file at that path.
      return placeOf(absolute, cwd) ?? absolute;
    }
  }
}

function splitWords(command: string): string[] {
  return [...command.matchAll(shellWord)].map(
    ([, double, single, bare]) => double ?? single ?? bare?.replace(/\\(\W)/g, '$1') ?? '',
  );
}
