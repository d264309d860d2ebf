import { z } from 'zod';
import type { Conflict } from './conflicts';
import type { DraftAction, Lease, PullRequestText, Standing } from './landing';
import { limits } from './limits';
import type { Operation } from './operation';
import { request } from './request';
import type { CommitDraft } from './review';
import { id, listOf, name, path, resolutions } from './shapes';

const draftId = id;
const commitId = z.string().regex(/^[\da-f]{40,64}$/);
const message = z.string().max(limits.draftCharacters);
const action = { requestId: id, draftId };
/** The action is refused unless the folder is still on the branch that the user saw. */
const onBranch = { ...action, branch: name };
const atCommit = { ...onBranch, head: commitId };
const pullRequestText = { title: z.string().max(256), body: message };

/** An action that was started from a draft has no operation. */
type Started = Operation | null;

/** The requests that commit, push, update and merge a branch. `draftId` selects the folder. */
export const landingRequests = {
  /**
   * Returns null for a folder outside git, or on a host that is not connected. A fetch or pull
   * request poll that is due runs afterwards, and ends with a `standing` event. With `fetches`, the
   * reply waits for a fetch.
   */
  readStanding: request({ draftId, fetches: z.boolean().optional() }).returns<Standing | null>(),

  prepareCommit: request({ draftId }).returns<CommitDraft>(),
  saveCommitMessage: request({ draftId, message }).returns(),
  commit: request({
    ...onBranch,
    message: z.string(),
    files: listOf(z.object({ path, version: z.string() })),
    pushes: z.boolean().optional(),
  }).returns<Started>(),
  /** Applies the ticked files as `applyUndo` does, and commits them in the project folder. */
  applyAndCommit: request({
    ...action,
    /** The project folder's branch, as it was shown. */
    branch: z.string().optional(),
    message: z.string(),
    shown: listOf(path),
    skipped: listOf(path),
    forced: listOf(id),
    resolutions: resolutions.optional(),
  }).returns<Started>(),

  prepareLease: request({ draftId, branch: name }).returns<Lease>(),
  /** With `lease`, replaces the remote branch, provided that the remote branch is still at that commit. */
  push: request({
    ...onBranch,
    head: commitId.optional(),
    lease: commitId.optional(),
  }).returns<Started>(),

  /**
   * `commit` is the incoming commit that the user saw. Nothing runs if the update would overwrite ignored
   * files that are not in `overwritten`. Those are returned, for the user to agree to.
   */
  updateBranch: request({ ...atCommit, commit: commitId, overwritten: listOf(path) }).returns<{
    readonly operation: Started;
    readonly ignored: readonly string[];
  }>(),
  readUpdateConflicts: request({ draftId }).returns<readonly Conflict[]>(),
  resolveUpdateConflicts: request({ draftId, resolutions }).returns(),
  finishLanding: request({
    ...action,
    token: id,
    way: z.enum(['continue', 'abort']),
  }).returns<Started>(),
  /** With a `message`, squashes the branch into one commit. */
  mergeBranch: request({
    ...atCommit,
    base: commitId,
    message: z.string().nullable(),
  }).returns<Started>(),

  /** Returns null if `gh` cannot be used, after opening the host's page for a new pull request. */
  preparePullRequest: request({ draftId, branch: name }).returns<
    (PullRequestText & { readonly base: string; readonly isKept: boolean }) | null
  >(),
  savePullRequestText: request({ draftId, branch: name, ...pullRequestText }).returns(),
  createPullRequest: request({ ...atCommit, ...pullRequestText }).returns<Started>(),
  /** The text of an attachment for the agent. */
  describePullRequest: request({ draftId, what: z.enum(['checks', 'comments']) }).returns<string>(),

  /** Has the session's agent draft a message for these uncommitted files, or else for the whole branch. */
  writeMessage: request({
    draftId,
    paths: listOf(path).nullable(),
    purpose: z.enum(['commit', 'pull-request']),
  }).returns<string>(),
  stopWritingMessage: request({ draftId }).returns(),

  readDraftAction: request({ workspaceId: id }).returns<DraftAction | null>(),
  /** With `terminalId`, runs the action again in a terminal. Otherwise stops it, or dismisses it if it has ended. */
  changeDraftAction: request({
    workspaceId: id,
    actionId: id,
    terminalId: id.optional(),
  }).returns(),
};
