import type { Failure } from '#contract/operation';
import { lostConnection } from '../hosts/host';
import type { Outcome } from '../runtimes/runtime';
import type { Ending, TurnRecord } from './turn-record';

/** Why a turn was cut short: by the user, by a lost connection, or by a failure to record it. */
export type StopCause = 'user' | 'disconnected' | Failure;

/**
 * Decides how a turn ended. Holdfast's own record of a Stop outranks whatever the agent answered,
 * because agents answer a cancel with success, with an error, or not at all.
 */
export function endingOf(
  stage: TurnRecord['stage'],
  outcome: Outcome | null,
  stopCause: StopCause | null,
): Ending {
  const wasRefused = outcome?.kind === 'error' && stopCause === null;
  const unconfirmed = wasRefused ? 'refused' : 'unknown';
  const delivery = (
    { admitting: 'not-sent', dispatched: unconfirmed, received: 'received' } as const
  )[stage];

  if (stopCause === 'user') return { outcome: 'stopped', delivery, failure: null };
  if (stopCause === 'disconnected') {
    return { outcome: 'interrupted', delivery, failure: { message: lostConnection } };
  }
  if (stopCause) return { outcome: 'failed', delivery, failure: stopCause };
  if (!outcome || outcome.kind === 'completed') {
    return { outcome: 'completed', delivery, failure: null };
  }

  const { kind, ...failure } = outcome;
  return { outcome: kind === 'disconnected' ? 'interrupted' : 'failed', delivery, failure };
}
