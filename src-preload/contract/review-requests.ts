import { z } from 'zod';
import type { Attachment } from './attachment';
import { limits, panelWidths } from './limits';
import type { Operation } from './operation';
import { request } from './request';
import type { CommitDraft, FileContent, ChangeSummary, KeptReview, Listing, Scope } from './review';
import { count, id, listOf, name, path } from './shapes';

const draftId = id;

const scope: z.ZodType<Scope, Scope> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('turn'), turnId: id.optional() }),
  z.object({ kind: z.enum(['session', 'uncommitted', 'branch']) }),
]);

const inFolder = path.refine(
  (given) => given.split('/').every((one) => !['', '.', '..'].includes(one)),
  'It has to be a path inside the folder',
);

const side = z.object({ id: id.regex(/^[\da-f][\da-f:.]*$/), mode: count }).nullable();

const comment = z.object({
  id,
  path,
  side: z.enum(['old', 'new']),
  line: count,
  code: listOf(z.string(), limits.commentedLines),
  replaced: listOf(z.string(), limits.commentedLines),
  around: listOf(z.string(), 6),
  text: z.string(),
  isOpen: z.boolean(),
  isOutdated: z.boolean(),
});

/** It acts once for its request id, and only while the folder is on the branch that was shown. */
const onBranch = { requestId: id, draftId, branch: name };

/** The requests of the Changes panel. A draft stands for the folder that its session works in. */
export const reviewRequests = {
  summarizeChanges: request({ draftId }).returns<ChangeSummary>(),
  listChanges: request({
    draftId,
    scope,
    /** A file to list even if it has no changes. */
    also: inFolder.optional(),
    knownDigest: id.optional(),
    /** Without this, a host that is not connected stays so. */
    connects: z.boolean().optional(),
  }).returns<Listing>(),
  readDiff: request({
    draftId,
    // A stored file may lie outside the folder, and its path is then only its name.
    file: z.union([
      z.object({ path, storeId: id, before: side, after: side }),
      z.object({ path: inFolder, before: side, after: side }),
    ]),
    /** Without this, a large one is not read. */
    isAsked: z.boolean(),
    ignoresSpace: z.boolean(),
  }).returns<FileContent>(),
  /** For each, its path in the folder, or null if it names no file there. */
  locateFiles: request({ draftId, references: listOf(path, 1000) }).returns<(string | null)[]>(),
  /** With no path, the folder itself. */
  openInEditor: request({ draftId, path: inFolder.optional(), line: count.optional() }).returns(),

  revertChange: request({
    draftId,
    scope,
    /** It has to be one that the scope lists. */
    path,
    /** The file's version as it was drawn, or the hunk and its first number in the earlier version. */
    drawn: z.union([
      z.strictObject({ version: name }),
      z.strictObject({ hunk: z.string(), line: count, ignoresSpace: z.boolean() }),
    ]),
  }).returns<{ readonly ledgerId: string }>(),
  saveComments: request({
    attachmentId: id,
    name,
    comments: listOf(comment),
  }).returns<Attachment>(),

  readReview: request({ draftId }).returns<KeptReview>(),
  keepReview: request({ draftId, scope: scope.nullable(), viewed: listOf(z.string()) }).returns(),
  setPanel: request({
    isOpen: z.boolean(),
    width: z.int().min(panelWidths.least).max(panelWidths.most),
    fillsWindow: z.boolean(),
    listsFiles: z.boolean(),
    isSplit: z.boolean(),
    wraps: z.boolean(),
    ignoresSpace: z.boolean(),
  }).returns(),

  prepareCommit: request({ draftId }).returns<CommitDraft>(),
  saveCommitMessage: request({
    draftId,
    message: z.string().max(limits.draftCharacters),
  }).returns(),
  commit: request({
    ...onBranch,
    message: z.string(),
    files: listOf(z.object({ path, version: name })),
  }).returns<Operation>(),
  push: request(onBranch).returns<Operation>(),
  /** Null if it opened the host's page, and ran nothing. */
  createPullRequest: request(onBranch).returns<Operation | null>(),
};
