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
  /** Returns null if the host is disconnected and `connects` is false. */
  offerWorktree: request({
    workspaceId: id,
    connects: z.boolean(),
  }).returns<WorktreeOffer | null>(),
  /** Forks a session before a sent message, into a worktree with the files as they were then. */
  tryAgainInWorktree: request({ sessionId, position: count }).returns<Session>(),
  renameBranch: request({ sessionId, branch: name.trim().min(1) }).returns(),
  /** Gives a worktree from a remote branch its `.env` files, and runs its set-up. */
  trustWorktree: request({ sessionId }).returns(),
  setUpWorktree: request({ sessionId }).returns(),
  repairWorktree: request({ sessionId, way: z.enum(worktreeRepairs) }).returns(),

  listWorktrees: request({}).returns<readonly ListedWorktree[]>(),
  /** Returns the size in bytes, or null while the host is disconnected. */
  measureWorktree: request({ worktreeId: id }).returns<number | null>(),
  removeWorktree: request({
    worktreeId: id,
    /** The paths from a `RemovalQuestion` that the user has agreed to lose. */
    agreed: listOf(path),
  }).returns<RemovalQuestion | null>(),
};
