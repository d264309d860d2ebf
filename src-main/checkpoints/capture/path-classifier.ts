import {
  ancestorsOf,
  nameOf,
  outermostFirst,
  parentOf,
  withAncestors,
} from '../../base/relative-paths';
import type { FileInfo } from '../../hosts/disk';
import type { HostFolder } from '../../hosts/host';
import { CheckpointsUnavailableError, type LeftOut } from '../checkpoint';
import type { IgnoreRules } from './ignore-rules';
import type { CheckpointLimits } from '../limits';
import { dropInexactNames, hasSeveralUnicodeForms } from './name-folding';

export interface ClassifierOptions {
  readonly folder: HostFolder;
  readonly rules: IgnoreRules;
  readonly limits: CheckpointLimits;
  /** The path of Holdfast's data inside the captured folder, or null if the data is elsewhere. */
  readonly dataFolderPath: string | null;
  /** The paths to classify that are already in the store's index. */
  readonly indexed: ReadonlySet<string>;
  /** The number and size of all the other files in the store's index. */
  readonly held: { readonly files: number; readonly bytes: number };
  readonly foldsNames: boolean;
  /** Set for a partial capture: how much may be added, and which files are already stored. */
  readonly allowance: {
    readonly files: number;
    readonly bytes: number;
    readonly stored: ReadonlySet<string>;
  } | null;
}

/** Walks paths recursively, and decides which files a checkpoint covers and which it leaves out. */
export class PathClassifier {
  readonly covered = new Map<string, FileInfo>();
  readonly leftOut = new Map<string, LeftOut>();
  readonly folders = new Map<string, FileInfo>();
  bytes = 0;
  readonly #spent = { files: 0, bytes: 0 };
  readonly #ignored = new Set<string>();
  readonly #judged = new Set<string>();

  constructor(private readonly parts: ClassifierOptions) {}

