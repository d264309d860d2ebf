import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import {
  auth,
  extractWWWAuthenticateParams,
  type OAuthClientMetadata,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import pLimit from 'p-limit';
import { Refused } from '#contract/reply';
import { errorCode } from '../../base/error-code';
import type { KeyStore } from '../../settings/key-store';
import type { Providers } from '../../settings/providers';
import type { McpServer } from '../../settings/settings-schema';
import { tokenNameOf } from './mcp-server';

const patienceMs = 5 * 60_000;
/** Refreshes run one at a time, because a refresh token may be valid for only one use. */
const oneRefresh = pLimit(1);

interface Grant {
  readonly redirectUrl: string;
  readonly client?: StoredOAuthClientInformation;
  readonly tokens?: StoredOAuthTokens;
  readonly discovery?: OAuthDiscoveryState;
}

/** Keeps the MCP client's OAuth state in the key store, so that the connections of all sessions share it. */
export class StoredGrant implements OAuthClientProvider {
  readonly #name: string;
  #verifier = '';
  /** The refresh token that `tokens` last gave to the MCP client. */
  #refreshToken: string | undefined;

  /** `browser` is given only during a sign-in. Without it, a grant that cannot be refreshed simply fails. */
  constructor(
    private readonly keys: KeyStore,
    url: string,
    private readonly browser?: {
      readonly open: (page: URL) => Promise<void>;
      readonly state: string;
      grant: Grant;
    },
  ) {
    this.#name = tokenNameOf(url);
  }

  get redirectUrl(): string {
    return this.#grant.redirectUrl;
  }

  get clientMetadata(): OAuthClientMetadata {
    return {
      client_name: 'Holdfast',
      redirect_uris: [this.redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    };
  }

  state = (): string => this.browser?.state ?? randomUUID();
  clientInformation = (): Grant['client'] => this.#grant.client;
  saveClientInformation = (client: Grant['client']): Promise<void> => this.#save({ client });
  saveTokens = (tokens: Grant['tokens']): Promise<void> => this.#save({ tokens });
  discoveryState = (): Grant['discovery'] => this.#grant.discovery;
  saveDiscoveryState = (discovery: Grant['discovery']): Promise<void> => this.#save({ discovery });
  codeVerifier = (): string => this.#verifier;
  saveCodeVerifier = (verifier: string): void => void (this.#verifier = verifier);
  redirectToAuthorization = (page: URL): Promise<void> | undefined => this.browser?.open(page);

  tokens(): Grant['tokens'] {
    const { tokens } = this.#grant;
    this.#refreshToken = tokens?.refresh_token;
    return tokens;
  }

  /** A refresh also fails if another session has just used the same token. Keep the newer tokens then. */
  async invalidateCredentials(): Promise<void> {
    if (this.#grant.tokens?.refresh_token === this.#refreshToken) {
      await this.#save({ tokens: undefined });
    }
  }

  get #grant(): Grant {
    const stored =
      this.browser?.grant ?? (JSON.parse(this.keys.get(this.#name) ?? 'null') as Grant | null);
    return stored ?? { redirectUrl: 'http://127.0.0.1/' };
  }

  /** A grant is stored only while it has tokens, so an abandoned sign-in keeps the earlier grant. */
  async #save(change: Partial<Grant>): Promise<void> {
    const grant = { ...this.#grant, ...change };
    if (this.browser) this.browser.grant = grant;
    if (grant.tokens || !this.browser) {
      await this.keys.set(this.#name, grant.tokens ? JSON.stringify(grant) : null);
    }
  }
}

/** Runs the OAuth sign-in in the browser. The loopback port for the redirect is open only meanwhile. */
export async function signIn(
  { keys, fetch }: Providers,
  serverUrl: string,
  { clientId, clientSecret, callbackPort, scopes }: NonNullable<McpServer['oauth']>,
  openInBrowser: (address: string) => Promise<void>,
): Promise<void> {
  const state = randomUUID();
  const answered = Promise.withResolvers<URLSearchParams>();
  const listener = http.createServer((request, response) => {
    const query = new URLSearchParams(request.url?.split('?')[1]);
    const isOurs = query.get('state') === state;
    response.writeHead(isOurs ? 200 : 404, { 'content-type': 'text/plain', connection: 'close' });
    response.end(isOurs ? 'You can close this page, and go back to Holdfast.' : '');
    if (isOurs) answered.resolve(query);
  });
  const timer = setTimeout(
    () => answered.resolve(new URLSearchParams({ error: 'No answer came from the browser.' })),
    patienceMs,
  );

  try {
    const redirectUrl = await listenForRedirect(listener, callbackPort);
    const client = clientId ? { client_id: clientId, client_secret: clientSecret } : undefined;
    const open = async (page: URL): Promise<void> => {
      if (!/^https?:$/.test(page.protocol)) {
        throw new Refused(
          'invalid',
          `${page.href} is not a web address, so the sign-in was not opened.`,
        );
      }
      await openInBrowser(page.href);
    };
    const grant = new StoredGrant(keys, serverUrl, { open, state, grant: { redirectUrl, client } });
    // A server may give its metadata URL and scope only in the WWW-Authenticate header of a refused request.
    const refusal = await fetch(serverUrl, {
      method: 'POST',
      signal: AbortSignal.timeout(patienceMs),
    });
    await refusal.body?.cancel();
    const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(refusal);
    const options = { serverUrl, resourceMetadataUrl, scope: scopes ?? scope, fetchFn: fetch };
    await auth(grant, options).catch((error: unknown) => {
      const discovered = grant.discoveryState()?.authorizationServerMetadata;
      if (client || !discovered || discovered.registration_endpoint) throw error;
      throw new Refused(
        'invalid',
        'This server needs a client that you register with it. Add the client’s id to the server’s entry in settings.json, as "oauth": { "clientId": "…", "callbackPort": … }.',
      );
    });
    const query = await answered.promise;
    const authorizationCode = query.get('code');
    if (!authorizationCode) {
      throw new Refused(
        'unavailable',
        `You are not signed in. ${query.get('error_description') ?? query.get('error')}`,
      );
    }
    await auth(grant, { ...options, authorizationCode, iss: query.get('iss') ?? undefined });
  } finally {
    clearTimeout(timer);
    listener.close();
  }
}

/** Returns the address to which the browser is sent back. Without `fixedPort`, any free port is used. */
async function listenForRedirect(listener: http.Server, fixedPort?: number): Promise<string> {
  await once(listener.listen(fixedPort ?? 0, '127.0.0.1'), 'listening').catch((error: unknown) => {
    if (errorCode(error) !== 'EADDRINUSE') throw error;
    throw new Refused(
      'unavailable',
      `Port ${fixedPort} is in use. Finish any other sign-in, or close the program that uses the port.`,
    );
  });
  // A registered address must match exactly, and entries that are copied from Claude Code expect `localhost`.
  const name = fixedPort ? 'localhost' : '127.0.0.1';
  return `http://${name}:${(listener.address() as AddressInfo).port}/callback`;
}

/** A fresh token for an external agent, which connects by itself. Undefined if the sign-in has expired. */
export function accessToken(
  { keys, fetch }: Providers,
  serverUrl: string,
): Promise<string | undefined> {
  const grant = new StoredGrant(keys, serverUrl);
  return oneRefresh(async () => {
    if (grant.tokens()?.refresh_token) await auth(grant, { serverUrl, fetchFn: fetch });
    return grant.tokens()?.access_token;
  });
}
