import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { sh } from '../../../testing/folders';
import { GitHubServer } from '../../../testing/github-server';
import { until } from '../../../testing/in-process';
import { launchLanding } from '../../../testing/landing';
import { comparePage } from './compare-page';
import { readInBatch } from './reading';
import { parseRemote } from './remote-address';

const minuteMs = 60_000;
const passing = (count) =>
  Array.from({ length: count }, (_, index) => ({ name: `unit ${index}`, conclusion: 'SUCCESS' }));

function passTime(ms) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}

async function launchPushed(address = 'http://github.localhost/orchard/pears.git') {
  const environment = {};
  const launched = await launchLanding({ environment });
  const { main, scratch, window, git, review } = launched;
  const server = new GitHubServer((branch) => git(`-C ../origin rev-parse ${branch}`));
  onTestFinished(() => server.stop());
  Object.assign(environment, await server.start(scratch.folder('bin')), {
    PATH: `${scratch.root}/bin:${scratch.environment.PATH}`,
  });
  await main.parts.agents.findAgain();
  await launched.work('echo mine > b', 'Ripen the pears');
  await launched.push();
  git(`remote set-url origin ${address}`);
  await main.parts.settings.change(['projects', scratch.project, 'fetch'], false);

  const { branch } = window.session.worktree;
  const key = { workspaceId: window.session.workspaceId, branch };
  const look = async () => {
    await main.parts.pullRequests.readNow(key, 'origin');
    await window.wire.drained();
    return review.ask('readStanding');
  };
  const runs = () =>
    sh(scratch, 'touch ~/gh-runs; cat ~/gh-runs; rm ~/gh-runs').split('\n').filter(Boolean);
  return { ...launched, server, branch, key, look, runs };
}

describe.skipIf(!process.env.TEST_GH)('with the real gh', () => {
  test('a pull request is made with the text that the user saw, and followed until it is merged', async () => {
    const { window, review, server, branch, look, stage, lastAction, standing, work, git } =
      await launchPushed();
    server.add({ headRefName: branch, owner: 'stranger', state: 'CLOSED' });
    expect((await look()).pullRequest).toBeNull();
    expect(await review.ask('preparePullRequest', { branch })).toMatchObject({
      title: 'Ripen the pears',
      base: 'main',
    });
    const text = { title: '--web $(title)', body: 'Line one\n\n`two`' };
    await review.run('createPullRequest', { branch, head: (await standing()).head, ...text });
    expect(lastAction()).toMatchObject({
      status: 'completed',
      output: expect.stringContaining('/pull/2'),
    });
    expect(server.pullRequests[1]).toMatchObject({
      ...text,
      baseRefName: 'main',
      headRefName: branch,
    });
    await stage('open');

    await window.request('changeSessions', {
      sessionIds: [window.sessionId],
      change: { isUnread: false },
      agreed: [],
    });
    server.pullRequests[1].state = 'MERGED';
    expect((await look()).isMerged).toBe(true);
    expect(window.session).toMatchObject({ stage: 'merged', isUnread: true });

    await work('echo later > b');
    git(`update-ref refs/remotes/origin/${branch} ${branch}`);
    await standing();
    await stage('pushed');
  });

  test('a failure on a later page is found, and Fix attaches the end of its log and the open comments', async () => {
    const { window, server, branch, look, agent } = await launchPushed();
    const thread = (line, more) => ({
      path: 'b',
      line,
      originalLine: 1,
      comments: [{ body: `Why ${line}?`, diffHunk: '@@ -1 +1 @@\n-b\n+mine' }],
      ...more,
    });
    server.add({
      headRefName: branch,
      reviewDecision: 'CHANGES_REQUESTED',
      checks: [
        ...passing(130),
        { name: 'lint', conclusion: 'FAILURE', databaseId: 77 },
        { context: 'ci/other', state: 'FAILURE', description: 'Broke' },
      ],
      threads: [...Array.from({ length: 70 }, () => thread(9, { isResolved: true })), thread(1)],
    });
    const lines = [
      ...Array(500).fill('installing'),
      '\u001B[31mb:1 is not ripe\u001B[0m',
      '##[error]Exit code 1',
      'Cleaning up',
    ];
    server.logs[77] = lines.map((line) => `2026-01-01T10:00:00.1234567Z ${line}\r\n`).join('');
    const { pullRequest } = await look();
    expect(pullRequest).toMatchObject({
      checks: 'failed',
      decision: 'changes-requested',
      failed: [{ name: 'lint' }, { name: 'ci/other' }],
      threads: [{ line: 1 }],
    });
    expect(window.session.stage).toBe('failing');

    for (const what of ['checks', 'comments']) {
      await window.stores.publisher.attachToFix(window.editor, what);
    }
    expect(agent.prompts).toHaveLength(1);
    await window.turn();
    const sent = JSON.stringify(agent.prompts.at(-1));
    expect(sent).toMatch(
      /Other people and programs wrote.*installing\\nb:1 is not ripe\\n##\[error\]Exit code 1\\n```.*Broke.*line 1.*\+mine.*Why 1\?/,
    );
    expect(sent).not.toMatch(/Cleaning up|Why 9/);
  });

  test('a poll that ends after a detailed read keeps the comments that the read found', async () => {
    const { main, scratch, server, branch, key, look } = await launchPushed();
    const added = server.add({ headRefName: branch });
    const listed = { ...key, pullRequest: (await look()).pullRequest };
    const comments = [{ body: 'Why?', diffHunk: '@@ -1 +1 @@\n-b\n+mine' }];
    added.threads = [{ path: 'b', line: 1, originalLine: 1, comments }];
    await look();
    await readInBatch(main.parts, { host: main.parts.hosts.local, cwd: scratch.project }, [listed]);
    expect(main.parts.branches.get(key).pullRequest.threads).toMatchObject([{ line: 1 }]);
  });

  test.for(['limit', 'partial', 'empty'])(
    'an answer that is %s is never green, and the next try waits',
    async (fault) => {
      const { main, server, branch, look, runs } = await launchPushed();
      const pullRequest = server.add({ headRefName: branch, checks: [{ name: 'unit' }] });
      await look();
      pullRequest.checks = passing(1);
      server.fault = fault;
      expect(await look()).toMatchObject({
        pullRequest: { checks: 'running' },
        pullRequestProblem: expect.any(String),
      });

      runs();
      server.fault = null;
      passTime(1.5 * minuteMs);
      await main.parts.pullRequests.pollOthers();
      expect(runs()).toEqual([]);
      passTime(minuteMs);
      await main.parts.pullRequests.pollOthers();
      expect(runs()).toHaveLength(1);
      expect(await look()).toMatchObject({
        pullRequest: { checks: 'passed' },
        pullRequestProblem: null,
      });
    },
  );

  test('forty sessions that are not on screen cause one run of gh in 15 minutes, and none of git', async () => {
    const { main, scratch, window, server, branch, key, look, runs } = await launchPushed();
    server.add({ headRefName: branch, checks: passing(1) });
    const { pullRequest, head } = await look();
    const { catalog, branches, worktrees, pullRequests } = main.parts;
    for (let number = 2; number <= 40; number++) {
      const [id, own] = [crypto.randomUUID(), { ...key, branch: `other-${number}` }];
      server.add({ headRefName: branch, checks: passing(1) });
      catalog.createInProject(id, key.workspaceId, {
        title: own.branch,
        worktreeId: worktrees.plan(key.workspaceId, own.branch, {}),
      });
      branches.setStage(id, key.workspaceId, { branch: own.branch, head, stage: 'pushed' });
      branches.change(own, { pullRequest: { ...pullRequest, number } });
    }
    await look();
    passTime(20 * minuteMs);
    await pullRequests.pollOthers();

    runs();
    fs.writeFileSync(
      `${scratch.root}/bin/git`,
      '#!/bin/sh\necho git >> "$HOME/gh-runs"\nexec /usr/bin/git "$@"',
      { mode: 0o755 },
    );
    server.pullRequests[39].checks = [{ name: 'unit', conclusion: 'FAILURE' }];
    for (let minute = 0; minute < 15; minute++) {
      passTime(minuteMs);
      await pullRequests.pollOthers();
    }
    expect(runs()).toEqual(['api --hostname']);
    await until(() =>
      [...window.stores.library.state.getState().sessions.values()].some(
        ({ stage, isUnread }) => stage === 'failing' && isUnread,
      ),
    );
  });

  test('on a host that gh is not signed in to, the page opens, and gh contacts nobody', async () => {
    const { main, scratch, review, server, branch } = await launchPushed(
      'git@work:orchard/pears.git',
    );
    fs.writeFileSync(
      `${scratch.root}/bin/ssh`,
      `#!/bin/sh\nexec /usr/bin/ssh -F '${scratch.write('ssh-config', 'Host work\n  HostName forge.invalid\n')}' "$@"`,
      { mode: 0o755 },
    );
    main.desktop.openInBrowser = vi.fn();
    expect(await review.ask('preparePullRequest', { branch })).toBeNull();
    expect(main.desktop.openInBrowser).toHaveBeenCalledWith(
      `https://forge.invalid/orchard/pears/compare/main...${branch}?expand=1`,
    );
    expect(server.requests).toEqual([]);
  });
});

