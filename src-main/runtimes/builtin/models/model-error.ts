import { z } from 'zod';
import type { UsageLimit } from '#contract/operation';
import { messageOf } from '#contract/reply';
import { describeModelError } from '../../../agents/usage-limits';
import type { Endpoint } from '../../../settings/providers';
import type { Feature } from './dialects';
import type { LocalServer } from './local-servers';

/** The fields shared by the SDK's errors and the plain error objects that servers put into a stream. */
const report = z
  .object({
    message: z.string().catch(''),
    statusCode: z.number().optional().catch(undefined),
    code: z.unknown().optional(),
    responseBody: z.string().catch(''),
    responseHeaders: z.record(z.string(), z.string()).catch({}),
  })
  .catch(({ input }) => ({ message: String(input), responseBody: '', responseHeaders: {} }));

/** Why a request failed, which decides what to try next. A `Feature` is one that the server rejected. */
export type Fault = 'busy' | 'overflow' | 'tool' | 'other' | Feature;

/** Each server has its own words for a prompt that is too long. */
const overflow = new RegExp(
  [
    'context[_ ](length|window|size|limit)',
    '(prompt|input) (is )?too long',
    'too many tokens',
    'request[_ ]too[_ ]large',
    'token count.*exceeds',
    'maximum prompt length',
    'reduce the length of the messages',
    'exceeded model token limit',
    'prompt exceeds max length',
    'range of input length',
  ].join('|'),
  'i',
);

