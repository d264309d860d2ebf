import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commitAll, sh } from '../../testing/folders';
import { launchBuiltin } from '../../testing/builtin';
import { lander, launchLanding } from '../../testing/landing';
import { identity, reviewer } from '../../testing/review';
import { apply, preview, turnAt } from '../../testing/undo';
import { anotherWorktree, chooseWorktree } from '../../testing/worktrees';
import { nextStep } from '../../src-renderer/publishing/landing-steps';

test.for([
  ['local', null],
  ['ssh', 'Ripen the pears'],
])(
  'Merge lands a branch whose base has moved, and uncommitted work stays (%s, squashed as %s)',
  { timeout: 90_000 },
  async ([where, message]) => {
    const { scratch, window, work, merge, update, git, stage, standing, read } =
      await launchLanding({
        where,
      });
    await window.turn('!sed -i s/^5$/mine/ a');
    await stage('uncommitted');
    if (where === 'local') {
      await apply(window, turnAt(window, 'undo'));
      await stage(null);
      await apply(window, turnAt(window, 'redo'));
    }
    await work('echo new > c');
    await stage('committed');
    sh(
      scratch,
      'sed -i s/^25$/main/ a; git commit -qam Moved; echo staged > b; git add b; echo draft > d',
    );

    // Before 2.38, git cannot merge without a checkout.
    if ((await merge(message)).message?.includes('This git can merge only')) {
      await update();
      await merge(message);
    }
    expect(read('a').match(/[a-z]+/g)).toEqual(['mine', 'main']);
    expect(git('status --short')).toBe('M  b\n?? d');
    expect(git('log -1 --format=%p').split(' ')).toHaveLength(message ? 1 : 2);
    await stage('merged');
    sh(scratch, 'sed -i s/mine/later/ a; git commit -qm Later a');
    expect(await standing()).toMatchObject({ isMerged: true, incoming: null });
  },
);

test('a new branch with the name of a merged one is not merged', async () => {
  const { work, merge, standing, inTree, window } = await launchLanding();
  await work('echo mine > b');
  await merge();
  expect((await standing()).isMerged).toBe(true);
  const { branch } = window.session.worktree;
  inTree(`git switch -q --detach main; git branch -D ${branch}; git switch -qc ${branch}`);
  expect((await standing()).isMerged).toBe(false);
});

test('a project in a subfolder is updated and merged as its whole repository', async () => {
  const { main, scratch, git } = await launchLanding({
    first: null,
    then: 'mkdir app; echo app > app/main; git add -A; git commit -qm App',
  });
  const { id: workspaceId } = await main.parts.workspaces.openProject(`${scratch.project}/app`);
  const window = await main.window(main.parts.drafts.active({ workspaceId, sessionId: null }).id);
  const { review, work, update, finish, merge, standing } = lander(window);
  chooseWorktree(window);
  await work('echo mine > main; echo mine > ../b');
  sh(scratch, 'echo theirs > b; git commit -qam Moved');
  await update();
  const [{ key, path }] = await review.ask('readUpdateConflicts');
  await review.ask('resolveUpdateConflicts', { resolutions: { [key]: 'both' } });
  await finish('continue');
  await merge();
  expect([path, git('show main:b'), git('status --short')]).toEqual(['b', 'mine\ntheirs', '']);
  expect((await standing()).isMerged).toBe(true);
  sh(scratch, 'echo more >> ../b', window.session.worktree.path);
  expect((await standing()).isMerged).toBe(false);
});

test('Merge refuses a conflict, and work or an ignored file in its way', async () => {
  const { scratch, work, merge, git, read } = await launchLanding();
  await work('sed -i s/^5$/mine/ a; echo tracked > x.local; git add -f x.local');
  const before = git('rev-parse main');
  sh(scratch, 'echo draft >> a');
  expect((await merge()).message).toMatch(/Uncommitted work in .* would be overwritten: a\./);
  sh(scratch, 'git checkout a; echo secret > x.local');
  expect((await merge()).message).toMatch(/Ignored files in .*x.local/);
  expect([git('rev-parse main'), read('x.local')]).toEqual([before, 'secret\n']);
  sh(scratch, 'sed -i s/^5$/main/ a; git commit -qam Clash');
  expect((await merge()).message).toContain('conflicts with main in a');
});

test('a squash into a base that is not checked out leaves out the colleague’s commits', async () => {
  const { scratch, work, colleague, update, merge, git } = await launchLanding();
  await work('echo mine > b');
  colleague('echo new > c');
  await update();
  sh(scratch, 'git switch -qc other');
  await merge('Ripen');
  expect(git('log --format=%s -2 main')).toBe('Ripen\nFrom a colleague');
  expect(git('show --format= --name-only main')).toBe('b');
});

test('a lease drops only the commits that were shown, and never one that the branch did not hold', async () => {
  const launched = await launchLanding({ then: 'git config pull.rebase true' });
  const { window, review, standing, work, colleague, update, push, git, stage, lastAction } =
    launched;
  await work('echo mine > b');
  await push();
  await stage('pushed');
  const { branch } = window.session.worktree;
  colleague('echo new > c');
  await update();
  expect(nextStep(await standing(), true)).toBe('push');
  const lease = await review.ask('prepareLease', { branch });
  expect(lease.dropped.map(({ subject }) => subject)).toEqual(['Work']);

  colleague('echo late > d', branch);
  await push({ lease: lease.commit });
  expect(lastAction().status).toBe('failed');
  expect(git(`-C ../origin log -1 --format=%s ${branch}`)).toBe('From a colleague');
  expect((await review.attempt('prepareLease', { branch })).message).toContain(
    'never on this branch',
  );
  expect((await push({ lease: git(`rev-parse origin/${branch}`) })).message).toContain(
    'never on this branch',
  );

  git(`-C ../origin update-ref refs/heads/${branch} ${lease.commit}`);
  await push({ lease: (await review.ask('prepareLease', { branch })).commit });
  expect(git(`-C ../origin rev-parse ${branch}`)).toBe((await standing()).head);
});

