import type { TranscriptItem } from '#contract/transcript';

/** Leaves out each plan of a turn that the user also sees in another place. */
export function withoutRepeatedPlans(
  turn: readonly TranscriptItem[],
  runningTurnId: string | null,
): TranscriptItem[] {
  // Codex sends its plan by itself, and then again in the request to approve the plan.
  const proposed = turn.flatMap(({ body }) =>
    body.type === 'tool' && body.kind === 'switch_mode' && body.plan ? body.plan.trim() : [],
  );
  // The newest steps of the running turn are pinned above the Composer until all of them are done.
  const [newest] = turn
    .filter(({ body, turnId }) => body.type === 'plan' && turnId && turnId === runningTurnId)
    .sort((one, other) => other.sequence - one.sequence);

  return turn.filter((item) => {
    const { body } = item;
    if (body.type === 'task') return body.kind !== 'plan' || !proposed.includes(body.text.trim());
    if (body.type !== 'plan' || item !== newest) return true;
    return body.steps.every(({ status }) => status === 'completed');
  });
}
