import fs from 'node:fs';
import { expect, test } from 'vitest';
import { contentsOf, sh } from '../../../testing/folders';
import { until } from '../../../testing/in-process';
import { isAlive } from '../../../testing/scratch';
import { apply, preview } from '../../../testing/undo';
import {
  branchesOf,
  failed,
  freezeAt,
  launchInWorktree,
  repair,
  retry,
  shelve,
  worktreesOf,
} from '../../../testing/worktrees';
import { freeSpace, graceMs } from '../../housekeeping/free-space';

const project = `for f in staged unstaged both gone; do echo 1 > $f; done; printf '.env\nnode_modules\ndist\ndata\n' > .gitignore`;
const work = `git commit -q --allow-empty -m Work; echo 2 > staged; echo 2 > both; git add -A; echo 3 > both; echo 2 > unstaged
  rm gone; mkdir -p new empty; echo x > new/untracked; touch intended; git add -N intended; echo secret > .env; chmod 600 .env`;
const gitState = 'git rev-parse HEAD; git status -sb; git diff --cached';
const collect = 'git reflog expire --expire=now --all; git gc -q --prune=now';
const asProtocol = 'git config --global protocol.file.allow always';

test.for(['local', 'ssh'])(
  '%s: an archived worktree comes back whole, and its agent resumes',
  async (where) => {
    const { scratch, main, window, agent, tree, inTree } = await launchInWorktree(project, {
      where,
    });
    inTree(work);
    const before = [contentsOf(tree()), inTree(gitState)];

    expect(await shelve(window, 'archived')).toBeNull();
    expect([fs.readdirSync(`${scratch.home}/.holdfast/worktrees`), worktreesOf(scratch)]).toEqual([
      [],
      [],
    ]);
    expect(branchesOf(scratch)).toEqual(['holdfast/ripen-the-pears', 'main']);
    expect(sh(scratch, 'git log --all -p')).not.toContain('secret');
    sh(scratch, `git branch -D holdfast/ripen-the-pears; ${collect}`);
    await window.request('clearCheckpoints', { workspaceId: window.session.workspaceId });
    await freeSpace(main.parts, Date.now() + 100 * graceMs);

    await shelve(window, 'active');
    expect([contentsOf(tree()), inTree(gitState)]).toEqual(before);
    await window.turn('Again');
    expect(agent.prompts[1]).toMatchObject({ cwd: tree(), sessionId: agent.prompts[0].sessionId });
    expect((await preview(window, { kind: 'apply' })).files).toHaveLength(7);
    expect(sh(scratch, 'git for-each-ref refs/holdfast; git fsck --no-dangling')).toBe('');
  },
);

test.for(['local', 'ssh'])(
  '%s: a server is listed and then ended first, and no link is followed',
  async (where) => {
    const { scratch, window, tree } = await launchInWorktree(project, {
      where,
      then: 'mkdir -p node_modules/left; echo pad > node_modules/left/index.js',
      setup: 'mkdir dist; touch dist/out; ln -s ~/../orchard dist/link',
      first: `!ln -s ~/../orchard/node_modules .
      sh -c 'trap "echo last > words; exit" TERM; echo $$ > ~/pid; while :; do sleep 0.05; done' >/dev/null 2>&1 &`,
    });
    const pid = await until(() => Number(sh(scratch, 'cat ~/pid || true')));
    const before = contentsOf(scratch.project);
    const { occupants } = await shelve(window, 'archived');
    expect([occupants, isAlive(pid)]).toMatchObject([[{ isOwned: true }], true]);
    expect(await shelve(window, 'archived', { agreed: [occupants[0].id] })).toBeNull();
    expect([isAlive(pid), fs.existsSync(tree())]).toEqual([false, false]);
    expect(contentsOf(scratch.project)).toEqual(before);

    await window.turn('!cat words node_modules/left/index.js');
    expect(window.items.at(-1).output).toBe('last\npad\n');
    expect(window.texts('notice')).toEqual([expect.stringContaining('without dist.')]);
  },
);

test('nothing is asked about a background process that has just ended', async () => {
  const { window, tree } = await launchInWorktree(project, {
    first: '!sleep 600 >/dev/null 2>&1 &',
  });
  const { pid } = await until(() => window.activity.processes[0]);
  process.kill(pid);
  await until(() => !isAlive(pid));
  expect(await shelve(window, 'archived')).toBeNull();
  expect(fs.existsSync(tree())).toBe(false);
});

