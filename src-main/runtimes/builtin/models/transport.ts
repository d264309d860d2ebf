import type { Endpoint } from '../../../settings/providers';

/** Makes a request under an endpoint's address. If that has no version and nothing is there, it tries `/v1`. */
export async function fetchFrom(
  { baseUrl, fetch }: Endpoint,
  url: string,
  init?: RequestInit,
): Promise<Response> {
  const first = await fetch(url, init);
  const hasVersion = /\/v\d/.test(new URL(baseUrl).pathname);
  if (hasVersion || ![404, 405].includes(first.status)) return first;
  const second = await fetch(`${baseUrl}/v1${url.slice(baseUrl.length)}`, init);
  // A real API also answers 404, in JSON, for a model that it does not have.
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