  /** Walks breadth first, so that one run of git checks a whole level and no ignored folder is entered. */
  async classify(paths: Iterable<string>): Promise<void> {
    const { host, cwd } = this.parts.folder;
    for (let level = new Set(paths); level.size > 0;) {
      const { found, respelled } = await this.#find(level);
      const tracked = await this.#findNestedRepositories(found);
      await this.#learnIgnored(found);
      const toEnter = this.#inOrder(found).flatMap(([path, info]) =>
        this.#place(path, info) ? path : [],
      );
      if (!this.parts.allowance) this.#checkRoom();
      level = new Set([...tracked, ...respelled, ...(await host.disk.list(cwd, toEnter))]);
    }
  }

  /** A partial capture spends its allowance on previously covered files first, then on the smallest. */
  #inOrder(found: ReadonlyMap<string, FileInfo>): [string, FileInfo][] {
    const { allowance, indexed } = this.parts;
    if (!allowance) return [...found];
    return [...found].sort(
      ([a, one], [b, other]) =>
        Number(indexed.has(b)) - Number(indexed.has(a)) || one.size - other.size,
    );
  }

  /**
   * Returns the paths that exist and do not lead through a symlink, plus any `.git` in their parent folders.
   * Where a path differs from its directory entry in case or normalization, `respelled` has the entry's name.
   */
  async #find(
    paths: ReadonlySet<string>,
  ): Promise<{ found: Map<string, FileInfo>; respelled: string[] }> {
    const { host, cwd } = this.parts.folder;
    const parents = new Set([...paths].map(parentOf));
    const onTheWay = new Set([...parents].flatMap(withAncestors));
    const unmet = [...onTheWay].filter((path) => path !== '' && !this.folders.has(path));
    const wanted = new Set([...paths, ...unmet.map((path) => `${path}/.git`)]);
    const asked = outermostFirst(new Set([...wanted, ...unmet]));
    const answers = await host.disk.inspect(cwd, asked);
    const isSuspect = this.parts.foldsNames ? undefined : hasSeveralUnicodeForms;
    const respelled = await dropInexactNames(this.parts.folder, answers, isSuspect);

    const found = new Map<string, FileInfo>();
    for (const path of asked) {
      const info = answers.get(path);
      if (parentOf(path) !== '' && !this.folders.has(parentOf(path))) continue;
      if (info?.kind === 'folder') {
        this.folders.set(path, info);
        // The files in an unreadable folder must not be mistaken for deleted files.
        if (!info.isReadable) this.leftOut.set(path, { reason: 'unreadable' });
      }
      if (info && wanted.has(path)) found.set(path, info);
      // A file name that is not valid UTF-8 is decoded with U+FFFD in it, and then cannot be found on disk.
      const isGarbled = !info && path.includes('\uFFFD') && !this.parts.indexed.has(path);
      if (isGarbled) this.leftOut.set(path, { reason: 'unreadable' });
    }
    return { found, respelled: respelled.filter((path) => !found.has(path)) };
  }

  async #findNestedRepositories(found: ReadonlyMap<string, FileInfo>): Promise<string[]> {
    const { rules } = this.parts;
    const tracked: string[][] = [];
    for (const [path, { kind }] of found) {
      if (isGitFolder(path)) tracked.push(await rules.addNestedRepository(parentOf(path)));
      // The walk skips ignored folders, so a submodule inside one has to be checked by name.
      else if (kind === 'folder' && rules.isTracked(path)) tracked.push([`${path}/.git`]);
    }
    return tracked.flat();
  }

  async #learnIgnored(found: ReadonlyMap<string, FileInfo>): Promise<void> {
    const { indexed, limits, rules } = this.parts;
    const asked = new Set<string>();
    for (const [path, { kind, size }] of found) {
      const staysCovered =
        indexed.has(path) && kind !== 'folder' && size <= limits.ignoredFileBytes;
      if (staysCovered || isGitFolder(path)) continue;
      for (let at = path; at && !asked.has(at) && !this.#judged.has(at); at = parentOf(at)) {
        asked.add(at);
      }
    }
    for (const path of await rules.matching([...asked])) this.#ignored.add(path);
    for (const path of asked) this.#judged.add(path);
  }

  /** Records the path as covered or left out. Returns true for a folder that the walk should enter. */
  #place(path: string, info: FileInfo): boolean {
    const { indexed, rules, limits, dataFolderPath } = this.parts;
    const isFolder = info.kind === 'folder';
    const isTracked = !isFolder && rules.isTracked(path);
    const isIgnored = this.#ignored.has(path) && !isTracked;
    const ignoredFolder = isIgnored && ancestorsOf(path).find((one) => this.#ignored.has(one));
    const leave = (reason: LeftOut['reason'], at = path): false => {
      const hasStamp = at === path && !isFolder && reason !== 'repository';
      this.leftOut.set(at, {
        reason,
        ...(hasStamp && { stamp: `${info.size} ${info.modifiedAt}` }),
      });
      return false;
    };

    if (isGitFolder(path)) return leave('repository');
    if (path === dataFolderPath) return leave('own');
    if (info.kind === 'other' || this.covered.has(path)) return false;
    if (ignoredFolder && (isFolder || !indexed.has(path))) return leave('ignored', ignoredFolder);
    if (isIgnored && (isFolder || info.size > limits.ignoredFileBytes)) return leave('ignored');
    if (!info.isReadable) return leave('unreadable');
    if (!isFolder && info.size > limits.fileBytes) return leave('large');
    if (!this.#spendOn(path, isFolder ? 0 : info.size)) return leave('limit');
    if (isFolder) return true;

    // The file may have been left out as ignored before the nested repository that tracks it was found.
    this.leftOut.delete(path);
    this.covered.set(path, info);
    this.bytes += info.size;
    return false;
  }

  /** Charges a file to a partial capture's allowance. Returns false if the file does not fit. */
  #spendOn(path: string, bytes: number): boolean {
    const { allowance, indexed } = this.parts;
    if (!allowance || allowance.stored.has(path)) return true;
    const files = this.#spent.files + (indexed.has(path) ? 0 : 1);
    if (files > allowance.files || this.#spent.bytes + bytes > allowance.bytes) return false;
    this.#spent.files = files;
    this.#spent.bytes += bytes;
    return true;
  }

  #checkRoom(): void {
    const { held, limits } = this.parts;
    if (
      held.files + this.covered.size > limits.folderFiles ||
      held.bytes + this.bytes > limits.folderBytes
    ) {
      throw new CheckpointsUnavailableError(
        'This folder holds more than 200,000 files or 2 GB that are not ignored.',
      );
    }
  }
}

function isGitFolder(path: string): boolean {
  return nameOf(path).toLowerCase() === '.git';
}
