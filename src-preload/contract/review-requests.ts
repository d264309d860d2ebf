import { z } from 'zod';
import type { Attachment } from './attachment';
import type { LineAuthor } from './files';
import { limits, panelWidths } from './limits';
import { request } from './request';
import {
  panelTabs,
  type ChangeSummary,
  type FileContent,
  type Listing,
  type SavedReview,
  type Scope,
  type SentComment,
} from './review';
import { count, id, inFolder, listOf, name, path } from './shapes';

const draftId = id;

const scope: z.ZodType<Scope, Scope> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('turn'), turnId: id.optional() }),
  z.object({ kind: z.enum(['session', 'uncommitted', 'branch', 'viewed']) }),
]);

const side = z.object({ id: id.regex(/^[\da-f][\da-f:.]*$/), mode: count }).nullable();

// A file from a checkpoint may lie outside the folder, so its path is only a label.
const filePair = z.union([
  z.object({ path, storeId: id, before: side, after: side }),
  z.object({ path: inFolder, before: side, after: side }),
]);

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

/** The requests of the Changes panel. `draftId` selects the folder in which the draft's session works. */
export const reviewRequests = {
  summarizeChanges: request({ draftId }).returns<ChangeSummary>(),
  listChanges: request({
    draftId,
    scope,
    knownDigest: id.optional(),
    /** Whether to connect to a remote host that is disconnected. */
    connects: z.boolean().optional(),
  }).returns<Listing>(),
  readDiff: request({
    draftId,
    file: filePair,
    /** The user asked to see the file, which raises the size limit to `limits.diffBytes`. */
    isAsked: z.boolean(),
    ignoresSpace: z.boolean(),
  }).returns<FileContent>(),
  /** Resolves each reference to a path in the folder, or to null if there is no such file. */
  locateFiles: request({ draftId, references: listOf(path, 1000) }).returns<(string | null)[]>(),
  /** Opens the folder itself if `path` is omitted. */
  openInEditor: request({ draftId, path: inFolder.optional(), line: count.optional() }).returns(),

  revertChange: request({
    draftId,
    scope,
    /** The file must be listed in `scope`. */
    path,
    /** What the user saw: the file's version, or a hunk and its first line number in the old version. */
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

  listSentComments: request({ draftId }).returns<readonly SentComment[]>(),
  resolveComment: request({ draftId, commentId: id }).returns(),
  markViewed: request({ draftId, file: filePair, isViewed: z.boolean() }).returns(),
  /** Returns null if no turn wrote the line. */
  findTurnOfLine: request({
    draftId,
    file: filePair,
    side: z.enum(['old', 'new']),
    line: count,
  }).returns<LineAuthor | null>(),

  readReview: request({ draftId }).returns<SavedReview>(),
  saveReview: request({ draftId, scope: scope.nullable(), viewed: listOf(z.string()) }).returns(),
  setPanel: request({
    isOpen: z.boolean(),
    tab: z.enum(panelTabs),
    width: z.int().min(panelWidths.least).max(panelWidths.most),
    fillsWindow: z.boolean(),
    listsFiles: z.boolean(),
    isSplit: z.boolean(),
    wraps: z.boolean(),
    ignoresSpace: z.boolean(),
  }).returns(),
};
