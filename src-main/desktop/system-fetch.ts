import { app, net } from 'electron';

/** Chromium allows six connections per server, too few for a local model. Call this before `ready`. */
export function liftConnectionLimit(): void {
  app.commandLine.appendSwitch('ignore-connections-limit', 'localhost,127.0.0.1,[::1]');
}

/**
 * By default, Electron gives the user's first client certificate to any server that asks for one, which
 * identifies the user. From Electron 44 on, that includes the servers that `net.fetch` reaches.
 */
export function withholdClientCertificates(): void {
  app.on('select-client-certificate', (event, _contents, _url, _certificates, choose) => {
    event.preventDefault();
    choose();
  });
}

/** Unlike Node's fetch, Chromium's uses the system's proxy and certificates, and has no timeout. */
export const systemFetch: typeof fetch = (input, init) =>
  net.fetch(input instanceof URL ? input.href : input, {
    ...init,
    cache: 'no-store',
    credentials: 'omit',
    bypassCustomProtocolHandlers: true,
  });
