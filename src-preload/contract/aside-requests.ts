import { z } from 'zod';
import { request } from './request';
import { id, profile, sessionId } from './shapes';

export const asideRequests = {
  /**
   * Returns the answer. Refused as `not_running` if the question is dismissed, or its session is
   * archived or deleted.
   */
  askAside: request({
    asideId: id,
    sessionId,
    profile,
    question: z.string().trim().min(1),
  }).returns<string>(),
  /** Resolves once the processes of the agent's copy have ended. */
  dismissAside: request({ asideId: id }).returns(),
};
