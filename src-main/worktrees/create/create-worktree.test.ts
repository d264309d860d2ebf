import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { commitAll, contentsOf, sh } from '../../../testing/folders';
import { Main, scratchForTest, until } from '../../../testing/in-process';
import { identity, reviewer } from '../../../testing/review';
import { isAlive } from '../../../testing/scratch';
import { apply, launchIn, preview } from '../../../testing/undo';
import {
  anotherWorktree,
  branchesOf,
  chooseWorktree,
  failed,
  freezeAt,
  launchInWorktree,
  repair,
  retry,
  worktreesOf,
} from '../../../testing/worktrees';

const names = (folder) => [...contentsOf(folder).keys()];
const places = ['local', 'ssh'];

test.for(places)(
  '%s: the first message makes a worktree, a branch and ten ports',
  async (where) => {
    const { scratch, window, agent, tree, inTree } = await launchInWorktree(
      'echo pear > fruit; printf ".env*\\nbuild\\n" > .gitignore; mkdir app; touch app/main',
      {
        where,
        then: 'echo plum > fruit; touch new .env app/.env.local; chmod 600 .env; mkdir build; touch build/.env',
        first: null,
      },
    );
    const before = contentsOf(scratch.project);
    window.type('Ripen the pears');
    await window.editor.flush();
    expect(worktreesOf(scratch)).toEqual([]);
    await window.turn();

    expect(tree()).toMatch(
      new RegExp(`^${scratch.home}/.holdfast/worktrees/orchard-ripen-the-pears-\\w+$`),
    );
    expect(agent.prompts).toMatchObject([{ cwd: tree() }]);
    expect(window.session.worktree).toMatchObject({
      branch: 'holdfast/ripen-the-pears',
      isPresent: true,
    });
    expect(inTree('git status -sb; cat fruit')).toBe('## holdfast/ripen-the-pears\npear\n');
    expect(names(tree())).toEqual([
      '.env',
      '.gitignore',
      'app',
      'app/.env.local',
      'app/main',
      'fruit',
    ]);
    expect(contentsOf(tree()).get('.env')).toBe('600 ');

    const other = await anotherWorktree(window, 'Ripen the pears');
    expect(other.session.worktree.branch).toBe('holdfast/ripen-the-pears-2');
    const ports = [];
    for (const one of [window, other]) {
      await one.turn('!echo $HOLDFAST_PORT');
      ports.push(Number(one.items.at(-1).output));
    }
    expect(Math.abs(ports[0] - ports[1])).toBeGreaterThanOrEqual(10);
    expect(contentsOf(scratch.project)).toEqual(before);
  },
);

test.for(places)(
  '%s: uncommitted work and what .worktreeinclude names come along',
  async (where) => {
    const { scratch, window, tree } = await launchInWorktree(
      `touch gone swap; mkdir was; touch was/folder; echo a > edited; ln -s was link
     printf '.env\nlocal\n*.key\n' > .gitignore; printf 'local/\n*.key\nedited\n' > .worktreeinclude`,
      {
        where,
        plan: { takesUncommitted: true },
        then: `rm -r gone swap was link; mkdir swap link local; touch was swap/file link/file 'odd * näme'
        echo b > edited; git add edited; echo c > edited; chmod +x edited; touch .env local/db a.key`,
      },
    );
    const expected = contentsOf(scratch.project);
    expected.delete('.env');
    expect(contentsOf(tree())).toEqual(expected);
    expect((await preview(window, { kind: 'apply' })).files).toEqual([]);
  },
);

test('it starts from the chosen branch, in the project’s subfolder, and is reviewed against that branch', async () => {
  const scratch = scratchForTest();
  sh(
    scratch,
    `${identity}; mkdir app; touch top app/main; ${commitAll}
     git switch -qc feature; touch app/feature; git add -A; git commit -qm Feature; git switch -q main
     git update-ref refs/remotes/origin/holdfast/touch-made HEAD`,
  );
  const main = new Main(scratch);
  const { id } = await main.parts.workspaces.openProject(`${scratch.project}/app`);
  const window = await main.window(
    main.parts.drafts.active({ workspaceId: id, sessionId: null }).id,
  );
  await window.stores.worktrees.askOffer(id, true);
  expect(window.stores.worktrees.offers.getState()[id]).toEqual({
    obstacle: null,
    branch: 'main',
    others: ['feature'],
    remote: [],
  });
  chooseWorktree(window, { from: 'feature' });
  await window.turn('!touch made');

  const { path, branch } = window.session.worktree;
  expect(branch).toBe('holdfast/touch-made-2');
  expect(names(`${path}/..`)).toEqual(['app', 'app/feature', 'app/made', 'app/main', 'top']);
  expect(await reviewer(window).summary('branch')).toEqual(['made +0 -0']);
  await apply(window, { kind: 'apply' });
  expect(names(scratch.project)).toEqual(['app', 'app/made', 'app/main', 'top']);
});

