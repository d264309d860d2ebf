import { app, net } from 'electron';

/** Chromium allows six connections per server, too few for a local model. Call this before `ready`. */
export function liftConnectionLimit(): void {
  app.commandLine.appendSwitch('ignore-connections-limit', 'localhost,127.0.0.1,[::1]');
}

/** Unlike Node's fetch, Chromium's uses the system's proxy and certificates, and has no timeout. */
export const systemFetch: typeof fetch = (input, init) =>
  net.fetch(input instanceof URL ? input.href : input, {
    ...init,
    cache: 'no-store',
    credentials: 'omit',
    bypassCustomProtocolHandlers: true,
  });
