import { randomUUID } from 'node:crypto';
import { limits } from '#contract/limits';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { specialModes, versionOf, type ReviewedFile } from '#contract/review';
import { isOutside } from '../base/path-rules';
import type { ChangeEntry, FileChange } from '../checkpoints/change-sets';
import { withGitMode, type Checkpoint, type Version } from '../checkpoints/checkpoint';
import { lineEndsAdapter } from '../checkpoints/store/line-ends';
import type { ObjectStore } from '../checkpoints/store/object-store';
import { readCheckout } from '../git/branch';
import { checkedOut } from '../git/filters';
import { firstLineOf, git } from '../git/git';
import { stampOf } from '../hosts/disk';
import type { HostFolder } from '../hosts/host';
import { newRevert, writeJob, type Job } from '../undo/change-writer';
import { currentVersions } from '../undo/current-versions';
import { defaultTicks, type Destination } from '../undo/proposal';
import { Comparison } from './comparison';
import { innermostFor } from './git-changes';
import { staleDiffError, withoutHunk } from './hunk-reversal';
import { filesIn } from './listing';
import { getReviewContext, type ReviewContext } from './review-context';
import { turnIn } from './turn-changes';
import type { UndoParts } from '../undo/undo-parts';

type Request = Payload<'revertChange'>;

/** A file that is about to be reverted, and the folder as it was captured just now. */
interface Subject {
  readonly folder: HostFolder;
  readonly file: ReviewedFile;
  readonly objects: ObjectStore;
  readonly now: Checkpoint;
  readonly current: Version | null;
}

/** Reverts a whole file or one hunk. The revert is stored as a new change set, so it can be undone. */
export async function revertChange(
  parts: UndoParts,
  request: Request,
): Promise<{ ledgerId: string }> {
  const { draftId, scope } = request;
  const context = getReviewContext(parts, draftId);
  const { sessionId, folder } = context;
  if (!sessionId) {
    throw new Refused(
      'invalid',
      'Reverting needs a session, so that you can undo the revert there. Open or start a session first.',
    );
  }
  const isOfTurns = scope.kind === 'turn' || scope.kind === 'session';
  const storeId =
    (isOfTurns && turnIn(parts, context, scope)?.storeId) ||
    parts.checkpointer.storeFor(context, folder);
  if (!storeId) throw notUndoable('Checkpoints are switched off for this project');

  const key = { sessionId, id: randomUUID() };
  const job: Job = {
    sessionId,
    storeId,
    purpose: { kind: 'revert' },
    async select(destination) {
      const fileChanges = await changesToRevert(parts, context, destination, request);
      return newRevert(key, storeId, fileChanges);
    },
    check({ leftAlone: [obstacle] }) {
      if (obstacle) throw new Refused('conflict', `${obstacle.path}: ${obstacle.reason}.`);
    },
  };
  await writeJob(parts, job, defaultTicks);
  if (!parts.changeSets.find(key)) throw staleDiffError();
  return { ledgerId: key.id };
}

async function changesToRevert(
  parts: UndoParts,
  context: ReviewContext,
  { store: { objects }, folder, now }: Destination,
  { scope, path, drawn }: Request,
): Promise<Omit<ChangeEntry, 'isUndone'>[]> {
  const checkout = await readCheckout(folder, context.startBranch);
  const file = (await filesIn(parts, context, checkout, scope)).find((one) => one.path === path);
  if (!file || file.state || ('version' in drawn && drawn.version !== versionOf(file))) {
    throw staleDiffError();
  }
  // If a turn's list has a file that the checkpoint lacks, an edit call changed a file that checkpoints leave
  // out.
  const isUncaptured =
    !!file.storeId &&
    (isOutside(folder.cwd, path) || !(await objects.files(now, [path])).has(path));
  const wanted = [{ path, from: null, isUncaptured }];
  const current = (await currentVersions(objects, folder.cwd, now, wanted)).get(path) ?? null;
  const subject = { folder, file, objects, now, current };
  await checkCaptured(subject);

  const fileChanges: FileChange[] =
    'version' in drawn
      ? wholeFile(subject, await earlierVersion(subject))
      : [{ path, from: current, to: await withHunkReverted(parts, subject, drawn) }];
  return fileChanges.map((fileChange) => ({ ...fileChange, isUncaptured }));
}

/** Throws unless the new checkpoint holds exactly the version of the file that the user saw. */
async function checkCaptured({ folder, file, current }: Subject): Promise<void> {
  const { path, storeId, before, after } = file;
  if ([before?.mode, after?.mode].includes(specialModes.submodule)) {
    throw notUndoable('Checkpoints do not cover a submodule');
  }
  if (after && !current) throw notUndoable('Checkpoints do not cover this file');
  const isSame =
    storeId || !after ? current?.id === after?.id : await hasStamp(folder, path, after.id);
  if (!isSame) throw staleDiffError();
}

async function hasStamp({ host, cwd }: HostFolder, path: string, stamp: string): Promise<boolean> {
  const info = (await host.disk.inspect(cwd, [path])).get(path);
  return info !== undefined && stampOf(info) === stamp;
}

function wholeFile({ file: { path, oldPath }, current }: Subject, earlier: Version | null) {
  if (!oldPath) return [{ path, from: current, to: earlier }];
  return [
    { path, from: current, to: null },
    { path: oldPath, from: null, to: earlier },
  ];
}

/** Returns the version to revert to. A blob from git gets its filters and the file's line endings. */
async function earlierVersion({
  folder,
  file,
  objects,
  now,
  current,
}: Subject): Promise<Version | null> {
  const { path, oldPath = path, storeId, before } = file;
  if (storeId || !before) return before;
  const mode = withGitMode(current?.mode ?? now.usualMode, before.mode.toString(8));
  const inner = await innermostFor(folder, oldPath);
  const { output } =
    mode === specialModes.link
      ? await git(inner.folder, ['cat-file', 'blob', before.id])
      : await checkedOut(inner.folder, { id: before.id, path: inner.path });

  // Keep the current line endings only if git normalizes them. Otherwise they are part of the diff to revert.
  const adapted = lineEndsAdapter(
    output,
    current ? await objects.read(current.id) : undefined,
  )(output);
  const hashing = ['hash-object', '--stdin', `--path=${inner.path}`];
  const isSameToGit =
    adapted !== output &&
    firstLineOf(await git(inner.folder, hashing, { input: adapted })) === before.id;
  return { id: await objects.add(isSameToGit ? adapted : output), mode };
}

async function withHunkReverted(
  { stores }: UndoParts,
  { folder, file, objects, current }: Subject,
  drawn: Extract<Request['drawn'], { hunk: string }>,
): Promise<Version> {
  const comparison = new Comparison(stores, folder, file, limits.diffBytes);
  const diff = await comparison.lines(drawn.ignoresSpace);
  if (!diff || !current) throw staleDiffError();
  const { output } = await objects.git(['cat-file', 'blob', current.id]);
  return { id: await objects.add(withoutHunk(output, diff, drawn)), mode: current.mode };
}

function notUndoable(reason: string): Refused {
  return new Refused('invalid', `${reason}, so a revert could not be undone. Nothing was changed.`);
}