test('the project’s setting decides, unless the draft has chosen', async () => {
  const { scratch, main, window } = await launchIn(`touch a; ${commitAll}`);
  scratch.settings({ projects: { [`${scratch.project}/`]: { worktree: true } } });
  main.parts.settings.refresh();
  await window.turn('One');
  expect(window.session.worktree).not.toBeNull();

  await window.stores.navigation.newSession();
  window.editor.edit({ worksIn: 'project' });
  await window.turn('Two');
  expect(scratch.agent.prompts.at(-1).cwd).toBe(scratch.project);
});

test('a file that was attached from the project reaches the agent as the worktree’s', async () => {
  const { scratch, window, agent, tree, read } = await launchInWorktree(
    'mkdir src; echo a > src/a',
    {
      then: 'echo new > untracked',
      first: null,
    },
  );
  const attach = (...paths) =>
    window.stores.attachments.addFiles(
      window.editor,
      paths.map((name) => ({ name, path: `${scratch.project}/${name}` })),
    );
  attach('src/a', 'src', 'untracked');
  await window.turn('Look');
  attach('src/a');
  await window.turn('Again');

  const links = agent.prompts.flatMap(({ prompt }) => prompt.flatMap(({ uri }) => uri ?? []));
  expect(links).toEqual(
    ['src/a', 'src', 'untracked', 'src/a'].map((name) => `file://${tree(name)}`),
  );
  await window.turn('!echo more >> untracked');
  await apply(window, { kind: 'apply' });
  expect(read('untracked')).toBe('new\nmore\n');
});

test.for(places)('%s: the message waits for a slow set-up, whose output shows', async (where) => {
  const { scratch, window, agent, tree } = await launchInWorktree('echo 1 > lock', {
    where,
    first: null,
    setup: `[ -f lock ] && echo "Installing on $HOLDFAST_PORT"; until [ -e ~/go ]; do sleep 0.02; done; echo 2 > lock`,
  });
  await window.send('Ripen');
  await until(() => /Installing on \d+/.test(window.items.at(-1)?.output));
  expect(window.operations('queued')).toMatchObject([{ message: { text: 'Ripen' } }]);
  expect(agent.prompts).toEqual([]);

  scratch.write('home/go', '');
  await window.quiet();
  await window.turn('Again');
  expect(agent.texts).toEqual(['Ripen', 'Again']);
  expect(window.items.filter(({ type }) => type === 'shell')).toHaveLength(1);
  expect(fs.readFileSync(tree('lock'), 'utf8')).toBe('2\n');
  expect((await preview(window, { kind: 'apply' })).files).toEqual([]);
});

test.for(['fails', 'is stopped', 'is cut off by a crash'])(
  'a set-up that %s holds the message, and runs again only when asked',
  async (how) => {
    const end = how === 'fails' ? 'exit 3' : 'echo $$ > ~/pid; echo Waiting; exec sleep 600';
    const launched = await launchInWorktree('touch a', {
      first: null,
      setup: `echo run >> ~/runs; [ -e ~/mended ] || { ${end}; }`,
    });
    const { scratch, agent } = launched;
    let { window } = launched;
    const inHome = (name) => fs.readFileSync(`${scratch.home}/${name}`, 'utf8');
    await window.send('Ripen');
    if (how !== 'fails') await until(() => window.items.at(-1)?.output?.includes('Waiting'));
    if (how === 'is stopped') await window.stop();
    if (how.includes('crash')) window = await (await window.main.crash()).window(null);
    await window.quiet();
    if (how === 'fails') {
      expect(window.texts('ending')).toEqual([expect.stringContaining('exited with code 3')]);
    }
    if (how === 'is stopped') expect(isAlive(Number(inHome('pid')))).toBe(false);
    expect([agent.prompts, window.session.worktree.lacksSetUp]).toEqual([[], true]);

    await window.act(window.operations('held')[0], 'continue');
    await window.quiet();
    expect([agent.texts, inHome('runs')]).toEqual([['Ripen'], 'run\n']);

    scratch.write('home/mended', '');
    await window.request('setUpWorktree', { sessionId: window.sessionId });
    await window.quiet();
    expect(inHome('runs')).toBe('run\nrun\n');
    expect([worktreesOf(scratch).length, branchesOf(scratch).length]).toEqual([1, 2]);
  },
);

