import { randomUUID } from 'node:crypto';
import { limits } from '#contract/limits';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { specialModes, versionOf, type ReviewedFile } from '#contract/review';
import { isOutside } from '../base/path-rules';
import type { Entry, FileChange } from '../checkpoints/change-sets';
import { withGitMode, type Checkpoint, type Version } from '../checkpoints/checkpoint';
import { lineEndsAdapter } from '../checkpoints/store/line-ends';
import type { ObjectStore } from '../checkpoints/store/object-store';
import { readCheckout } from '../git/branch';
import { checkedOut } from '../git/filters';
import { firstLineOf, git } from '../git/git';
import { stampOf } from '../hosts/disk';
import type { HostFolder } from '../hosts/host';
import { writeJob, type Job, type WriterParts } from '../undo/change-writer';
import { currentVersions } from '../undo/current-versions';
import { defaultTicks, type Scene } from '../undo/proposal';
import { Comparison } from './comparison';
import { innermostFor } from './git-changes';
import { changedSinceDrawn, withoutHunk } from './hunk-reversal';
import { filesIn } from './listing';
import { getPlace, type Place, type PlaceParts } from './place';
import { turnIn } from './turn-changes';

export type RevertParts = PlaceParts & WriterParts;

type Request = Payload<'revertChange'>;

/** A file that is about to be reverted, and the folder as it was captured just now. */
interface Subject {
  readonly folder: HostFolder;
  readonly file: ReviewedFile;
  readonly objects: ObjectStore;
  readonly now: Checkpoint;
  readonly current: Version | null;
}

/** Takes back a file's changes or one hunk of them, as a new change set that can be undone. */
export async function revertChange(
  parts: RevertParts,
  request: Request,
): Promise<{ ledgerId: string }> {
  const { draftId, scope } = request;
  const place = getPlace(parts, draftId);
  const { sessionId, folder } = place;
  if (!sessionId) {
    throw new Refused('invalid', 'A revert is undone from its session. Open one, or start one.');
  }
  const isOfTurns = scope.kind === 'turn' || scope.kind === 'session';
  const storeId =
    (isOfTurns && turnIn(parts, place, scope)?.storeId) ||
    parts.checkpointer.storeFor(place, folder);
  if (!storeId) throw notUndoable('Checkpoints are switched off for this project');

  const key = { sessionId, id: randomUUID() };
  const job: Job = {
    sessionId,
    storeId,
    purpose: { kind: 'revert' },
    async select(scene) {
      const shifts = await shiftsFor(parts, place, scene, request);
      const entries = shifts.map((shift) => ({ ...shift, isUndone: true }));
      const created = { ...key, kind: 'revert', storeId, entries, folders: [] } as const;
      return { created, shares: [{ changeSet: created }], direction: 'forward' };
    },
    check({ leftAlone: [obstacle] }) {
      if (obstacle) throw new Refused('conflict', `${obstacle.path}: ${obstacle.reason}.`);
    },
  };
  await writeJob(parts, job, defaultTicks);
  if (!parts.changeSets.find(key)) throw changedSinceDrawn();
  return { ledgerId: key.id };
}

async function shiftsFor(
  parts: RevertParts,
  place: Place,
  { store: { objects }, folder, now }: Scene,
  { scope, path, drawn }: Request,
): Promise<Omit<Entry, 'isUndone'>[]> {
  const checkout = await readCheckout(folder, place.began);
  const file = (await filesIn(parts, place, checkout, scope)).find((one) => one.path === path);
  if (!file || file.state || ('version' in drawn && drawn.version !== versionOf(file))) {
    throw changedSinceDrawn();
  }
  // A turn's listing has a file that the checkpoint lacks only if an edit changed that in an ignored place.
  const isUncaptured =
    !!file.storeId &&
    (isOutside(folder.cwd, path) || !(await objects.files(now, [path])).has(path));
  const wanted = [{ path, from: null, isUncaptured }];
  const current = (await currentVersions(objects, folder.cwd, now, wanted)).get(path) ?? null;
  const subject = { folder, file, objects, now, current };
  await checkCaptured(subject);

  const shifts: FileChange[] =
    'version' in drawn
      ? wholeFile(subject, await earlierVersion(subject))
      : [{ path, from: current, to: await withHunkReverted(parts, subject, drawn) }];
  return shifts.map((shift) => ({ ...shift, isUncaptured }));
}

/** Throws unless the checkpoint holds the very file that was listed. */
async function checkCaptured({ folder, file, current }: Subject): Promise<void> {
  const { path, storeId, before, after } = file;
  if ([before?.mode, after?.mode].includes(specialModes.submodule)) {
    throw notUndoable('Checkpoints do not cover a submodule');
  }
  if (after && !current) throw notUndoable('Checkpoints do not cover this file');
  const isSame =
    storeId || !after ? current?.id === after?.id : await hasStamp(folder, path, after.id);
  if (!isSame) throw changedSinceDrawn();
}

async function hasStamp({ host, cwd }: HostFolder, path: string, stamp: string): Promise<boolean> {
  const facts = (await host.disk.inspect(cwd, [path])).get(path);
  return facts !== undefined && stampOf(facts) === stamp;
}

function wholeFile({ file: { path, oldPath }, current }: Subject, earlier: Version | null) {
  if (!oldPath) return [{ path, from: current, to: earlier }];
  return [
    { path, from: current, to: null },
    { path: oldPath, from: null, to: earlier },
  ];
}

/** Git's version is taken as a checkout would write it, and with the line ends that the file has now. */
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

  // If git converts no line ends here, a change of them is part of the diff, and is reverted too.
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
  { stores }: RevertParts,
  { folder, file, objects, current }: Subject,
  drawn: Extract<Request['drawn'], { hunk: string }>,
): Promise<Version> {
  const comparison = new Comparison(stores, folder, file, limits.diffBytes);
  const diff = await comparison.lines(drawn.ignoresSpace);
  if (!diff || !current) throw changedSinceDrawn();
  const { output } = await objects.git(['cat-file', 'blob', current.id]);
  return { id: await objects.add(withoutHunk(output, diff, drawn)), mode: current.mode };
}

function notUndoable(reason: string): Refused {
  return new Refused('invalid', `${reason}, so a revert could not be undone. Nothing was changed.`);
}