const azure =
  'https://dev.azure.com/org/farm/_git/pears/pullrequestcreate?sourceRef=fix%2F%231&targetRef=dev';
const server =
  'pull-requests?create&sourceBranch=refs%2Fheads%2Ffix%2F%231&targetBranch=refs%2Fheads%2Fdev';

test.each([
  ['https://me:token@github.com/a/b.git', 'https://github.com/a/b/compare/dev...fix/%231?expand=1'],
  ['ssh://git@ssh.github.com:443/a/b/', 'https://github.com/a/b/compare/dev...fix/%231?expand=1'],
  [
    'git@gitlab.com:a/b/c.git',
    'https://gitlab.com/a/b/c/-/merge_requests/new?merge_request%5Bsource_branch%5D=fix%2F%231&merge_request%5Btarget_branch%5D=dev',
  ],
  [
    'git@bitbucket.org:a/b.git',
    'https://bitbucket.org/a/b/pull-requests/new?source=fix%2F%231&dest=dev',
  ],
  ['git@ssh.dev.azure.com:v3/org/farm/pears', azure],
  ['https://org@dev.azure.com/org/farm/_git/pears', azure],
  [
    'ssh://git@code.invalid:7999/farm/pears.git',
    `https://code.invalid/projects/FARM/repos/pears/${server}`,
  ],
  [
    'https://code.invalid/git/scm/~me/pears.git',
    `https://code.invalid/git/users/me/repos/pears/${server}`,
  ],
])('the page for %s', (remote, page) => {
  const source = parseRemote(remote);
  expect(comparePage({ source, target: source, branch: 'fix/#1', base: 'dev' })).toBe(page);
});

test('a fork’s page is the upstream’s, and a local folder has none', () => {
  const [source, target] = ['git@github.com:me/b', 'https://github.com/a/b'].map(parseRemote);
  expect(comparePage({ source, target, branch: 'fix', base: 'main' })).toBe(
    'https://github.com/a/b/compare/main...me:fix?expand=1',
  );
  expect(['/srv/pears.git', 'C:\\pears', 'file:///srv/pears'].map(parseRemote)).toEqual([
    null,
    null,
    null,
  ]);
});
