import * as acp from '@agentclientprotocol/sdk';
import { RemediableError, type Failure } from '#contract/operation';
import { messageOf } from '#contract/reply';
import {
  describeModelError,
  isUsageLimit,
  latestReset,
  resetNamedIn,
  type PlanUsage,
} from '../../../agents/usage-limits';
import { field, stringsAt } from '../loose-json';

/** ACP's draft error code for a used-up plan, which codex-acp 2.14 sends. */
const quotaExceeded = -32003;

/** Collects what an agent reveals about a failed model request, and words it as one failure. */
export class ModelFailures {
  /** Claude Code repeats its plan usage only when that changes, so this outlives a turn. */
  usage: PlanUsage | undefined;
  #text: string | undefined;
  #awaitsText = false;

  constructor(
    private readonly agentName: string,
    /** A time of day in an error is in the time zone of the agent's machine. */
    private readonly isLocal: boolean,
  ) {}

  clear(): void {
    this.#text = undefined;
    this.#awaitsText = false;
  }

  note(text: string | null): void {
    this.#text = text ?? '';
    this.#awaitsText = text === null;
  }

  /** Returns true if this piece of a reply is really the text of the error. */
  takeAsErrorText(text: string): boolean {
    if (this.#awaitsText) this.#text += text;
    return this.#awaitsText;
  }

  /**
   * Null unless the model's side failed. `error` is the agent's answer to the prompt, if that was an
   * error. A missing sign-in has a remedy of its own, and is not counted here.
   */
  find(error?: unknown): Failure | null {
    if (error instanceof RemediableError) return null;
    const response =
      error instanceof Error && error.cause instanceof acp.RequestError ? error.cause : null;
    const raw = (this.#text || (error ? messageOf(error) : '')).trim();
    const usedUpUntil = latestReset(this.usage);

    const isRefusedByPlan = field(response?.data, 'errorKind') === 'rate_limit' && usedUpUntil;
    if (response?.code === quotaExceeded || isRefusedByPlan || isUsageLimit(raw)) {
      const [given = ''] = stringsAt(response?.data, ['resetsAt']);
      const resetsAt =
        Date.parse(given) || usedUpUntil || (this.isLocal ? resetNamedIn(raw) : null);
      const message = `${this.agentName} has reached its usage limit.\n${raw}`;
      return { message, limit: { resetsAt } };
    }

    const cause = describeModelError(raw);
    const isReported = this.#text !== undefined || (response && isFromModelApi(response));
    if (!cause && !isReported) return null;
    const headline =
      cause ?? `${this.agentName} could not finish, because a request to its model failed.`;
    return { message: `${headline}\n${raw}`.trim() };
  }
}

/** Each agent marks an error of its model's API in its own way. */
function isFromModelApi({ code, data }: acp.RequestError): boolean {
  const [details = ''] = stringsAt(data, ['details']);
  return (
    field(data, 'errorKind') !== undefined || // claude-agent-acp 0.117
    field(data, 'errorName') === 'APIError' || // OpenCode 1.19
    /^[45]\d\d /.test(details) || // Qwen Code 0.24
    (code >= 400 && code < 600) // Gemini CLI 0.72
  );
}
