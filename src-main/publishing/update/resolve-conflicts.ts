// Shows an update's conflicts in the conflict view, and writes the user's choices.
import type { Conflict, Resolutions } from '#contract/conflicts';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { sha256 } from '../../base/sha256';
import { noRepository, readCheckout } from '../../git/branch';
import { git } from '../../git/git';
import { listCommits } from '../../git/history';
import type { HostFolder } from '../../hosts/host';
import { getReviewContext } from '../../review/review-context';
import { resolveFile, type Authors } from '../../undo/conflicts/resolve-file';
import type { PublishingParts } from '../publishing-parts';
import { topOf } from '../repository-top';
import {
  conflictedFiles,
  markedHunk,
  type ConflictedFile,
  type StagedSide,
} from './conflicted-files';

interface Resolvable {
  readonly conflicts: readonly Conflict[];
  readonly write: () => Promise<unknown>;
}

export async function readUpdateConflicts(
  parts: PublishingParts,
  { draftId }: Payload<'readUpdateConflicts'>,
): Promise<Conflict[]> {
  const files = await readFiles(getReviewContext(parts, draftId).folder, {});
  return files.flatMap(({ conflicts }) => conflicts);
}

/** Writes nothing if a conflict has no resolution, which means that a file has changed since it was shown. */
export function resolveUpdateConflicts(
  parts: PublishingParts,
  { draftId, resolutions }: Payload<'resolveUpdateConflicts'>,
): Promise<void> {
  const { folder } = getReviewContext(parts, draftId);
  return parts.folderLocks.alone(folder, async () => {
    const files = await readFiles(folder, resolutions);
    const unseen = files.flatMap(({ conflicts }) => conflicts).find(({ key }) => !resolutions[key]);
    if (unseen) throw changed(unseen.path);
    for (const { write } of files) await write();
  });
}

async function readFiles(folder: HostFolder, resolutions: Resolutions): Promise<Resolvable[]> {
  const checkout = await readCheckout(folder);
  if (!checkout) throw await noRepository(folder);
  const top = topOf(folder, checkout);
  // A rebase replays this branch's commits on the other branch, so git calls the other branch “ours”.
  const isSwapped = checkout.operation?.name === 'rebase';
  const [myTip, theirTip] = isSwapped ? ['REBASE_HEAD', 'HEAD'] : ['HEAD', 'MERGE_HEAD'];
  const files: Resolvable[] = [];
  for (const file of await conflictedFiles(top)) {
    if (file.state === 'resolved') continue;
    const [last] = await listCommits(
      top,
      '--max-count=1',
      '--ignore-missing',
      `${myTip}..${theirTip}`,
      '--',
      `:(literal)${file.path}`,
    );
    const authors = {
      mine: 'This branch',
      theirs: last ? `${last.author}, in “${last.subject}”` : 'The incoming commits',
    };
    files.push(
      (file.state === 'marked' ? resolveByHunks : resolveWholeFile)(top, file, {
        authors,
        resolutions,
        isSwapped,
      }),
    );
  }
  return files;
}

interface Resolving {
  readonly authors: Authors;
  readonly resolutions: Resolutions;
  readonly isSwapped: boolean;
}

/**
 * Both sides are read from the markers in the file, so hunks that the user resolved by hand stay resolved.
 */
function resolveByHunks(
  top: HostFolder,
  { path, onDisk }: ConflictedFile,
  { authors, resolutions, isSwapped }: Resolving,
): Resolvable {
  const text = onDisk?.bytes.toString('latin1') ?? '';
  const withHunksAs = (replacement: string): Buffer =>
    Buffer.from(text.replace(markedHunk, replacement), 'latin1');
  const [ours, theirs] = [withHunksAs('$2'), withHunksAs('$3')];
  // Build a base in which each hunk is a marker line. That line differs from both sides, so the
  // merge reports a conflict there.
  const base = withHunksAs(text.includes('\r\n') ? '$1\r\n' : '$1\n');
  const sides = isSwapped ? { mine: theirs, theirs: ours } : { mine: ours, theirs };
  const { bytes, conflicts } = resolveFile({ path, base, ...sides }, authors, resolutions);
  const write = async (): Promise<void> => {
    const isWritten =
      onDisk &&
      bytes &&
      (await top.host.disk.putIfUnchanged(top.cwd, path, onDisk.bytes, {
        bytes,
        mode: onDisk.mode,
      }));
    if (!isWritten) throw changed(path);
  };
  return { conflicts, write };
}

function resolveWholeFile(
  top: HostFolder,
  file: ConflictedFile,
  { authors, resolutions, isSwapped }: Resolving,
): Resolvable {
  const { path, onDisk } = file;
  const [mine, theirs] = isSwapped ? [file.theirs, file.ours] : [file.ours, file.theirs];
  const describe = (side: StagedSide | undefined): string =>
    side ? 'The file as this side changed it' : 'No file';
  const key = sha256(JSON.stringify([path, mine, theirs, onDisk && sha256(onDisk.bytes)]));
  const conflict = {
    key,
    path,
    mine: { author: authors.mine, text: describe(mine) },
    theirs: { author: authors.theirs, text: describe(theirs) },
  };
  const write = async (): Promise<unknown> => {
    const chosen = resolutions[key] === 'theirs' ? theirs : mine;
    const literal = `:(literal)${path}`;
    if (!chosen) return git(top, ['rm', '--quiet', '--force', '--sparse', '--', literal]);
    // If only one side has the file, it is already on disk, with any edit that was made to it since.
    if (!mine || !theirs) return git(top, ['add', '--force', '--sparse', '--', literal]);
    await git(top, ['update-index', '--add', '--cacheinfo', `${chosen.mode},${chosen.id},${path}`]);
    return git(top, ['checkout-index', '--force', '--index', '--', path]);
  };
  return { conflicts: [conflict], write };
}

function changed(path: string): Refused {
  return new Refused('conflict', `${path} has changed since it was shown. Look at it again.`);
}
