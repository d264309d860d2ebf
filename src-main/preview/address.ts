import { isLoopback, isWebAddress } from '#contract/preview';
import { Refused } from '#contract/reply';

/** Reads what a user types: a port, a path on the current server, or an address with or without a scheme. */
export function parseAddress(typed: string, current: string | null): string {
  const text = typed.trim();
  const url = URL.parse(withScheme(text), current ?? undefined);
  if (!text || !url) {
    throw new Refused('invalid', `“${text}” is not an address. Type one such as localhost:3000.`);
  }
  if (!isWebAddress(url.href)) {
    throw new Refused(
      'invalid',
      `Preview opens only http and https addresses, not ${url.protocol}`,
    );
  }
  // These addresses only mean that a server listens on every interface, and Chromium refuses to
  // connect to them.
  if (['0.0.0.0', '[::]'].includes(url.hostname)) url.hostname = 'localhost';
  return url.href;
}

function withScheme(text: string): string {
  if (/^:?\d+($|[/?#])/.test(text)) return `http://localhost:${text.replace(/^:/, '')}`;
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+($|[/?#]))/i.test(text);
  if (hasScheme || text.startsWith('/')) return text;
  // A development server has a port or a loopback name, and rarely has a certificate.
  const isPlain = isLoopback(`http://${text}`) || /^[^/]*:\d/.test(text);
  return `${isPlain ? 'http' : 'https'}://${text}`;
}

export function portOf({ port, protocol }: URL): number {
  return Number(port) || (protocol === 'https:' ? 443 : 80);
}

/** Removes the parts of an address that often hold a token: its login, its query and its fragment's query. */
export function withoutSecrets(address: string): string {
  const url = URL.parse(address);
  // A failed WebSocket is reported with its address, and Vite's address has a token in it.
  if (!url || !/^(http|ws)s?:$/.test(url.protocol)) return url?.protocol ?? '';
  const route = /^#!?\/[^?&=]*(?=$|\?)/.exec(url.hash)?.[0] ?? '';
  return url.origin + url.pathname + route;
}