test('a fork shares the worktree, and keeps it alive', async () => {
  const { window, tree } = await launchInWorktree(project, { first: '!touch work' });
  const parentId = window.sessionId;
  await window.stores.sessions.fork(parentId, 1000);
  await window.send('!until [ -e go ]; do sleep 0.02; done; ls work');
  await window.status('running');
  expect(await shelve(window, 'deleted', { sessionId: parentId })).toBeNull();
  fs.writeFileSync(tree('go'), '');
  await window.quiet();
  expect(window.items.findLast(({ type }) => type === 'shell').output).toBe('work\n');
  await shelve(window, 'archived');
  expect(fs.existsSync(tree())).toBe(false);
});

test('what is not stored keeps the folder until the user has seen names and sizes, and agreed', async () => {
  const { window, tree, inTree } = await launchInWorktree(`${project}; truncate -s 21M committed`);
  inTree(
    'mkdir -p data/deep node_modules/a; head -c 5000 /dev/zero > data/deep/db; truncate -s 22M huge',
  );
  const { stores } = window;
  await stores.sessions.move([window.session], 'archived');
  const [{ question, agree }] = stores.overlays.shown.asks;
  expect(question.unstored.toSorted((a, b) => a.bytes - b.bytes)).toEqual([
    { path: 'data', bytes: 5000 },
    { path: 'huge', bytes: 22 * 1024 * 1024 },
  ]);
  expect(window.session).toMatchObject({ shelf: 'archived', worktree: { isPresent: true } });

  stores.overlays.close();
  inTree('mkdir dist; touch dist/unseen');
  agree(['data', 'huge']);
  const [again] = await until(() => stores.overlays.shown?.asks);
  expect(fs.existsSync(tree('dist/unseen'))).toBe(true);
  again.agree(['dist']);
  await until(() => !fs.existsSync(tree()) && !window.session.worktree.isPresent);
  await shelve(window, 'active');
  expect(inTree('git status -s')).toBe('');
});

test.for([
  [
    'A merge is under way',
    'git switch -qc side; git commit -qm A --allow-empty; git switch -q -; git merge --no-ff --no-commit side',
  ],
  ['A rebase is under way', 'git commit -qm A --allow-empty; git rebase -x false HEAD^ || true'],
  ['found nowhere else', 'git init -q inner; git -C inner commit -qm A --allow-empty'],
  ['The worktree is locked', 'git worktree lock "$PWD"'],
  [
    'not the worktree that Holdfast made',
    'at=$PWD; cd ~/../orchard; git worktree remove "$at"; git worktree add -qb own "$at"',
  ],
])('it stays if: %s', async ([cause, script]) => {
  const { window, tree, inTree } = await launchInWorktree(project);
  inTree(script);
  const before = contentsOf(tree(), { withGit: true });
  expect((await shelve(window, 'archived')).obstacle).toContain(cause);
  expect(contentsOf(tree(), { withGit: true })).toEqual(before);
});

test('it stays if the capture fails', async () => {
  const { main, window, tree, inTree } = await launchInWorktree(project);
  inTree('echo work > new');
  main.parts.hosts.local.disk.freeBytes = async () => 0;
  expect((await shelve(window, 'archived')).obstacle).toContain('The disk is too full');
  expect(fs.existsSync(tree('new'))).toBe(true);
});

test('submodules: a new worktree says how to get them, and removal loses nothing of theirs', async () => {
  const { window, inTree } = await launchInWorktree(
    `${asProtocol}; git init -q ../lib; (cd ../lib; touch code; git add .; git commit -qm Lib); git init -q; git submodule -q add "$PWD/../lib"`,
  );
  const [command] = /!git submodule .*--recursive/.exec(window.texts('notice')[0]);
  await window.turn(command);
  expect(await shelve(window, 'archived')).toBeNull();
  await window.turn(command);
  expect(inTree('ls lib; git status -s')).toBe('code\n');

  inTree('echo work > lib/code');
  expect((await shelve(window, 'archived')).unstored).toMatchObject([{ path: 'lib/.git' }]);
  inTree('git -C lib commit -qam Work');
  expect((await shelve(window, 'archived', { agreed: ['lib/.git'] })).obstacle).toContain(
    'found nowhere else',
  );
  inTree('rm -rf "$PWD"');
  expect((await shelve(window, 'archived')).obstacle).toContain('A submodule has commits');
});

test.for([
  ['is checked out in', 'git switch -q holdfast/ripen-the-pears'],
  ['has moved', 'git branch -f holdfast/ripen-the-pears main'],
])('if its branch %s meanwhile, it comes back on another, and says so', async ([cause, script]) => {
  const { scratch, window, inTree } = await launchInWorktree(project);
  inTree(work);
  const head = inTree('git rev-parse HEAD');
  await shelve(window, 'archived');
  sh(scratch, script);
  await shelve(window, 'active');
  expect(window.texts('notice')).toEqual([expect.stringContaining(cause)]);
  expect(inTree('git branch --show-current; git rev-parse HEAD')).toBe(
    `holdfast/ripen-the-pears-2\n${head}`,
  );
});

