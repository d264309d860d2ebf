import type { Main } from '../../testing/in-process';
import { png } from '../../testing/png';

/** Fuzzed addresses and ports could be anyone's, so this browser only notes them. Returns what it was given. */
export function takeBrowserOffline({ browser }: Main): string[] {
  const addresses: string[] = [];
  browser.openOutside = async (url) => void addresses.push(url);
  browser.createView = (_, listener) => {
    let isClosed = false;
    return {
      inspector: {
        send: () => Promise.reject(new Error('No page is there.')),
        on: () => undefined,
      },
      progress: { isLoading: false, canGoBack: false, canGoForward: false },
      control: () => undefined,
      place: () => undefined,
      capture: async () => png(4, 4),
      close: () => (isClosed = true),
      load(url) {
        addresses.push(url);
        setImmediate(() => isClosed || listener.onNavigated(url, true));
      },
    };
  };
  return addresses;
}
