import { z } from 'zod';
import { request } from './request';
import type { Session } from './session';
import { count, id, listOf, name, path, sessionId } from './shapes';
import {
  worktreeRepairs,
  type ListedWorktree,
  type RemovalQuestion,
  type WorktreeOffer,
} from './worktree';

export const worktreeRequests = {
  /** Without `connects`, a host that is not connected stays so, and the answer is null. */
  offerWorktree: request({
    workspaceId: id,
    connects: z.boolean(),
  }).returns<WorktreeOffer | null>(),
  /** Forks a session before a sent message, into a worktree that is as the folder then was. */
  tryAgainInWorktree: request({ sessionId, position: count }).returns<Session>(),
  renameBranch: request({ sessionId, branch: name.trim().min(1) }).returns(),
  setUpWorktree: request({ sessionId }).returns(),
  repairWorktree: request({ sessionId, way: z.enum(worktreeRepairs) }).returns(),

  listWorktrees: request({}).returns<readonly ListedWorktree[]>(),
  /** Null while its host is not connected. */
  measureWorktree: request({ worktreeId: id }).returns<number | null>(),
  removeWorktree: request({
    worktreeId: id,
    /** The paths of a question that the user has agreed to lose. */
    agreed: listOf(path),
  }).returns<RemovalQuestion | null>(),
};