test('something else in its place is left alone, and named', async () => {
  const { window, tree, inTree } = await launchInWorktree(project, { first: '!touch work' });
  await shelve(window, 'archived');
  fs.mkdirSync(tree());
  fs.writeFileSync(tree('mine'), '');
  const operation = await failed(window, 'Again');
  expect(operation.failure.message).toContain(`Something else is at ${tree()}`);
  fs.renameSync(tree(), `${tree()}-mine`);
  await retry(window, operation);
  expect(inTree('git status -s')).toBe('?? work\n');
});

test('Delete first asks about work that is neither committed nor in the project’s folder now', async () => {
  const { scratch, main, window, tree } = await launchInWorktree(project, {
    then: 'touch taken',
    plan: { takesUncommitted: true },
    first: '!touch committed applied unsaved; git add committed; git commit -qm Work',
  });
  const { sessionId } = window;
  await apply(window, { kind: 'apply' }, { skipped: ['committed', 'unsaved'] });
  for (const shelf of ['active', 'archived']) {
    await shelve(window, shelf);
    sh(scratch, 'mv applied taken ..');
    expect((await shelve(window, 'deleted')).unsaved).toEqual(['applied', 'taken', 'unsaved']);
    sh(scratch, 'mv ../applied ../taken .');
    expect((await shelve(window, 'deleted')).unsaved).toEqual(['unsaved']);
    expect(window.session.shelf).toBe(shelf);
  }
  const file = tree('unsaved');
  await shelve(window, 'deleted', { agreed: ['unsaved'] });
  await shelve(window, 'active', { sessionId });
  expect(fs.existsSync(file)).toBe(true);

  expect(await shelve(window, 'deleted', { sessionId, agreed: ['unsaved'] })).toBeNull();
  await freeSpace(main.parts, Date.now() + 2 * graceMs);
  expect(main.rows('SELECT id FROM worktrees')).toEqual([]);
  expect(fs.readdirSync(`${scratch.data}/checkpoints`)).toHaveLength(1);
  expect(sh(scratch, 'git for-each-ref --format="%(subject)"')).toBe('Work\nStart\n');
});

test.for([
  ['empty', 'true', 'true'],
  ['merged', 'git commit -qm Work --allow-empty', 'git merge -q holdfast/ripen-the-pears'],
])(
  'a branch that is %s goes, and comes back with the worktree',
  async ([, inWorktree, inProject]) => {
    const { scratch, window, inTree } = await launchInWorktree(project);
    inTree(inWorktree);
    sh(scratch, inProject);
    const before = inTree(gitState);
    await shelve(window, 'archived');
    expect(branchesOf(scratch)).toEqual(['main']);
    await shelve(window, 'active');
    expect(inTree(gitState)).toBe(before);
  },
);

test('commits on a detached HEAD outlive even the session', async () => {
  const { scratch, main, window, inTree } = await launchInWorktree(project);
  inTree('git switch -q --detach; git commit -qm Loose --allow-empty');
  const before = inTree(gitState);
  await shelve(window, 'archived');
  await shelve(window, 'active');
  expect(inTree(gitState)).toBe(before);
  await shelve(window, 'deleted');
  await freeSpace(main.parts, Date.now() + 2 * graceMs);
  expect(sh(scratch, `${collect}; git log --all --format=%s`)).toContain('Loose');
});

test('Settings lists it with its size, and removes it in the same way', async () => {
  const { window, tree, inTree } = await launchInWorktree('head -c 100000 /dev/zero > a', {
    first: '!touch work',
  });
  const { worktrees } = window.stores;
  const [{ id, title }] = await worktrees.list();
  expect([title, Math.round((await worktrees.measure(id)) / 1000)]).toEqual(['!touch work', 100]);

  await window.send('!sleep 600');
  await window.status('running');
  expect((await worktrees.remove({ worktreeId: id, agreed: [] })).message).toContain(
    'A turn is running',
  );
  await window.stop();
  await worktrees.remove({ worktreeId: id, agreed: [] });
  expect([await worktrees.list(), fs.existsSync(tree())]).toEqual([[], false]);
  await window.turn('Again');
  expect(inTree('git status -s')).toBe('?? work\n');
});

