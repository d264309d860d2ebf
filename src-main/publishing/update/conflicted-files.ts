// Reads the files that a merge or a rebase has left in conflict. Paths are from the repository's root.
import { limits } from '#contract/limits';
import { specialModes } from '#contract/review';
import { entriesIn, git } from '../../git/git';
import type { Entry } from '../../hosts/disk';
import type { HostFolder } from '../../hosts/host';

export interface StagedSide {
  readonly mode: string;
  readonly id: string;
}

export interface ConflictedFile {
  readonly path: string;
  /** In git's own terms: during a rebase, `ours` is the branch that the commits are replayed on. */
  readonly ours: StagedSide | undefined;
  readonly theirs: StagedSide | undefined;
  readonly onDisk: Entry | null;
  /**
   * `marked` has conflict markers. `whole` has none, and needs a choice between whole files, as for
   * a deletion against an edit.
   */
  readonly state: 'marked' | 'whole' | 'resolved';
}

/** Captures our lines and their lines. With `merge.conflictStyle=diff3`, the base's lines lie between them. */
export const markedHunk =
  /^(<{7,})(?: .*)?\r?\n([^]*?)(?:^\|{7,}(?: .*)?\r?\n[^]*?)?^={7,}\r?\n([^]*?)^>{7,}(?: .*)?(?:\r?\n|$)/gm;

export async function conflictedFiles(top: HostFolder): Promise<ConflictedFile[]> {
  const entries = entriesIn(await git(top, ['ls-files', '--unmerged', '-z']));
  const files: ConflictedFile[] = [];
  for (const [path, stages] of Map.groupBy(entries, (entry) => entry.path)) {
    const [ours, theirs] = ['2', '3'].map((wanted) => {
      const [mode, id] = stages.find(({ columns }) => columns[2] === wanted)?.columns ?? [];
      return mode && id ? { mode, id } : undefined;
    });
    const onDisk = await top.host.disk
      .read(top.cwd, path, limits.viewedFileBytes)
      .catch(() => null);
    const file = { path, ours, theirs, onDisk };
    files.push({ ...file, state: await stateOf(top, file) });
  }
  return files;
}

async function stateOf(
  top: HostFolder,
  { path, ours, theirs, onDisk }: Omit<ConflictedFile, 'state'>,
): Promise<ConflictedFile['state']> {
  if (!onDisk) {
    return (await top.host.disk.inspect(top.cwd, [path])).has(path) ? 'whole' : 'resolved';
  }
  if (onDisk.bytes.toString('latin1').search(markedHunk) >= 0) return 'marked';
  if (!ours || !theirs || onDisk.mode === specialModes.link) return 'whole';
  // Git leaves our version on disk, with no markers, if it cannot merge a file line by line.
  const args = ['diff', '--numstat', '--no-ext-diff', '--no-textconv', `:2:${path}`, `:3:${path}`];
  return onDisk.bytes.includes(0) || String((await git(top, args)).output).startsWith('-\t')
    ? 'whole'
    : 'resolved';
}
