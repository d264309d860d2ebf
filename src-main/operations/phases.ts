import type { Phase } from '#contract/operation';

/** Where each phase can lead. Nothing that may have been delivered ever returns to the queue. */
const successors: Record<Phase, readonly Phase[]> = {
  queued: ['starting', 'held', 'cancelled'],
  starting: ['dispatching', 'held', 'failed', 'cancelled'],
  dispatching: ['accepted', 'failed', 'unknown'],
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

/** The phases that the user can still see, or that main still has to follow. */
export const unsettledPhases: readonly Phase[] = [
  'queued',
  'starting',
  'dispatching',
  'held',
  'failed',
  'unknown',
];
