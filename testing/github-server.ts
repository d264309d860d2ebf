// GitHub's API on loopback, for the real gh. Queries run against GitHub's published schema, so a wrong field fails.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { schema as published } from '@octokit/graphql-schema';
import { buildClientSchema, graphql } from 'graphql';

const schema = buildClientSchema(published.json as never, { assumeValid: true });
const site = 'http://github.localhost/orchard/pears';

/** GitHub refuses a page of more than 100, and may send fewer than were asked for. */
const paged =
  (all) =>
  ({ first, last, after }) => {
    if ((first ?? last) > 100) {
      throw new Error('Requesting more than 100 records exceeds the limit.');
    }
    const start = Number(after ?? 0);
    const nodes = all.slice(start, start + Math.min(first ?? last, 60));
    const end = start + nodes.length;
    return {
      nodes,
      totalCount: all.length,
      pageInfo: { hasNextPage: end < all.length, endCursor: String(end) },
    };
  };

export class GitHubServer {
  readonly pullRequests = [];
  readonly requests: string[] = [];
  readonly logs = {};
  /** 'limit' answers as GitHub does when the rate limit is spent, and 'partial' with data and an error. */
  fault: 'limit' | 'partial' | 'empty' | null = null;
  readonly #server = http.createServer((request, response) => void this.#answer(request, response));

  /** `headOf` gives the commit at which a branch is on the remote. */
  constructor(private readonly headOf: (branch: string) => string) {}

  /** Returns the variables with which gh uses this server, and puts gh in `bin`. */
  async start(bin: string) {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    fs.writeFileSync(
      `${bin}/gh`,
      `#!/bin/sh\necho "$1 $2" >> "$HOME/gh-runs"\nexec '${process.env.TEST_GH}' "$@"\n`,
      { mode: 0o755 },
    );
    const proxy = `http://127.0.0.1:${this.#server.address().port}`;
    // gh speaks plain HTTP to this one host name. With a proxy for both schemes, no request can leave loopback.
    return {
      GH_HOST: 'github.localhost',
      GH_TOKEN: 'test',
      HTTP_PROXY: proxy,
      HTTPS_PROXY: proxy,
      GH_TELEMETRY: 'false',
      DO_NOT_TRACK: '1',
    };
  }

  stop() {
    this.#server.closeAllConnections();
    this.#server.close();
  }

  add(pullRequest) {
    const number = this.pullRequests.length + 1;
    this.pullRequests.push({
      number,
      title: 'Ripen',
      state: 'OPEN',
      owner: 'orchard',
      checks: [],
      threads: [],
      ...pullRequest,
    });
    return this.pullRequests.at(-1);
  }

  #commit({ headRefName, checks }) {
    const states = checks.map(({ conclusion, state }) => conclusion ?? state ?? 'PENDING');
    const state = ['FAILURE', 'PENDING', 'SUCCESS'].find((one) => states.includes(one));
    const contexts = checks.map((check) =>
      check.context
        ? { __typename: 'StatusContext', ...check }
        : { __typename: 'CheckRun', checkSuite: { app: { slug: 'github-actions' } }, ...check },
    );
    return {
      __typename: 'Commit',
      oid: this.headOf(headRefName),
      statusCheckRollup: state && { state, contexts: paged(contexts) },
    };
  }

  #view(one) {
    const commit = this.#commit(one);
    const threads = one.threads.map(({ comments, ...thread }) => ({
      isResolved: false,
      ...thread,
      comments: paged(comments),
    }));
    return {
      ...{
        id: `PR_${one.number}`,
        url: `${site}/pull/${one.number}`,
        isDraft: false,
        isCrossRepository: false,
        baseRefName: 'main',
      },
      ...one,
      headRefOid: commit.oid,
      headRepositoryOwner: { __typename: 'User', id: 'U', login: one.owner },
      commits: paged([
        {
          commit:
            this.fault === 'partial'
              ? {
                  ...commit,
                  statusCheckRollup: () => Promise.reject(new Error('Resource not accessible')),
                }
              : commit,
        },
      ]),
      reviewThreads: paged(threads),
    };
  }

  get #root() {
    const repository = {
      ...{
        id: 'R',
        databaseId: 1,
        name: 'pears',
        url: site,
        sshUrl: 'git@github.localhost:orchard/pears.git',
        owner: { __typename: 'User', id: 'U', login: 'orchard' },
        viewerPermission: 'WRITE',
      },
      ...{
        defaultBranchRef: { name: 'main' },
        hasIssuesEnabled: true,
        hasWikiEnabled: false,
        isPrivate: false,
      },
      ...{ mergeCommitAllowed: true, rebaseMergeAllowed: true, squashMergeAllowed: true },
      pullRequests: ({ headRefName, states, ...page }) =>
        paged(
          this.pullRequests
            .filter(
              (one) =>
                one.headRefName === headRefName && (states ?? [one.state]).includes(one.state),
            )
            .reverse()
            .map((one) => this.#view(one)),
        )(page),
      pullRequest: ({ number }) => this.#view(this.pullRequests[number - 1]),
      object: ({ oid }) =>
        this.pullRequests.map((one) => this.#commit(one)).findLast((commit) => commit.oid === oid),
    };
    return {
      repository,
      createPullRequest: ({ input }) => ({ pullRequest: this.#view(this.add(input)) }),
    };
  }

  async #answer(request, response) {
    const { pathname } = new URL(request.url, 'http://loopback');
    const body = await text(request);
    const send = (status, value) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    this.requests.push(pathname);
    if (this.fault === 'limit') {
      return send(200, {
        errors: [{ type: 'RATE_LIMITED', message: 'API rate limit exceeded for user ID 1.' }],
      });
    }
    if (this.fault === 'empty') return response.end();
    const job = /jobs\/(\d+)\/logs$/.exec(pathname)?.[1];
    if (job) return response.writeHead(302, { location: `/stored/${job}` }).end();
    if (pathname.startsWith('/stored/')) {
      return response
        .writeHead(200, { 'content-type': 'text/plain' })
        .end(this.logs[pathname.slice(8)]);
    }
    if (pathname !== '/graphql') return send(404, { message: 'Not Found' });
    const { query: source, variables: variableValues } = JSON.parse(body);
    return send(200, await graphql({ schema, source, variableValues, rootValue: this.#root }));
  }
}
