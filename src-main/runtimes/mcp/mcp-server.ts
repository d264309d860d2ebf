import type { HostFolder } from '../../hosts/host';
import type { Providers } from '../../settings/providers';
import type { McpServer } from '../../settings/settings-schema';

export interface McpParts {
  readonly providers: Providers;
  readonly version: string;
}

/** A variable in the syntax of Claude, Cursor and VS Code: `${NAME}`, `${env:NAME}` or `${NAME:-default}`. */
const variable = /\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}/g;

/** Expands the variables in a server's entry, except in its command line, which may be shell code. */
export async function expanded(
  { providers }: Pick<McpParts, 'providers'>,
  server: McpServer,
  folder?: HostFolder,
): Promise<McpServer> {
  const environment = await providers.environment();
  const userHome = (await folder?.host.disk.places())?.home;
  const values = new Map(
    Object.entries({ workspaceFolder: folder?.cwd, userHome, ...environment }),
  );
  const expand = (text: string): string =>
    text.replace(variable, (_, name: string, fallback: string | undefined) => {
      const value = values.get(name) || (fallback ?? values.get(name));
      if (value === undefined) throw new Error(`The variable ${name} is not set.`);
      return value;
    });
  const expandAll = (record: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(record).map(([name, text]) => [name, expand(text)]));

  const { url, cwd: own, env, headers, oauth } = server;
  return {
    ...server,
    url: url && expand(url),
    cwd: own && expand(own),
    env: expandAll(env),
    headers: expandAll(headers),
    oauth: oauth && {
      ...oauth,
      clientId: oauth.clientId && expand(oauth.clientId),
      clientSecret: oauth.clientSecret && expand(oauth.clientSecret),
    },
  };
}

/** The key store's name for a server's tokens. It includes the URL, so that no other server gets them. */
export function tokenNameOf(url: string): string {
  return `mcp ${url}`;
}
