// Reads pull requests from GitHub's GraphQL API.
import { z } from 'zod';
import type { FailedCheck, PullRequest, ReviewThread } from '#contract/landing';
import { shortened } from '../../base/shortened';
import type { HostFolder } from '../../hosts/host';
import { queryRepository, type GhRepository } from './gh';

export type Summary = Omit<PullRequest, 'failed' | 'threads'>;

const mostPages = 10;
const textCharacters = 4000;

const summaryFields = `number url title state isDraft headRefOid reviewDecision headRepositoryOwner { login }
  commits(last: 1) { nodes { commit { oid statusCheckRollup { state } } } }`;
const checkFields = `... on CheckRun { name conclusion detailsUrl databaseId summary checkSuite { app { slug } } }
  ... on StatusContext { context state targetUrl description }`;
const threadFields =
  'isResolved path line originalLine comments(first: 50) { nodes { author { login } body diffHunk } }';
const pageFields = 'pageInfo { hasNextPage endCursor }';

const login = z.object({ login: z.string() }).nullish();
const webAddress = z.url({ protocol: /^https?$/ });
const nodesOf = <Node>(node: z.ZodType<Node>) => z.object({ nodes: z.array(node) });
const pageOf = <Node>(node: z.ZodType<Node>) =>
  nodesOf(node).extend({
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  });

const summary = z.object({
  number: z.int().positive(),
  url: webAddress,
  title: z.string(),
  state: z.enum(['OPEN', 'CLOSED', 'MERGED']),
  isDraft: z.boolean(),
  headRefOid: z.string().regex(/^[\da-f]{40,64}$/),
  reviewDecision: z.string().nullable(),
  headRepositoryOwner: login,
  commits: nodesOf(
    z.object({
      commit: z.object({
        oid: z.string(),
        statusCheckRollup: z.object({ state: z.string() }).nullable(),
      }),
    }),
  ),
});

/** Validates a pull request's URL too, because later reads go to the repository that the stored URL names. */
const summaryOn = ({ host }: GhRepository) =>
  summary.refine(({ url, number }) => {
    const address = URL.parse(url);
    return (
      address?.host === host && new RegExp(`^(/[^/]+){2}/pull/${number}$`).test(address.pathname)
    );
  });

const link = webAddress.nullable().catch(null);

/** A check is a run of an app, such as GitHub Actions, or a status that another service has set. */
const check = z.union([
  z
    .object({
      name: z.string(),
      conclusion: z.string().nullable(),
      detailsUrl: link,
      databaseId: z.int().nullable(),
      summary: z.string().nullable(),
      checkSuite: z.object({ app: z.object({ slug: z.string() }).nullable() }),
    })
    .transform(({ detailsUrl: url, databaseId, checkSuite, ...run }) => ({
      ...run,
      url,
      jobId: checkSuite.app?.slug === 'github-actions' ? databaseId : null,
    })),
  z
    .object({
      context: z.string(),
      state: z.string(),
      targetUrl: link,
      description: z.string().nullable(),
    })
    .transform((status) => ({
      name: status.context,
      conclusion: status.state,
      summary: status.description,
      url: status.targetUrl,
      jobId: null,
    })),
]);

const thread = z.object({
  isResolved: z.boolean(),
  path: z.string(),
  line: z.int().nullable(),
  originalLine: z.int().nullable(),
  comments: nodesOf(z.object({ author: login, body: z.string(), diffHunk: z.string() })),
});

const checkStates = new Map<string, Summary['checks']>([
  ['SUCCESS', 'passed'],
  ['FAILURE', 'failed'],
  ['ERROR', 'failed'],
  ['PENDING', 'running'],
  ['EXPECTED', 'running'],
]);
const decisions = new Map<string | null, Summary['decision']>([
  ['APPROVED', 'approved'],
  ['CHANGES_REQUESTED', 'changes-requested'],
  ['REVIEW_REQUIRED', 'required'],
]);
const failures = [
  'FAILURE',
  'ERROR',
  'TIMED_OUT',
  'CANCELLED',
  'ACTION_REQUIRED',
  'STARTUP_FAILURE',
];