test('a Stop ends a slow checkout, and Continue makes the one worktree', async () => {
  const { scratch, window, agent, tree } = await launchInWorktree(
    'echo "a filter=slow" > .gitattributes; echo a > a',
    {
      first: null,
      then: `git config filter.slow.smudge '[ -e ~/pid ] || { echo $$ > ~/pid; exec sleep 600; }; cat'`,
    },
  );
  await window.send('Ripen');
  const pid = await until(() => Number(sh(scratch, 'cat ~/pid || true')));
  await window.stop();
  await until(() => !isAlive(pid));
  await window.act(window.operations('held')[0], 'continue');
  await window.quiet();
  expect(agent.prompts).toMatchObject([{ cwd: tree() }]);
  expect([worktreesOf(scratch), branchesOf(scratch)]).toEqual([
    [tree()],
    ['holdfast/ripen', 'main'],
  ]);
});

test(
  'a kill at each step of making one keeps the message, and leads to no second',
  { timeout: 120_000 },
  async () => {
    for (let step = 1; ; step++) {
      const { scratch, main, window, agent } = await launchInWorktree(
        'echo a > a; echo .env > .gitignore',
        {
          then: 'touch .env new',
          first: null,
          plan: { takesUncommitted: true },
          setup: 'echo run >> ~/runs',
          timing: { watchdogMs: 1 },
        },
      );
      const isFrozen = freezeAt(main, step);
      await window.send('Ripen');
      await until(() => isFrozen() || window.session?.worktree.isPresent);
      if (window.session?.worktree.isPresent) return void expect(step).toBeGreaterThan(8);

      const back = await (await main.crash()).window(null);
      await back.quiet();
      expect([agent.prompts, back.session.worktree.isPresent]).toEqual([[], false]);
      await back.act(back.operations('held')[0], 'continue');
      await back.quiet();
      const { path } = back.session.worktree;
      expect(agent.prompts, `step ${step}`).toMatchObject([{ text: 'Ripen', cwd: path }]);
      expect([worktreesOf(scratch), branchesOf(scratch)]).toEqual([
        [path],
        ['holdfast/ripen', 'main'],
      ]);
      expect(contentsOf(path)).toEqual(contentsOf(scratch.project));
      expect(sh(scratch, 'cat ~/runs; ls ~/.holdfast/worktrees | wc -l')).toBe('run\n1\n');
    }
  },
);

test.for([
  ['true', 'this folder is not in a git repository'],
  ['git init -q', 'this repository has no commit yet'],
])('after `%s` the draft and the message say why there can be none', async ([script, reason]) => {
  const { scratch, main, window, agent } = await launchIn(script);
  await main.parts.settings.change(['projects', scratch.project, 'setup'], 'touch set-up');
  const { workspaceId } = window.editor.stored;
  await window.stores.worktrees.askOffer(workspaceId, true);
  expect(window.stores.worktrees.offers.getState()[workspaceId].obstacle).toContain(reason);

  chooseWorktree(window);
  const operation = await failed(window, 'Ripen');
  expect([operation.failure.message, agent.prompts]).toEqual([expect.stringContaining(reason), []]);
  await repair(window, operation);
  expect(agent.prompts).toMatchObject([{ cwd: scratch.project }]);
  expect(names(scratch.project)).toEqual([]);
});

test.for([
  [{ from: 'gone' }, 'The branch gone no longer exists'],
  [{ from: 'other', takesUncommitted: true }, 'a is different on the branch'],
])('%j is refused with the cause, and a way on', async ([plan, cause]) => {
  const { window, inTree } = await launchInWorktree('echo 1 > a', {
    then: 'git switch -qc other; echo 2 > a; git commit -qam Other; git switch -q main; echo 3 > a',
    plan,
    first: null,
  });
  const operation = await failed(window, 'Ripen');
  expect(operation.failure.message).toContain(cause);
  await repair(window, operation);
  expect(inTree('cat a')).toBe('1\n');
});

test.for(['rm -rf "$PWD"', 'git worktree remove --force "$PWD"'])(
  'after `%s` outside Holdfast, it is made again from its last checkpoint',
  async (script) => {
    const { scratch, window, agent, tree, inTree } = await launchInWorktree('echo a > a');
    await window.turn('!touch b; git add b; git commit -qm B; echo work > a; touch new');
    const before = contentsOf(tree());
    inTree(script);

    const operation = await failed(window, 'Again');
    expect(operation.failure.message).toContain('deleted or moved outside Holdfast');
    await repair(window, operation);
    expect(agent.prompts.at(-1)).toMatchObject({ text: 'Again', cwd: tree() });
    expect(contentsOf(tree())).toEqual(before);
    expect(inTree('git log --format=%s; git status -s')).toBe('B\nStart\n M a\n?? new\n');
    expect(branchesOf(scratch)).toHaveLength(2);
    expect(sh(scratch, 'git status -s')).toBe('');
  },
);