/** Patterns that show which part of a request the server rejected. The first match is used. */
const refusals: readonly (readonly [RegExp, Fault])[] = [
  [/\/v1\/responses/, 'other'],
  [/\btools[.[]\d|invalid (function )?schema|function_declarations/i, 'tool'],
  [/\b(images?|image_url|vision|multimodal)\b/i, 'images'],
  [/not support (thinking|reasoning)|reasoning[._ ]?(effort|summar)/i, 'effort'],
  [/reasoning_content.*unsupported|thinking.{0,2} block|encrypted.content/i, 'reasoning'],
  [/max_(output_)?tokens/i, 'output-limit'],
];

/** These two patterns cover the network error codes of both Node and Chromium. */
const reset =
  /ECONNRESET|EPIPE|UND_ERR_SOCKET|ERR_(CONNECTION_(RESET|CLOSED)|EMPTY_RESPONSE|NETWORK_CHANGED|HTTP2_PING_FAILED)/;
const unreachable =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|CONNECT_TIMEOUT|bad port|ERR_(CONNECTION_(REFUSED|TIMED_OUT)|NAME_NOT|ADDRESS_UNREACHABLE|INTERNET_DISCONNECTED|UNSAFE_PORT)/;

/** A server that asks for a longer wait than this is not busy: the account has reached a usage limit. */
const longestWaitMs = 10 * 60_000;

const unknownModel =
  /model.*(not.found|not exist|not a valid)|(unknown|invalid|no such) model|model:/i;

export interface Asked {
  readonly endpoint: Endpoint;
  /** The model's id. Undefined for a request that lists the models. */
  readonly id?: string;
  readonly server?: LocalServer;
}

/** A failed model request. The message explains the problem, then quotes the server's own error. */
export class ModelError extends Error {
  readonly fault: Fault;
  readonly status: number;
  readonly retryAfterMs: number | null;
  readonly limit: UsageLimit | undefined;

  constructor(cause: unknown, asked: Asked) {
    const { message, statusCode, code, responseBody, responseHeaders } = report.parse(cause);
    const body = parsedOr(responseBody);
    const status = statusCode ?? statusIn(body) ?? (typeof code === 'number' ? code : 0);
    const reason = reasonIn(body) || reasonIn(cause) || message;
    const evidence = `${reason} ${message} ${String(code)} ${responseBody} ${causesOf(cause)}`;
    const fault = faultOf(status, evidence);

    const { key } = asked.endpoint;
    // Some servers echo the rejected API key, so redact it.
    const said = (key ? reason.replaceAll(key, '[key]') : reason).slice(0, 600);
    const retryAfterMs = retryAfter(responseHeaders['retry-after']) ?? retryDelayIn(body);
    const isLimit = fault === 'busy' && retryAfterMs !== null && retryAfterMs > longestWaitMs;
    const summary = isLimit
      ? `The usage limit of “${asked.endpoint.id}” has been reached.`
      : headline(fault, status, evidence, asked);
    super(`${summary}\n${said}`.trim());
    this.fault = fault;
    this.status = status;
    this.retryAfterMs = retryAfterMs;
    this.limit = isLimit ? { resetsAt: Date.now() + retryAfterMs } : undefined;
  }
}

function faultOf(status: number, evidence: string): Fault {
  if (status === 429 && !/request too large/i.test(evidence)) {
    return /insufficient_quota/.test(evidence) ? 'other' : 'busy';
  }
  if (status === 413 || overflow.test(evidence)) return 'overflow';
  const refused = ![401, 403].includes(status) && refusals.find(([sign]) => sign.test(evidence));
  if (refused) return refused[1];
  const isPassing = status >= 500 || status === 408 || (!status && /overloaded/i.test(evidence));
  return isPassing || reset.test(evidence) ? 'busy' : 'other';
}

function headline(fault: Fault, status: number, evidence: string, asked: Asked): string {
  const { id, baseUrl, key } = asked.endpoint;
  const { id: modelId, server } = asked;
  if (fault === 'overflow') {
    const size = server?.contextWindow?.toLocaleString('en');
    const advice =
      server &&
      `${size ? ` ${server.name} runs it with ${size} tokens.` : ''} ${server.howToRaise}`;
    return `The conversation does not fit into the model’s context window.${advice ?? ''}`;
  }
  if (status === 400 && /\/v1\/responses/.test(evidence)) {
    return `“${modelId}” needs the Responses API. Set "api": "openai-responses" for “${id}” in settings.json.`;
  }
  if (modelId && status !== 401 && status < 500 && unknownModel.test(evidence)) {
    return `“${id}” has no model “${modelId}”. Choose another one.`;
  }
  if (status === 401 || ([400, 403].includes(status) && /api.?key/i.test(evidence))) {
    return `“${id}” ${key ? 'refused the API key' : 'needs an API key'}. Set it in Settings.`;
  }
  if (
    modelId &&
    (/not support tools/.test(evidence) ||
      (status === 404 && /\bmodel\b|no endpoints/i.test(evidence)))
  ) {
    return `The model “${modelId}” cannot chat with tools at “${id}”. Choose another one.`;
  }
  if (
    status === 404 ||
    status === 405 ||
    /unexpected endpoint|<html/i.test(status < 400 ? evidence : '')
  ) {
    const likely = /\/v\d/.test(new URL(baseUrl).pathname) ? '' : ` It may be ${baseUrl}/v1.`;
    return `There is no model API at ${baseUrl}. Check the address of “${id}” in Settings.${likely}`;
  }
  if (status === 407 || (!status && /ERR_(\w*PROXY|TUNNEL)/.test(evidence))) {
    return `The system’s proxy did not let the request through to ${baseUrl}.`;
  }
  if (!status && /CERT/.test(evidence)) {
    return `The certificate of ${baseUrl} is not one that this system trusts.`;
  }
  if (!status && unreachable.test(evidence)) {
    return `${baseUrl} cannot be reached. Check the address of “${id}”, and that its server runs.`;
  }
  const meaning = fault === 'busy' && describeModelError(`status ${status}`);
  return status >= 400
    ? `“${id}” answered with status ${status}.${meaning ? ` ${meaning}` : ''}`
    : `The reply of “${id}” broke off.`;
}

function parsedOr(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Finds the innermost error message. A gateway puts the upstream response, as text, in `metadata.raw`. */
function reasonIn(value: unknown): string {
  if (typeof value === 'string') {
    const inner = parsedOr(value);
    return typeof inner === 'object' ? reasonIn(inner) : value;
  }
  if (typeof value !== 'object' || !value) return '';
  const reasons = ['0', 'error', 'metadata', 'raw', 'message', 'detail'].map((key) =>
    reasonIn(Reflect.get(value, key)),
  );
  return reasons.find((reason) => reason !== '') ?? '';
}

/** Reads the status code from the body, for an error that was sent with HTTP status 200. */
function statusIn(body: unknown): number | undefined {
  return z.object({ error: z.object({ code: z.int().min(400).max(599) }) }).safeParse(body).data
    ?.error.code;
}

function causesOf(error: unknown): string {
  if (!(error instanceof Error)) return '';
  return `${messageOf(error)} ${'code' in error ? String(error.code) : ''} ${causesOf(error.cause)}`;
}

/** The Retry-After header holds either seconds or a date. */
function retryAfter(header: string | undefined): number | null {
  if (!header) return null;
  const ms = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return Number.isNaN(ms) ? null : Math.max(0, ms);
}

/** Gemini sends no Retry-After. Its wait is in a `RetryInfo` among the error's details, such as "41.5s". */
function retryDelayIn(body: unknown): number | null {
  const detail = z.object({ retryDelay: z.string().regex(/^\d+(\.\d+)?s$/) });
  const failure = z.object({ error: z.object({ details: z.array(z.unknown()) }) });
  // Gemini's endpoint for OpenAI's API wraps the error in an array.
  const details = failure.safeParse([body].flat()[0]).data?.error.details ?? [];
  const [delay] = details.flatMap((one) => detail.safeParse(one).data?.retryDelay ?? []);
  return delay ? parseFloat(delay) * 1000 : null;
}
