import { app, net } from 'electron';

/** Call it before the app is ready. Chromium would let only six sessions stream from one local server. */
export function liftConnectionLimit(): void {
  app.commandLine.appendSwitch('ignore-connections-limit', 'localhost,127.0.0.1,[::1]');
}

/** Chromium's fetch has the system's proxy and certificates, and no time limit. Node's has neither. */
export const systemFetch: typeof fetch = (input, init) =>
  net.fetch(input instanceof URL ? input.href : input, {
    ...init,
    cache: 'no-store',
    credentials: 'omit',
    bypassCustomProtocolHandlers: true,
  });
