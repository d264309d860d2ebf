import { randomUUID } from 'node:crypto';
import { limits } from '#contract/limits';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { specialModes, versionOf, type ReviewedFile, type Scope } from '#contract/review';
import { runnable, type Checkpoint, type Version } from '../../checkpoints/checkpoint';
import type { ObjectStore } from '../../checkpoints/object-store';
import { readCheckout, type Checkout } from '../../git/branch';
import { git } from '../../git/git';
import type { HostFolder } from '../../hosts/host';
import { Proposal } from '../proposal';
import { reachFolder, writePlan, type WritingParts } from '../writing';
import { Comparison } from './comparison';
import { commitBehind, stampOf } from './git-changes';
import { changedSinceDrawn, withoutHunk } from './hunk-reversal';
import { filesIn } from './listing';
import { getPlace, type PlaceParts } from './place';

export type RevertParts = PlaceParts & WritingParts;

type Request = Payload<'revertChange'>;

/** A file that is about to be reverted, and the folder as it was captured just now. */
interface Subject {
  readonly folder: HostFolder;
  readonly file: ReviewedFile;
  readonly objects: ObjectStore;
  readonly now: Checkpoint;
  readonly current: Version | null;
}

/** Takes back a file's changes or one hunk of them. It is written and recorded as an undo is. */
export async function revertChange(
  parts: RevertParts,
  { draftId, scope, path, drawn }: Request,
): Promise<{ ledgerId: string }> {
  const { stores, checkpointer, folderLocks } = parts;
  const place = getPlace(parts, draftId);
  const { sessionId } = place;
  if (!sessionId) {
    throw new Refused('invalid', 'A revert is undone from its session. Open one, or start one.');
  }
  const folder = await reachFolder(parts, sessionId, 'revert');
  const ledgerId = randomUUID();

  await folderLocks.alone(folder, async () => {
    checkpointer.checkNoUnfinishedUndo(folder);
    const checkout = await readCheckout(folder);
    const file = (await filesIn(parts, place, checkout, scope)).find((one) => one.path === path);
    if (!file || file.state || ('version' in drawn && drawn.version !== versionOf(file))) {
      throw changedSinceDrawn();
    }
    const storeId = file.storeId ?? checkpointer.storeFor(place, folder);
    if (!storeId) throw notUndoable('Checkpoints are switched off for this project');

    await stores.use(storeId, folder.host, async (store) => {
      const { objects } = store;
      stores.noteUsed(storeId);
      const now = await store.capture(folder.cwd);
      const current = (await objects.files(now)).get(path) ?? null;
      const subject = { folder, file, objects, now, current };
      await checkCaptured(subject);

      const entries =
        'version' in drawn
          ? wholeFile(subject, await earlierVersion(subject, checkout, scope))
          : [{ path, from: current, to: await withHunkReverted(parts, subject, drawn) }];
      const share = {
        turnId: ledgerId,
        entries: entries.map((entry) => ({ ...entry, isUndone: true })),
        folders: [],
        doubtAbout: () => null,
      };
      // A redo asks no questions, and leaves in the ledger a change that stands and can be undone.
      const isRedo = true;
      const proposal = await Proposal.of(store, folder.cwd, now, [share], isRedo);
      const chosen = proposal.choose({ skipped: [], forced: [] });
      const [obstacle] = chosen.leftAlone;
      if (obstacle) throw new Refused('conflict', `${obstacle.path}: ${obstacle.reason}.`);
      const purpose = { kind: 'revert', storeId, madeFolders: chosen.foldersToMake } as const;
      await writePlan(parts, objects, folder.cwd, { sessionId, storeId, purpose, ...chosen });
    });
  });
  if (!parts.changeLog.find({ sessionId, turnId: ledgerId })) throw changedSinceDrawn();
  return { ledgerId };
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

/** Git's version is taken as a checkout would write it, with its line ends and filters. */
async function earlierVersion(
  { folder, file, objects, now, current }: Subject,
  checkout: Checkout | null,
  { kind }: Scope,
): Promise<Version | null> {
  const { path, oldPath = path, storeId, before, after } = file;
  if (storeId || !before || !checkout) return before;
  const commit = await commitBehind(folder, checkout, kind === 'branch' ? kind : 'uncommitted');
  const { output } = await git(folder, ['cat-file', '--filters', `${commit}:./${oldPath}`]);
  const id = await objects.add(output);

  if (before.mode === specialModes.link) return { id, mode: before.mode };
  if (current && before.mode === after?.mode) return { id, mode: current.mode };
  const plain = current && current.mode !== specialModes.link ? current.mode : now.usualMode;
  return { id, mode: before.mode & 0o100 ? runnable(plain) : plain & ~0o111 };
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