function summaryOf(found: z.infer<typeof summary>): Summary {
  const { number, url, title, headRefOid: head } = found;
  const { oid, statusCheckRollup } = found.commits.nodes[0]?.commit ?? {};
  const checks = statusCheckRollup
    ? (checkStates.get(statusCheckRollup.state) ?? 'unknown')
    : 'none';
  const state = (
    { OPEN: found.isDraft ? 'draft' : 'open', CLOSED: 'closed', MERGED: 'merged' } as const
  )[found.state];
  // Just after a push, GitHub can still list the previous commit's checks.
  return {
    number,
    url,
    title,
    head,
    state,
    checks: oid === head ? checks : 'unknown',
    decision: decisions.get(found.reviewDecision) ?? null,
  };
}

/** Lists the pull requests from a branch, newest first. Other people's forks may have a branch of that name. */
export async function findPullRequests(
  project: HostFolder,
  repository: GhRepository,
  branch: string,
  owner: string,
): Promise<Summary[]> {
  const fields = `pullRequests(headRefName: $branch, first: 100, orderBy: { field: CREATED_AT, direction: DESC }) { nodes { ${summaryFields} } }`;
  const query = { fields, declared: ', $branch: String!', variables: { branch } };
  const { pullRequests } = await queryRepository(
    project,
    repository,
    query,
    z.object({ pullRequests: nodesOf(summaryOn(repository)) }),
  );
  const isOwn = (one: z.infer<typeof summary>): boolean =>
    one.headRepositoryOwner?.login.toLowerCase() === owner.toLowerCase();
  return pullRequests.nodes.filter(isOwn).map(summaryOf);
}

/** Reads any number of pull requests with one run of `gh`. */
export async function readSummaries(
  project: HostFolder,
  repository: GhRepository,
  numbers: readonly number[],
): Promise<Summary[]> {
  const fields = numbers
    .map((number) => `n${number}: pullRequest(number: ${number}) { ${summaryFields} }`)
    .join('\n');
  return Object.values(
    await queryRepository(
      project,
      repository,
      { fields },
      z.record(z.string(), summaryOn(repository)),
    ),
  ).map(summaryOf);
}

export async function readFailedChecks(
  project: HostFolder,
  repository: GhRepository,
  commit: string,
): Promise<FailedCheck[]> {
  const fields = `object(oid: $commit) { ... on Commit { statusCheckRollup { contexts(first: 100, after: $after) { ${pageFields} nodes { ${checkFields} } } } } }`;
  const shape = z.object({
    object: z.object({ statusCheckRollup: z.object({ contexts: pageOf(check) }) }),
  });
  const checks = await allPages(async (after) => {
    const query = {
      fields,
      declared: ', $commit: GitObjectID!, $after: String',
      variables: { commit, after },
    };
    return (await queryRepository(project, repository, query, shape)).object.statusCheckRollup
      .contexts;
  });
  return checks
    .filter(({ conclusion }) => failures.includes(conclusion ?? ''))
    .map(({ name, url, jobId, summary: text }) => ({
      name,
      url,
      jobId,
      summary: shortened(text ?? '', textCharacters),
    }));
}

export async function readOpenThreads(
  project: HostFolder,
  repository: GhRepository,
  number: number,
): Promise<ReviewThread[]> {
  const fields = `pullRequest(number: $number) { reviewThreads(first: 100, after: $after) { ${pageFields} nodes { ${threadFields} } } }`;
  const shape = z.object({ pullRequest: z.object({ reviewThreads: pageOf(thread) }) });
  const threads = await allPages(async (after) => {
    const query = {
      fields,
      declared: ', $number: Int!, $after: String',
      variables: { number, after },
    };
    return (await queryRepository(project, repository, query, shape)).pullRequest.reviewThreads;
  });
  return threads
    .filter(({ isResolved }) => !isResolved)
    .map(({ path, line, originalLine, comments: { nodes } }) => ({
      path,
      line: line ?? originalLine,
      code: shortened(nodes[0]?.diffHunk.split('\n').slice(-8).join('\n') ?? '', textCharacters),
      comments: nodes.map(({ author, body }) => ({
        author: author?.login ?? 'A deleted account',
        text: shortened(body, textCharacters),
      })),
    }));
}

async function allPages<Node>(
  read: (after: string | null) => Promise<z.infer<ReturnType<typeof pageOf<Node>>>>,
): Promise<Node[]> {
  const all: Node[] = [];
  let after: string | null = null;
  for (let page = 0; page < mostPages; page++) {
    const { nodes, pageInfo } = await read(after);
    all.push(...nodes);
    if (!pageInfo.hasNextPage) break;
    after = pageInfo.endCursor;
  }
  return all;
}
