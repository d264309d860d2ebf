import type { CheckView } from './checks';
import { request } from './request';
import { id } from './shapes';

const draftId = id;

/** `draftId` selects the folder. */
export const checkRequests = {
  /** Compares the folder's files with the stored results. Null if the project has no check. */
  readCheck: request({ draftId }).returns<CheckView | null>(),
  /** Without `resultId`, the output of the folder's running check, or of its last run. */
  readCheckOutput: request({ draftId, resultId: id.optional() }).returns<string>(),
  /**
   * Checks that each Passed in the sidebar is still true, because files may have been edited
   * outside Holdfast.
   */
  verifyPasses: request({}).returns(),
  listCheckCommands: request({ draftId }).returns<readonly string[]>(),
  runCheck: request({ draftId }).returns(),
  stopCheck: request({ draftId }).returns(),
  /** The message that asks the agent to fix a failure. */
  writeFixMessage: request({ draftId, resultId: id }).returns<string>(),
  startBisect: request({ draftId }).returns(),
  /** Stops the bisect, or dismisses its answer. */
  endBisect: request({ draftId }).returns(),
};
