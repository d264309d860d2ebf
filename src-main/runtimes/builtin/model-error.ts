import { z } from 'zod';
import { messageOf } from '#contract/reply';
import type { Endpoint } from '../../settings/providers';

/** The SDK's errors, and the bare objects that servers put into a stream, have this much alike. */
const report = z
  .object({
    message: z.string().catch(''),
    statusCode: z.number().optional().catch(undefined),
    code: z.unknown().optional(),
    responseBody: z.string().catch(''),
    responseHeaders: z.record(z.string(), z.string()).catch({}),
  })
  .catch(({ input }) => ({ message: String(input), responseBody: '', responseHeaders: {} }));

const overflow =
  /context[_ ](length|window|size|limit)|(prompt|input) is too long|too many tokens|request_too_large|token count.*exceeds/i;
const unreachable =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|CONNECT_TIMEOUT|CERT|bad port/;

const unknownModel =
  /model.*(not.found|not exist|not a valid)|(unknown|invalid|no such) model|model:/i;

export type Fault = 'busy' | 'overflow' | 'images' | 'other';

/** A failed request, in words that name what is wrong: the key, the model or the address. */
export class ModelError extends Error {
  readonly fault: Fault;
  readonly retryAfterMs: number | null;

  constructor(cause: unknown, endpoint: Endpoint, modelId: string | null) {
    const { message, statusCode, code, responseBody, responseHeaders } = report.parse(cause);
    const status = statusCode ?? (typeof code === 'number' ? code : 0);
    const evidence = `${message} ${String(code)} ${responseBody} ${causesOf(cause)}`;
    const fault = faultOf(status, evidence);

    const said = (message || responseBody).slice(0, 600);
    // Some servers repeat the key that they refuse.
    const quoted = endpoint.key ? said.replaceAll(endpoint.key, '[key]') : said;
    super(`${headline(fault, status, evidence, endpoint, modelId)}\n${quoted}`.trim());
    this.fault = fault;
    this.retryAfterMs = retryAfter(responseHeaders['retry-after']);
  }
}

function faultOf(status: number, evidence: string): Fault {
  if (status === 429) return /insufficient_quota/.test(evidence) ? 'other' : 'busy';
  if (status === 413 || overflow.test(evidence)) return 'overflow';
  if (/\b(images?|image_url|vision|multimodal)\b/i.test(evidence)) return 'images';
  return status >= 500 ? 'busy' : 'other';
}

function headline(
  fault: Fault,
  status: number,
  evidence: string,
  { id, baseUrl, key }: Endpoint,
  modelId: string | null,
): string {
  if (fault === 'overflow') return 'The conversation does not fit into the model’s context window.';
  if (modelId && status !== 401 && status < 500 && unknownModel.test(evidence)) {
    return `“${id}” has no model “${modelId}”. Choose another one.`;
  }
  if (status === 401 || status === 403) {
    return `“${id}” ${key ? 'refused the API key' : 'needs an API key'}. Set it in Settings.`;
  }
  if (modelId && status === 404 && /\bmodel\b|no endpoints/i.test(evidence)) {
    return `The model “${modelId}” cannot chat with tools at “${id}”. Choose another one.`;
  }
  if (status === 404 || status === 405) {
    return `There is no model API at ${baseUrl}. Check the address of “${id}” in Settings.`;
  }
  if (!status && unreachable.test(evidence)) {
    return `${baseUrl} cannot be reached. Check the address of “${id}”, and that its server runs.`;
  }
  return status >= 400
    ? `“${id}” answered with status ${status}.`
    : `The reply of “${id}” broke off.`;
}

function causesOf(error: unknown): string {
  if (!(error instanceof Error)) return '';
  return `${messageOf(error)} ${'code' in error ? String(error.code) : ''} ${causesOf(error.cause)}`;
}

/** The header holds seconds or a date. */
function retryAfter(header: string | undefined): number | null {
  if (!header) return null;
  const ms = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return Number.isNaN(ms) ? null : Math.max(0, ms);
}