test('a project that was moved is located, with its settings, and its worktree goes on', async () => {
  const { scratch, main, window, agent, tree, inTree } = await launchInWorktree('touch a', {
    setup: 'true',
  });
  const moved = `${scratch.root}/moved here`;
  fs.renameSync(scratch.project, moved);
  const operation = await failed(window, 'Again');
  expect(operation.failure).toMatchObject({
    message: expect.stringContaining('is missing'),
    remedy: { kind: 'locate' },
  });

  await window.stores.projects.locate(window.session.workspaceId, { local: moved });
  await retry(window, operation);
  expect(agent.prompts.at(-1)).toMatchObject({ text: 'Again', cwd: tree() });
  expect(inTree('git rev-parse --git-common-dir')).toBe(`${moved}/.git\n`);
  expect(main.parts.settings.current.projects[moved]).toEqual({ setup: 'true' });
});

test('a repository that has forgotten the worktree gets it back, with no file touched', async () => {
  const { scratch, window, tree, inTree } = await launchInWorktree('echo a > a', {
    first: '!echo work > a',
  });
  sh(scratch, 'rm -r .git/worktrees');
  const operation = await failed(window, 'Again');
  expect(operation.failure.message).toContain('does not know this worktree');
  await repair(window, operation);
  expect(window.operations('failed')).toEqual([]);
  expect(inTree('git status -sb')).toBe('## holdfast/echo-work-a\n M a\n');
  expect(worktreesOf(scratch)).toEqual([tree()]);
});

test('the branch is renamed, and a name that git would refuse or has is explained', async () => {
  const { scratch, window, inTree } = await launchInWorktree('touch a');
  const rename = (branch) => window.stores.worktrees.renameBranch(window.sessionId, branch);
  for (const odd of ['two words', '-D', '@{-1}', 'a..b', 'HEAD', 'a\0b']) {
    expect((await rename(odd)).message).toContain('not a valid branch name');
  }
  expect((await rename('main')).message).toContain('already');
  await rename('früchte/$(birne)');
  await window.wire.drained();
  expect(window.session.worktree.branch).toBe('früchte/$(birne)');
  expect(branchesOf(scratch)).toEqual(['früchte/$(birne)', 'main']);

  inTree('git switch -qc by-hand');
  await window.turn('Again');
  expect(window.session.worktree.branch).toBe('by-hand');
});

test('the folder opens in the editor', async () => {
  const { scratch, main, window, tree } = await launchInWorktree('touch a');
  const editor = scratch.write('bin/code', '#!/bin/sh\necho "$@" > ~/opened\n');
  fs.chmodSync(editor, 0o700);
  await main.parts.settings.change(['editor'], editor);
  await reviewer(window).ask('openInEditor');
  await vi.waitFor(() => expect(sh(scratch, 'cat ~/opened')).toBe(`${tree()}\n`));
});

test.for([
  'true',
  'echo "* text=auto eol=lf" > .gitattributes',
  'echo "a eol=crlf" > .gitattributes',
  'echo "a ident" > .gitattributes',
  'git config --global core.autocrlf true',
  'git config --global core.splitIndex true',
  'echo "a filter=r" > .gitattributes; for way in clean smudge; do git config --global filter.r.$way "tr a-z n-za-m"; done',
])('after `%s`, the first checkpoint holds the very bytes of the checkout', async (script) => {
  const { scratch, main, window, tree } = await launchInWorktree(
    `${script}; echo '$Id$ pear' > a`,
    { first: null },
  );
  // An index is trusted only for files that are older than itself.
  const { disk } = main.parts.hosts.local;
  const put = disk.put.bind(disk);
  disk.put = async (folder, name, entry) => {
    await put(folder, name, entry);
    if (name === 'index') sh(scratch, 'touch -d "+5 seconds" index', folder);
  };
  await window.turn('!true');
  const { start } = main.parts.worktrees.kept(window.session.worktree.id);
  const stored = sh(
    scratch,
    `git cat-file blob ${start.checkpoint.tree}:a`,
    `${scratch.data}/checkpoints/${start.storeId}`,
  );
  expect(stored).toBe(fs.readFileSync(tree('a'), 'utf8'));
});