test('Apply and commit makes one commit in the project, of the session’s files alone', async () => {
  const { main, scratch, window, review, git, stage, standing } = await launchLanding();
  await window.turn('!echo mine > a; git mv b moved; echo new > c');
  const run = async (branch = undefined) => {
    const { files } = await preview(window, { kind: 'apply' });
    return review.run('applyAndCommit', {
      branch,
      message: 'Ripen',
      shown: files.map(({ path }) => path),
      skipped: [],
      forced: [],
    });
  };
  sh(scratch, 'echo draft >> a');
  expect((await run()).message).toContain('uncommitted changes in a');
  sh(scratch, 'git checkout a; echo draft > d');
  await run();
  expect(git('show --format=%s --name-status --no-renames')).toBe(
    'Ripen\n\nM\ta\nD\tb\nA\tc\nA\tmoved',
  );
  expect([git('status --short'), main.rows('SELECT id FROM sessions').length]).toEqual(['?? d', 1]);
  await stage('merged');
  await window.turn('!echo more > c');
  await stage('uncommitted');
  sh(scratch, 'git switch -q --detach');
  expect((await run()).message).toContain('The project folder is on no branch');
  sh(scratch, 'git switch -qc other');
  expect((await run('main')).message).toContain('meant for main');
  await run();
  expect([git('show other:c'), (await standing()).isMerged]).toEqual(['more', false]);
});

test('a new worktree starts from the fetched base, and the fetch moves no other ref', async () => {
  const { scratch, window, colleague, git } = await launchLanding();
  colleague('echo other > o', 'other');
  colleague('echo new > c; git tag v1; git push -q --tags');
  const before = git('rev-parse main');
  const second = await anotherWorktree(window, 'Prune');
  expect(fs.existsSync(`${second.session.worktree.path}/c`)).toBe(true);
  expect(second.texts('notice')).toContainEqual(
    expect.stringContaining('starts from origin/main, which is 1 commit ahead'),
  );
  expect([git('rev-parse main'), git('branch -r'), git('tag')]).toEqual([
    before,
    '  origin/main',
    '',
  ]);

  sh(scratch, 'mv ../origin ../offline');
  expect((await anotherWorktree(window, 'Water')).session.status).toBe('idle');
});

test('a worktree from a remote branch gets no secrets and no set-up until the user agrees', async () => {
  const launched = await launchLanding({
    first: null,
    setup: 'touch ran.local',
    then: 'echo KEY=1 > .env.local; echo KEY=2 > .env',
    plan: { from: 'theirs', remote: 'origin', takesUncommitted: true },
  });
  const { window, colleague, inTree, work, push, git } = launched;
  colleague('echo new > c', 'theirs');
  const offer = await window.request('offerWorktree', {
    workspaceId: window.editor.stored.workspaceId,
    connects: true,
  });
  expect(offer.value.remote).toEqual([{ remote: 'origin', name: 'theirs' }]);
  await window.turn('Carry on');
  expect(inTree('ls -A').split('\n')).toEqual(['.git', '.gitignore', 'a', 'b', 'c', '']);
  const second = await anotherWorktree(window, 'Try another way', { from: 'theirs' });
  expect(fs.readdirSync(second.session.worktree.path)).toEqual([
    '.git',
    '.gitignore',
    'a',
    'b',
    'c',
  ]);

  await window.stores.worktrees.trust(window.sessionId);
  await window.quiet();
  expect(inTree('ls .env.local ran.local')).toBe('.env.local\nran.local\n');
  await work('echo more >> c');
  await push();
  expect(git('-C ../origin log --format=%s -2 theirs')).toBe('Work\nFrom a colleague');
});

test('the message is written in a throwaway, read-only session, which sees no secret', async () => {
  const { server, scratch, main, window } = await launchBuiltin();
  sh(
    scratch,
    `${identity}; echo a > a; ${commitAll}; git commit -q --allow-empty -m 'feat: plant'; echo ripe >> a; echo hunter2 > secrets.txt`,
  );
  server
    .reply({ call: 'shell', input: { command: `touch ${scratch.project}/written` } })
    .reply({ text: '```\nfeat: ripen\n```' });
  const text = await reviewer(window).ask('writeMessage', {
    paths: ['a', 'secrets.txt'],
    purpose: 'commit',
  });
  expect(text).toBe('feat: ripen');
  expect(server.said('user').join()).toMatch(/feat: plant[^]*\+ripe[^]*Also changed: secrets.txt/);
  expect([
    fs.existsSync(`${scratch.project}/written`),
    main.rows('SELECT id FROM sessions'),
  ]).toEqual([false, []]);
});

test('an agent that Read only does not bind is not started to write a message', async () => {
  const { review, agent } = await launchLanding();
  expect(
    (await review.attempt('writeMessage', { paths: ['a'], purpose: 'commit' })).message,
  ).toContain('cannot be enforced');
  expect(agent.prompts).toHaveLength(1);
});
