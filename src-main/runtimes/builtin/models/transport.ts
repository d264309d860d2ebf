import type { Endpoint } from '../../../settings/providers';

/** Fetches a URL. If the base URL has no version and the path is not found, retries under `/v1`. */
export async function fetchFrom(
  { baseUrl, fetch }: Endpoint,
  url: string,
  init?: RequestInit,
): Promise<Response> {
  const first = await fetch(url, init);
  const hasVersion = /\/v\d/.test(new URL(baseUrl).pathname);
  if (hasVersion || ![404, 405].includes(first.status)) return first;
  const second = await fetch(`${baseUrl}/v1${url.slice(baseUrl.length)}`, init);
  // A JSON 404 from the first URL probably means "no such model", which is the more useful error.
  const isFirstBetter =
    second.status === 404 && !!first.headers.get('content-type')?.includes('json');
  await (isFirstBetter ? second : first).body?.cancel();
  return isFirstBetter ? first : second;
}

export function headersFor({ api, key }: Endpoint): Record<string, string> {
  return api === 'anthropic'
    ? { 'anthropic-version': '2023-06-01', 'x-api-key': key ?? '' }
    : { ...(key && { authorization: `Bearer ${key}` }) };
}
