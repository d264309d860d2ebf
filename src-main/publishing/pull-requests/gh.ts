// Runs the user's `gh`, and validates its output.
import { z } from 'zod';
import { redirectingVariables } from '../../git/environment';
import type { HostFolder } from '../../hosts/host';

class GhError extends Error {}

export interface GhRepository {
  readonly host: string;
  readonly owner: string;
  readonly name: string;
}

const deadlineMs = 60_000;
const mostBytes = 64 * 1024 * 1024;
const env = {
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  NO_COLOR: '1',
  CLICOLOR_FORCE: '',
  GH_FORCE_TTY: '',
};

/** Throws on any error, so that truncated output is never mistaken for a complete answer. */
export async function gh(
  { host, cwd }: HostFolder,
  args: readonly string[],
  input?: string,
): Promise<string> {
  const command = { command: 'gh', args, env, excludedEnv: redirectingVariables };
  const options = { input, maxBytes: mostBytes, signal: AbortSignal.timeout(deadlineMs) };
  const { code, output, errors, isCut } = await host.runOwned(command, cwd, options);
  if (code === 0 && !isCut) return String(output);
  throw new GhError(
    errors.replace(/^gh: /, '').split('\n', 1)[0]?.slice(0, 300) ||
      'The answer from gh was incomplete.',
  );
}

function parseAnswer<Value>(shape: z.ZodType<Value>, text: string): Value {
  try {
    return shape.parse(JSON.parse(text));
  } catch (cause) {
    throw new GhError('gh gave an answer that Holdfast does not understand.', { cause });
  }
}

export function repositoryIn(address: string): GhRepository {
  const url = URL.parse(address);
  const [, owner, name] = url?.pathname.split('/') ?? [];
  if (url && owner && name) return { host: url.host, owner, name };
  throw new GhError('gh named no repository.');
}

/** `gh` chooses among the remotes, and refuses a host that it is not signed in to. No other host is contacted. */
export async function findGhRepository(project: HostFolder): Promise<GhRepository> {
  if (!(await project.host.isInstalled('gh'))) throw new GhError('gh is not installed.');
  const answer = await gh(project, ['repo', 'view', '--json', 'url']);
  return repositoryIn(parseAnswer(z.object({ url: z.string() }), answer).url);
}

/** Asks for fields of a repository. `declared` lists the variables that `fields` uses. */
export async function queryRepository<Value>(
  project: HostFolder,
  { host, owner, name }: GhRepository,
  {
    fields,
    declared = '',
    variables = {},
  }: { fields: string; declared?: string; variables?: object },
  shape: z.ZodType<Value>,
): Promise<Value> {
  const query = `query($owner: String!, $name: String!${declared}) { repository(owner: $owner, name: $name) { ${fields} } }`;
  const body = JSON.stringify({ query, variables: { owner, name, ...variables } });
  const answer = await gh(project, ['api', '--hostname', host, 'graphql', '--input', '-'], body);
  const whole = z.object({
    data: z.object({ repository: shape }),
    errors: z.undefined().optional(),
  });
  return parseAnswer(whole, answer).data.repository;
}
