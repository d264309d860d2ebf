// Stores the version of each file that the user marked as viewed, and lists the changes since for
// the scope "Since I looked".
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { ReviewedFile } from '#contract/review';
import { inFolder } from '#contract/shapes';
import { isOutside } from '../base/path-rules';
import { idsOf, withCounts } from '../checkpoints/version-pairs';
import { stampOf } from '../hosts/disk';
import { currentVersions, storeSingleFile } from '../undo/current-versions';
import { isChange } from '../undo/net-changes';
import { getReviewContext, type ReviewContext, type ReviewParts } from './review-context';
import { ReviewStore } from './review-store';

/** Stores the version that the user saw. A file that has changed again since keeps its earlier mark. */
export async function markViewed(
  parts: ReviewParts,
  { draftId, file, isViewed }: Payload<'markViewed'>,
): Promise<void> {
  const { stores, checkpointer } = parts;
  const reviews = new ReviewStore(parts.database);
  const { path, after } = file;
  if (!isViewed) return reviews.setMark(draftId, path, null);
  const context = getReviewContext(parts, draftId);
  const { host, cwd } = context.folder;
  // A marked file is later read from disk, so skip any path outside the folder. A checkpoint can
  // list such paths.
  if (isOutside(cwd, path) || !inFolder.safeParse(path).success) return;
  const storeId = checkpointer.storeFor(context, context.folder);
  if (!storeId) return;
  if (!after || ('storeId' in file && file.storeId === storeId)) {
    return reviews.setMark(draftId, path, { storeId, version: after });
  }
  if ('storeId' in file) return;

  await stores.use(storeId, host, async ({ objects }) => {
    stores.noteUsed(storeId);
    const version = await storeSingleFile(objects, cwd, path, stores.limits.fileBytes);
    const info = (await host.disk.inspect(cwd, [path])).get(path);
    if (version && info && stampOf(info) === after.id) {
      reviews.setMark(draftId, path, { storeId, version });
    }
  });
}

/** A file with a mark is compared with that mark. Any other file in `unmarked` shows its whole change. */
export async function changesSinceViewed(
  parts: Omit<ReviewParts, 'hosts'>,
  context: ReviewContext,
  unmarked: readonly ReviewedFile[],
): Promise<ReviewedFile[]> {
  const { folder, draftId } = context;
  const storeId = parts.checkpointer.storeFor(context, folder);
  if (!storeId) {
    throw new Refused(
      'invalid',
      'This scope needs checkpoints, which are switched off for this project.',
    );
  }
  const marks = new ReviewStore(parts.database).marksOf(draftId, storeId);
  if (marks.size === 0) return [...unmarked];

  return parts.stores.use(storeId, folder.host, async (store) => {
    const { checkpoint } = await store.folder(folder.cwd).captureWhatFits();
    const wanted = [...marks].map(([path, from]) => ({ path, from, isUncaptured: true }));
    const current = await currentVersions(store.objects, folder.cwd, checkpoint, wanted);
    const pairs = [...marks].map(([path, before]) => ({
      path,
      before,
      after: current.get(path) ?? null,
    }));
    const files = await withCounts(store.objects, pairs.filter(isChange));
    store.pinned.set(`viewed ${folder.cwd}`, () => ({ trees: [], contents: files.flatMap(idsOf) }));
    return [
      ...files.map((file) => ({ ...file, storeId })),
      ...unmarked.filter(({ path }) => !marks.has(path)),
    ];
  });
}
