import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { Listing, ReviewedFile, Scope } from '#contract/review';
import { KeyedLocks } from '../base/keyed-locks';
import { isOutside } from '../base/path-rules';
import { sha256 } from '../base/sha256';
import { describeError } from '../database/storage-failure';
import { noRepository, readCheckout, type Checkout } from '../git/branch';
import { generatedAmong } from '../git/working-changes';
import { MissingCommandError, type HostFolder } from '../hosts/host';
import { checkFolder } from '../workspaces/workspace-store';
import { changesSince, commitBehind } from './git-changes';
import { getReviewContext, type ReviewContext, type ReviewParts } from './review-context';
import { changesSinceViewed } from './since-viewed';
import { turnChanges } from './turn-changes';

const usuallyGenerated =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum)$|\.(lock|min\.(js|css)|(js|css)\.map|pb\.go)$/;

const refreshes = new KeyedLocks();

/** If the scope cannot be listed, the reason is returned as `problem`, so that the panel can keep polling. */
export function listChanges(
  parts: ReviewParts,
  { draftId, scope, knownDigest, connects }: Payload<'listChanges'>,
): Promise<Listing> {
  const context = getReviewContext(parts, draftId);
  const { folder } = context;
  if (!connects && !parts.hosts.isReachable(folder.host)) {
    throw new Refused('unavailable', 'This project’s host is not connected.');
  }

  return refreshes.hold(`${folder.host.id} ${folder.cwd}`, async () => {
    await checkFolder(folder);
    let checkout: Checkout | null = null;
    let files: ReviewedFile[] = [];
    let problem: string | null = null;
    try {
      checkout = await readCheckout(folder, context.startBranch);
      files = await filesIn(parts, context, checkout, scope);
    } catch (error) {
      const hasNoGit = error instanceof MissingCommandError;
      problem = hasNoGit ? 'Changes need git, which is not installed.' : describeError(error);
    }

    const digest = sha256(JSON.stringify(files));
    const listed =
      digest === knownDigest ? null : JSON.stringify(await arranged(folder, checkout, files));
    return { repository: checkout?.state ?? null, problem, digest, files: listed };
  });
}

export async function filesIn(
  parts: Omit<ReviewParts, 'hosts'>,
  context: ReviewContext,
  checkout: Checkout | null,
  scope: Scope,
): Promise<ReviewedFile[]> {
  if (scope.kind === 'turn' || scope.kind === 'session') return turnChanges(parts, context, scope);
  if (scope.kind === 'viewed') {
    const hasTurns = parts.changeSets.idsWithChanges(context.sessionId ?? '').length > 0;
    const kind = hasTurns || !checkout ? 'session' : 'uncommitted';
    return changesSinceViewed(parts, context, await filesIn(parts, context, checkout, { kind }));
  }
  const { folder } = context;
  if (!checkout) throw await noRepository(folder);
  return changesSince(folder, checkout, await commitBehind(folder, checkout, scope.kind));
}

async function arranged(
  folder: HostFolder,
  checkout: Checkout | null,
  files: readonly ReviewedFile[],
): Promise<ReviewedFile[]> {
  const paths = checkout
    ? files.flatMap(({ path, submodule }) => (isOutside(folder.cwd, path) || submodule ? [] : path))
    : [];
  const marked = await generatedAmong(folder, paths);
  return files
    .map((file) =>
      marked.has(file.path) || usuallyGenerated.test(file.path)
        ? { ...file, isGenerated: true }
        : file,
    )
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}
