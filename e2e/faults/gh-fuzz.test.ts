import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { launchLanding } from '../../testing/landing';
import { Random } from '../../testing/random';
import { expectSound, fuzz, mutated, torn } from './fuzz';

const site = 'https://github.invalid/orchard/pears';
const oddAddresses = [
  'https://github.invalid',
  'https://github.invalid/orchard',
  'https://other.invalid/orchard/pears/pull/1',
  'javascript:0',
  'file:///orchard/pears/pull/1',
];

const page = (...nodes) => ({ nodes, pageInfo: { hasNextPage: false, endCursor: null } });

/** What GitHub answers about a pull request with two failed checks and an open comment. */
function answerTo(query: string, head: string) {
  const commit = { oid: head, statusCheckRollup: { state: 'FAILURE' } };
  const summary = {
    ...{ number: 1, url: `${site}/pull/1`, title: 'Ripen', state: 'OPEN', isDraft: false },
    ...{ headRefOid: head, reviewDecision: null, headRepositoryOwner: { login: 'orchard' } },
    commits: page({ commit }),
  };
  const run = {
    ...{ name: 'unit', conclusion: 'FAILURE', detailsUrl: `${site}/runs/7`, databaseId: 7 },
    ...{ summary: null, checkSuite: { app: { slug: 'github-actions' } } },
  };
  const status = { context: 'lint', state: 'ERROR', targetUrl: null, description: 'Too long' };
  const comments = page({ author: { login: 'colleague' }, body: 'Why?', diffHunk: '@@\n+pear' });
  const thread = { isResolved: false, path: 'a', line: 1, originalLine: 1, comments };
  const answers = {
    'pullRequests(': { pullRequests: page(summary) },
    'n1:': { n1: summary },
    'contexts(': { object: { statusCheckRollup: { contexts: page(run, status) } } },
    'reviewThreads(': { pullRequest: { reviewThreads: page(thread) } },
  };
  const [, repository] = Object.entries(answers).find(([sign]) => query.includes(sign)) ?? [];
  return repository ? { data: { repository } } : { url: site };
}

const webAddress = z.url({ protocol: /^https?$/ });
const wellFormed = z.object({
  number: z.int().positive(),
  url: webAddress,
  title: z.string(),
  head: z.string().regex(/^[\da-f]{40}$/),
  // No answer says that the checks have passed.
  checks: z.enum(['failed', 'unknown', 'none']),
  failed: z.array(z.object({ name: z.string(), url: webAddress.nullable(), summary: z.string() })),
  threads: z.array(z.object({ path: z.string(), code: z.string() })),
});

test('a malformed answer from gh is never green, names no other host, and spoils no later answer', async () => {
  const { main, window, git, review } = await launchLanding();
  const { branches, hosts, pullRequests } = main.parts;
  const { workspaceId, worktree } = window.session;
  const key = { workspaceId, branch: worktree.branch };
  const head = git('rev-parse main');
  const random = new Random(fuzz.seed);
  const askedHosts = new Set<string>();
  let answersUntilFault = -1;

  function spoiled(answer): Buffer {
    const text = JSON.stringify(answer);
    // The first answer of all names the repository, which may be on any host.
    const addresses = answer.url ? oddAddresses.slice(0, 2) : oddAddresses;
    const twist = random.below(5);
    if (twist === 0) return torn(Buffer.from(text), random);
    if (twist === 1) return Buffer.from(text.replace(/https:[^"]+/, random.pick(addresses)));
    return Buffer.from(JSON.stringify(mutated(answer, random)) ?? '');
  }

  // No `gh` runs, so no address is ever contacted.
  const runOwned = hosts.local.runOwned.bind(hosts.local);
  vi.spyOn(hosts.local, 'isInstalled').mockResolvedValue(true);
  vi.spyOn(hosts.local, 'runOwned').mockImplementation(async (command, cwd, options) => {
    if (command.command !== 'gh') return runOwned(command, cwd, options);
    if (command.args[1] === '--hostname') askedHosts.add(command.args[2]);
    const answer = answerTo(options.input ?? '', head);
    const output =
      answersUntilFault-- === 0 ? spoiled(answer) : Buffer.from(JSON.stringify(answer));
    return { code: 0, output, errors: '', isCut: false };
  });
  const { readInBatch } = await import('../../src-main/publishing/pull-requests/reading');
  const project = main.parts.workspaces.folderOf(workspaceId);
  const reads = [
    () => pullRequests.readNow(key, 'origin').then(() => pullRequests.problemIn(workspaceId)),
    () => readInBatch(main.parts, project, branches.watched()).catch(({ message }) => message),
  ];

  await reads[0]();
  const whole = branches.get(key).pullRequest;
  expect(whole).toMatchObject({ checks: 'failed', failed: [{}, {}], threads: [{}] });
  let refusals = 0;
  for (let round = 0; round < 200 * fuzz.scale; round++) {
    const isTogether = random.below(4) === 0;
    if (!isTogether && random.below(4) === 0) branches.change(key, { pullRequest: undefined });
    answersUntilFault = isTogether ? 0 : random.below(3);
    const problem = await reads[Number(isTogether)]();
    if (problem) expect(problem).toMatch(/^gh /);
    if (problem) refusals++;
    wellFormed.optional().parse(branches.get(key).pullRequest);
    if (round % 20 === 0) {
      const reply = await review.attempt('describePullRequest', {
        what: random.pick(['checks', 'comments']),
      });
      expect(reply.ok || reply.reason).toBeOneOf([true, 'not_found']);
    }

    answersUntilFault = -1;
    expect([await reads[0](), branches.get(key).pullRequest], `Round ${round}`).toEqual([
      null,
      whole,
    ]);
  }
  expect(refusals).toBeGreaterThan(50);
  expect([...askedHosts]).toEqual(['github.invalid']);
  expect(main.logged).toEqual([]);
  await expectSound(await main.restart());
});
