import {
  ancestorsOf,
  nameOf,
  outermostFirst,
  parentOf,
  withAncestors,
} from '../../base/relative-paths';
import type { FileInfo } from '../../hosts/disk';
import type { HostFolder } from '../../hosts/host';
import { LastingGap, type LeftOut } from '../checkpoint';
import type { IgnoreRules } from './ignore-rules';
import type { CheckpointLimits } from '../limits';
import { dropMisspelled, hasSeveralCompositions } from './spelling';

export interface SurveyParts {
  readonly folder: HostFolder;
  readonly rules: IgnoreRules;
  readonly limits: CheckpointLimits;
  /** Where Holdfast's own files lie in the folder, if they do. */
  readonly ownPlace: string | null;
  /** Those of the paths to look at that the store's index holds. */
  readonly indexed: ReadonlySet<string>;
  /** How much the index holds besides them. */
  readonly held: { readonly files: number; readonly bytes: number };
  readonly foldsNames: boolean;
  /** Set for a partial capture: how much it may add, and the files that cost nothing to keep. */
  readonly allowance: {
    readonly files: number;
    readonly bytes: number;
    readonly stored: ReadonlySet<string>;
  } | null;
}

/** Sorts paths, and all that lies beneath them, into what a checkpoint covers and what it leaves out. */
export class Survey {
  readonly covered = new Map<string, FileInfo>();
  readonly leftOut = new Map<string, LeftOut>();
  /** Every folder that it met. */
  readonly folders = new Map<string, FileInfo>();
  bytes = 0;
  readonly #spent = { files: 0, bytes: 0 };
  readonly #ignored = new Set<string>();
  readonly #judged = new Set<string>();

  constructor(private readonly parts: SurveyParts) {}

  /** It goes down a level at a time, so as never to enter an ignored folder, and to ask git seldom. */
  async lookAt(paths: Iterable<string>): Promise<void> {
    const { host, cwd } = this.parts.folder;
    for (let level = new Set(paths); level.size > 0;) {
      const { found, respelled } = await this.#find(level);
      const tracked = await this.#meetRepositories(found);
      await this.#learnIgnored(found);
      const toEnter = this.#inOrder(found).flatMap(([path, facts]) =>
        this.#place(path, facts) ? path : [],
      );
      if (!this.parts.allowance) this.#checkRoom();
      level = new Set([...tracked, ...respelled, ...(await host.disk.list(cwd, toEnter))]);
    }
  }

  /** An allowance goes to the files that were covered before, and then to the smallest. */
  #inOrder(found: ReadonlyMap<string, FileInfo>): [string, FileInfo][] {
    const { allowance, indexed } = this.parts;
    if (!allowance) return [...found];
    return [...found].sort(
      ([a, one], [b, other]) =>
        Number(indexed.has(b)) - Number(indexed.has(a)) || one.size - other.size,
    );
  }

  /**
   * The paths that exist and are reached through real folders, and any `.git` on their way. Git may
   * spell a name otherwise than its folder does, and `respelled` then has the folder's spelling.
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
    const isSuspect = this.parts.foldsNames ? undefined : hasSeveralCompositions;
    const respelled = await dropMisspelled(this.parts.folder, answers, isSuspect);

    const found = new Map<string, FileInfo>();
    for (const path of asked) {
      const facts = answers.get(path);
      if (parentOf(path) !== '' && !this.folders.has(parentOf(path))) continue;
      if (facts?.kind === 'folder') {
        this.folders.set(path, facts);
        // What it holds only seems to be absent.
        if (!facts.isReadable) this.leftOut.set(path, { reason: 'unreadable' });
      }
      if (facts && wanted.has(path)) found.set(path, facts);
      // A name that is not UTF-8 does not survive being read as text.
      const isGarbled = !facts && path.includes('\uFFFD') && !this.parts.indexed.has(path);
      if (isGarbled) this.leftOut.set(path, { reason: 'unreadable' });
    }
    return { found, respelled: respelled.filter((path) => !found.has(path)) };
  }

  async #meetRepositories(found: ReadonlyMap<string, FileInfo>): Promise<string[]> {
    const { rules } = this.parts;
    const tracked: string[][] = [];
    for (const [path, { kind }] of found) {
      if (isGitFolder(path)) tracked.push(await rules.meetNested(parentOf(path)));
      // A submodule may lie in an ignored folder, which is not entered.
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

  /** Returns whether it is a folder to go into. */
  #place(path: string, facts: FileInfo): boolean {
    const { indexed, rules, limits, ownPlace } = this.parts;
    const isFolder = facts.kind === 'folder';
    const isTracked = !isFolder && rules.isTracked(path);
    const isIgnored = this.#ignored.has(path) && !isTracked;
    const ignoredFolder = isIgnored && ancestorsOf(path).find((one) => this.#ignored.has(one));
    const leave = (reason: LeftOut['reason'], at = path): false => {
      const hasStamp = at === path && !isFolder && reason !== 'repository';
      this.leftOut.set(at, {
        reason,
        ...(hasStamp && { stamp: `${facts.size} ${facts.modifiedAt}` }),
      });
      return false;
    };

    if (isGitFolder(path)) return leave('repository');
    if (path === ownPlace) return leave('own');
    if (facts.kind === 'other' || this.covered.has(path)) return false;
    if (ignoredFolder && (isFolder || !indexed.has(path))) return leave('ignored', ignoredFolder);
    if (isIgnored && (isFolder || facts.size > limits.ignoredFileBytes)) return leave('ignored');
    if (!facts.isReadable) return leave('unreadable');
    if (!isFolder && facts.size > limits.fileBytes) return leave('large');
    if (!this.#spendOn(path, isFolder ? 0 : facts.size)) return leave('limit');
    if (isFolder) return true;

    // A nested repository may have turned out to track it.
    this.leftOut.delete(path);
    this.covered.set(path, facts);
    this.bytes += facts.size;
    return false;
  }

  /** False if a partial capture has no allowance left for it. */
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
      throw new LastingGap(
        'This folder holds more than 200,000 files or 2 GB that are not ignored.',
      );
    }
  }
}

function isGitFolder(path: string): boolean {
  return nameOf(path).toLowerCase() === '.git';
}
