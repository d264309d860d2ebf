// Reads the messages, outside standard ACP, in which Claude Code and Codex say what they are doing.
// The shapes are those of claude-agent-acp 0.117.1 and codex-acp 2.14.1. Anything else is ignored.
import { z } from 'zod';
import { describeStatus, type PlanUsage } from '../../../agents/usage-limits';

export type Signal =
  | { readonly kind: 'state'; readonly isWorking: boolean }
  /** A model request failed for good. Codex sends the error's text afterwards, as if it were a reply. */
  | { readonly kind: 'failure'; readonly text: string | null }
  | { readonly kind: 'retry'; readonly text: string }
  | ({ readonly kind: 'plan-usage' } & PlanUsage)
  | {
      readonly kind: 'background-ended';
      readonly toolId: string;
      readonly hasSucceeded: boolean;
      readonly summary: string;
    };

/** The signals in a notification's parameters, or in the `_meta` of a session update. */
export function signalsIn(value: unknown): Signal[] {
  if (typeof value !== 'object' || !value) return [];
  return Object.entries(value).flatMap(
    ([key, inner]) => readers.get(key)?.safeParse(inner).data ?? [],
  );
}

/**
 * pi-acp 0.0.34 reports retries in the reply's text, and ends them with the same words whether or
 * not they worked.
 */
export function signalsInPiReply(text: string): Signal[] | null {
  if (text === 'Retry finished, resuming.') return [];
  const [, attempt, attempts] =
    /^Retrying \(attempt (\d+)\/(\d+), waiting \d+s\)\.{3}$/.exec(text) ?? [];
  return attempt
    ? [{ kind: 'retry', text: `Request failed, retry ${attempt} of ${attempts}` }]
    : null;
}

const claudeMessage = z.union([
  z
    .object({ subtype: z.literal('session_state_changed'), state: z.string() })
    .transform(({ state }): Signal => ({ kind: 'state', isWorking: state !== 'idle' })),
  z
    .object({
      subtype: z.literal('api_retry'),
      attempt: z.number(),
      max_retries: z.number(),
      error_status: z.number().nullish(),
    })
    .transform((retry): Signal => ({
      kind: 'retry',
      text: `${describeStatus(retry.error_status)}, retry ${retry.attempt} of ${retry.max_retries}`,
    })),
  z
    .object({ terminal_reason: z.literal('api_error'), result: z.string() })
    .transform(({ result }): Signal => ({ kind: 'failure', text: result })),
  z
    .object({
      subtype: z.literal('task_notification'),
      tool_use_id: z.string(),
      status: z.string(),
      summary: z.string(),
    })
    .transform(({ tool_use_id: toolId, status, summary }): Signal => ({
      kind: 'background-ended',
      toolId,
      hasSucceeded: status === 'completed',
      summary,
    })),
]);

const claudeWindowNames = new Map([
  ['five_hour', '5-hour'],
  ['seven_day', '7-day'],
]);

/** Claude Code gives times in seconds since the epoch. */
const epochSeconds = z.number().transform((seconds) => seconds * 1000);

const claudeRateLimit = z
  .object({
    status: z.string(),
    resetsAt: epochSeconds.optional(),
    unifiedWindows: z
      .record(z.string(), z.object({ utilization: z.number(), resetsAt: epochSeconds }))
      .catch({}),
  })
  .transform(({ status, resetsAt, unifiedWindows }): Signal => ({
    kind: 'plan-usage',
    refusedUntil: (status === 'rejected' && resetsAt) || null,
    windows: Object.entries(unifiedWindows).map(([id, window]) => ({
      name: claudeWindowNames.get(id) ?? id.replaceAll('_', ' '),
      usedPercent: window.utilization * 100,
      resetsAt: window.resetsAt,
    })),
  }));

const codexMeta = z.union([
  z
    .object({ threadStatus: z.object({ type: z.string() }) })
    .transform(({ threadStatus: { type } }): Signal[] => [
      ...(type === 'systemError' ? [{ kind: 'failure', text: null } as const] : []),
      { kind: 'state', isWorking: type === 'active' },
    ]),
  z
    .object({
      error: z.object({
        willRetry: z.literal(true),
        message: z.string(),
        codexErrorInfo: z.record(z.string(), z.object({ httpStatusCode: z.number() })).catch({}),
      }),
    })
    .transform(({ error: { message, codexErrorInfo } }): Signal => {
      const [, attempt, attempts] = /(\d+)\/(\d+)/.exec(message) ?? [];
      const cause = describeStatus(Object.values(codexErrorInfo)[0]?.httpStatusCode);
      const count = attempt ? `retry ${attempt} of ${attempts}` : 'retrying';
      return { kind: 'retry', text: `${cause}, ${count}` };
    }),
]);

const quotaMeter = z.object({
  meterId: z.string(),
  usedPercent: z.number(),
  window: z.string().nullish(),
  resetsAt: z.iso.datetime({ offset: true }).transform(Date.parse).nullish(),
});

/** ACP's draft of plan usage. Claude Code sends it too, without percentages, so those meters are skipped. */
const quotaPools = z
  .array(z.object({ meters: z.array(quotaMeter.nullable().catch(null)) }))
  .transform((pools): Signal[] => {
    const windows = pools
      .flatMap(({ meters }) => meters.filter((meter) => meter !== null))
      .map(({ meterId, usedPercent, window, resetsAt }) => ({
        name: windowName(window) ?? meterId,
        usedPercent,
        resetsAt: resetsAt ?? null,
      }));
    return windows.length > 0 ? [{ kind: 'plan-usage', refusedUntil: null, windows }] : [];
  });

/** Turns an ISO 8601 duration such as `PT5H` into `5-hour`. */
function windowName(duration: string | null | undefined): string | undefined {
  const [, count, unit] = /^PT?(\d+)([HD])$/.exec(duration ?? '') ?? [];
  return count && `${count}-${unit === 'H' ? 'hour' : 'day'}`;
}

const readers = new Map<string, z.ZodType<Signal | Signal[]>>([
  ['message', claudeMessage],
  ['_claude/rateLimit', claudeRateLimit],
  ['codex', codexMeta],
  ['pools', quotaPools],
]);
