import type { Phase } from '#contract/operation';

/** The allowed transitions. A message returns to `queued` only if it certainly did not reach the agent. */
const successors: Record<Phase, readonly Phase[]> = {
  queued: ['starting', 'held', 'cancelled'],
  starting: ['dispatching', 'queued', 'held', 'failed', 'cancelled'],
  dispatching: ['accepted', 'failed', 'unknown', 'queued', 'held'],
  held: ['queued', 'cancelled'],
  failed: ['queued', 'cancelled'],
  cancelled: ['held'],
  unknown: ['accepted', 'dismissed'],
  accepted: [],
  dismissed: [],
};

export function canMove(from: Phase, to: Phase): boolean {
  return successors[from].includes(to);
}

/** The phases in which a message is still on its way to the agent, or needs a decision from the user. */
export const unsettledPhases: readonly Phase[] = [
  'queued',
  'starting',
  'dispatching',
  'held',
  'failed',
  'unknown',
];
