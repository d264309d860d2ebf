import type { Phase } from '#contract/operation';

/** Where each phase can lead. Only a steer that its runtime declined returns from `dispatching`. */
const successors: Record<Phase, readonly Phase[]> = {
  queued: ['starting', 'held', 'cancelled'],
  starting: ['dispatching', 'held', 'failed', 'cancelled'],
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

/** The phases that the user can still see, or that main still has to follow. */
export const unsettledPhases: readonly Phase[] = [
  'queued',
  'starting',
  'dispatching',
  'held',
  'failed',
  'unknown',
];
