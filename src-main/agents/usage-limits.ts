// Recognises usage limits and failed model requests in what agents and model servers say.
import type { UsageWindow } from '#contract/settings';

/** How much of its plan an account has used. */
export interface PlanUsage {
  readonly windows: readonly UsageWindow[];
  /** Set while the account's requests are refused: the time at which the agent says the limit resets. */
  readonly refusedUntil: number | null;
}

/** Matches the words of Claude Code (claude-agent-acp 0.117) and Codex (codex-acp 2.14). */
export function isUsageLimit(errorText: string): boolean {
  return /\bYou['’]ve (hit|reached) your [^.]*limit/.test(errorText);
}

/** When the last of the used-up windows resets. Null if no window is used up any longer. */
export function latestReset(usage: PlanUsage | undefined, now = Date.now()): number | null {
  const usedUp = usage?.windows.filter(({ usedPercent }) => usedPercent >= 100) ?? [];
  const latest = Math.max(usage?.refusedUntil ?? 0, ...usedUp.map(({ resetsAt }) => resetsAt ?? 0));
  return latest > now ? latest : null;
}

/**
 * Reads the reset from Codex's words: "Try again at 7:18 AM" for today, or "at Jan 2nd, 2027 4:43 PM".
 * Codex drops the seconds, so the result is the end of that minute.
 */
export function resetNamedIn(errorText: string, now = new Date()): number | null {
  const [, day, year, time] =
    /try again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)/i.exec(errorText) ?? [];
  const named = Date.parse(`${day ? `${day} ${year}` : now.toDateString()} ${time}`);
  return time && named ? named + 60_000 : null;
}

/** A short cause for a request that is being retried. No status means that no answer came. */
export function describeStatus(status: number | null | undefined): string {
  if (!status) return 'No answer from the model';
  if (status === 429) return 'Rate limited';
  return status === 503 || status === 529 ? 'Overloaded' : `Error ${status}`;
}

const modelErrors: readonly (readonly [RegExp, string])[] = [
  [/\b(529|503)\b|overloaded|high demand/i, 'The model’s servers are overloaded.'],
  [
    /\b429\b|rate.?limit|too many requests|limiting requests/i,
    'The model’s provider is refusing requests for now, because there were too many.',
  ],
  [/\b(API Error|status|HTTP):? 5\d\d\b/i, 'The model’s server failed.'],
];

/** Plain words for an error of a model's API. Null if the text does not look like one. */
export function describeModelError(errorText: string): string | null {
  return modelErrors.find(([sign]) => sign.test(errorText))?.[1] ?? null;
}