test.for(['archived', 'active'])(
  'a kill at each step on the way to %s loses nothing',
  { timeout: 120_000 },
  async (shelf) => {
    const launched = await launchInWorktree(project);
    const { scratch, tree, inTree } = launched;
    let { window } = launched;
    inTree(work);
    const before = [contentsOf(tree()), inTree(gitState)];
    for (let step = 1, isDone = false; !isDone; step++) {
      if (shelf === 'active') await shelve(window, 'archived');
      const isFrozen = freezeAt(window.main, step);
      void shelve(window, shelf).then(() => (isDone = !isFrozen()));
      await until(() => isFrozen() || isDone);
      if (isDone) expect(step).toBeGreaterThan(7);

      window = await (await window.main.crash({ timing: { watchdogMs: 1 } })).window(null);
      await shelve(window, 'active');
      expect([contentsOf(tree()), inTree(gitState)], `step ${step}`).toEqual(before);
      expect(fs.readdirSync(`${scratch.home}/.holdfast/worktrees`)).toHaveLength(1);
      expect([worktreesOf(scratch), branchesOf(scratch).length]).toEqual([[tree()], 2]);
    }
  },
);

test('files that are too large as committed come back as they were left', async () => {
  const { window, tree, inTree } = await launchInWorktree('truncate -s 21M shrunk deleted');
  inTree('echo small > shrunk; rm deleted');
  const before = contentsOf(tree());
  await shelve(window, 'archived');
  await shelve(window, 'active');
  expect(contentsOf(tree())).toEqual(before);
});

test('commits of a repository in an ignored folder keep the worktree, whoever made that folder', async () => {
  const { window, inTree } = await launchInWorktree(project, { setup: 'git init -q dist/lib' });
  inTree('git -C dist/lib commit -qm Work --allow-empty');
  expect((await shelve(window, 'archived')).obstacle).toContain('in dist/lib has commits');
});

test('a branch that has taken its base’s name is not merged into itself', async () => {
  const { scratch, window, inTree } = await launchInWorktree(project, {
    then: 'git branch feature',
    plan: { from: 'feature' },
  });
  inTree('git commit -qm Work --allow-empty; git branch -D feature');
  await window.stores.worktrees.renameBranch(window.sessionId, 'feature');
  await shelve(window, 'archived');
  expect(branchesOf(scratch)).toEqual(['feature', 'main']);
});

test('Delete asks about work that was taken back out of the project, or whose folder has gone', async () => {
  const { window } = await launchInWorktree(project, { first: '!touch work' });
  await apply(window, { kind: 'apply' });
  await shelve(window, 'archived');
  await apply(window, { kind: 'unapply', ledgerId: window.items.at(-1).ledgerId });
  expect(await shelve(window, 'deleted')).toMatchObject({ unsaved: ['work'], holdsSession: true });

  await shelve(window, 'active');
  fs.rmSync(window.session.worktree.path, { recursive: true });
  expect(await shelve(window, 'deleted')).toMatchObject({ unsaved: ['work'] });
});

test('a file that is saved during the removal keeps the folder', async () => {
  const { main, window, tree } = await launchInWorktree(project);
  const host = main.parts.hosts.local;
  const spawn = host.spawn.bind(host);
  host.spawn = (command, cwd) => {
    if (command.args.includes('commit-tree')) fs.writeFileSync(tree('late'), '');
    return spawn(command, cwd);
  };
  expect((await shelve(window, 'archived')).obstacle).toContain('still being changed');
  expect(fs.existsSync(tree('late'))).toBe(true);
});

test('it comes back in a repository that was cloned anew, with its lost commits as files', async () => {
  const { scratch, window, tree, inTree } = await launchInWorktree(project);
  inTree(work);
  const before = contentsOf(tree());
  await shelve(window, 'archived');
  sh(
    scratch,
    'git clone -q --no-local --single-branch . ../clone; rm -rf .git; mv ../clone/.git .',
  );
  await shelve(window, 'active');
  expect(contentsOf(tree())).toEqual(before);
  expect(window.texts('notice')).toEqual([
    expect.stringContaining('no longer has this worktree’s last commits'),
  ]);
  inTree('git fsck; git diff HEAD');
});

test('one that was deleted by hand in the middle of a merge can be made again', async () => {
  const { window, inTree } = await launchInWorktree(project, {
    then: 'git switch -qc side; echo 2 > both; git commit -qam Side; git switch -q main',
  });
  inTree('echo 3 > both; git commit -qam Work; git merge side || rm -rf "$PWD"');
  await repair(window, await failed(window, 'Again'));
  expect(inTree('git log -1 --format=%s')).toBe('Work\n');
});
