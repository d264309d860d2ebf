// The repositories and environments that differ from the plain case, through the Changes panel.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commitAll, contentsOf, sh } from '../../testing/folders';
import { Main, scratchForTest } from '../../testing/in-process';
import { identity, pushAll, reviewer } from '../../testing/review';
import { cardsIn, launchIn, withWrappedGit } from '../../testing/undo';
import { retry } from '../../testing/worktrees';

async function launch(script: string, options = {}) {
  const launched = await launchIn(`${identity}\n${script}`, options);
  return { ...launched, review: reviewer(launched.window) };
}

test('an LFS file shows its changed lines, is reverted to its content, and adds nothing to .git', async () => {
  const { scratch, window, review, read } = await launch(
    `git init -q; git lfs install --local > /dev/null; git lfs track '*.csv' > /dev/null; seq 5000 > table.csv; ${commitAll}`,
  );
  const gitFiles = () => contentsOf(`${scratch.project}/.git`);
  const before = gitFiles();
  await window.turn('!echo more >> table.csv');
  expect(await review.summary('uncommitted')).toEqual(['table.csv +1 -0']);
  expect(await review.changedLines('uncommitted', 'table.csv')).toEqual(['+5001 more']);
  expect(await (await review.draw('uncommitted', 'table.csv'))()).toMatchObject({ ok: true });
  expect([read('table.csv').endsWith('\n5000\n'), gitFiles()]).toEqual([true, before]);

  sh(scratch, 'echo more >> table.csv; rm -r .git/lfs/objects');
  expect((await (await review.draw('uncommitted', 'table.csv'))()).message).toContain(
    'not downloaded',
  );
  expect(read('table.csv')).toContain('more');
});

test('a revert keeps the line ends of a file that git converts', async () => {
  const { window, review, read } = await launch(
    String.raw`echo '* text=auto' > .gitattributes; printf 'a\r\nb\r\n' > dos; ${commitAll} 2>/dev/null`,
  );
  await window.turn('!sed -i s/b/c/ dos');
  await (
    await review.draw('uncommitted', 'dos')
  )();
  expect(read('dos')).toBe('a\r\nb\r\n');
});

test('a submodule’s edit is listed, shown and reverted, and is not committed from outside', async () => {
  const { window, review, read } = await launch(
    `git init -q; mkdir lib; (cd lib; echo one > core; ${commitAll}); git submodule add -q ./lib lib; ${commitAll}`,
  );
  await window.turn('!echo two >> lib/core');
  expect(await review.find('uncommitted', 'lib/core')).toMatchObject({
    added: 1,
    submodule: 'lib',
  });
  expect(await review.changedLines('uncommitted', 'lib/core')).toEqual(['+2 two']);
  expect((await review.commit(['lib/core'])).message).toContain('Commit it there');
  await (
    await review.draw('uncommitted', 'lib/core')
  )();
  expect(read('lib/core')).toBe('one\n');
});

test('a new file outside a sparse cone is listed and committed, and the absent files are not', async () => {
  const { scratch, review } = await launch(
    `mkdir in out; touch in/a out/b; ${commitAll}; git sparse-checkout init --cone; git sparse-checkout set in; mkdir out; echo new > out/new`,
  );
  expect(await review.summary('uncommitted')).toEqual(['out/new +1 -0']);
  await review.commit(['out/new']);
  expect(sh(scratch, 'git ls-tree -r --name-only HEAD')).toBe('in/a\nout/b\nout/new\n');
});

test('an inherited GIT_DIR redirects nothing, and the user’s other variables hold', async () => {
  const environment = {};
  const { scratch, main, review } = await launch(
    `echo a > a; ${commitAll}; git clone -q . ../other; echo b > a; touch ignored; echo ignored > ../excludes
    cp ~/.gitconfig ../config; git config -f ../config core.excludesFile "$PWD/../excludes"`,
    { environment },
  );
  Object.assign(environment, {
    GIT_DIR: `${scratch.root}/other/.git`,
    GIT_CONFIG_GLOBAL: `${scratch.root}/config`,
  });
  await main.parts.agents.findAgain();
  expect(await review.summary('uncommitted')).toEqual(['a +1 -1']);
  await review.commit(['a']);
  expect(sh(scratch, 'git log --format=%s; git -C ../other log --format=%s')).toBe(
    'Ripen\nStart\nStart\n',
  );
});

test('a commit that is held or retried never takes a version that the user has not seen', async () => {
  const { scratch, main, window, review } = await launch(`echo a > a; ${commitAll}`);
  await window.turn('!echo seen > a');
  main.parts.dispatcher.pause();
  const request = {
    requestId: 'once',
    branch: 'main',
    message: 'Ripen',
    files: await review.tick(['a']),
  };
  await review.ask('commit', request);
  sh(scratch, 'echo unseen > a');

  const again = await (await main.restart()).window(null);
  await again.quiet();
  await again.act(again.operations('held')[0], 'edit');
  expect(again.operations('held')[0].editDraftId).toBeNull();
  await again.act(again.operations('held')[0], 'continue');
  await again.quiet();
  await retry(again, again.operations('failed')[0]);
  expect(again.operations('failed')[0].failure.message).toContain(
    'a has changed since you chose Commit',
  );
  expect(sh(scratch, 'git log --format=%s')).toBe('Start\n');
});

test('on a fork, the Branch scope leaves out the commits that the fork’s main lacks', async () => {
  const { review } = await launch(
    `echo a > a; ${pushAll}; git clone -q . ../project; git remote add upstream "$PWD/../project"
    (cd ../project; touch colleague; git add -A; git commit -qm Colleague)
    git fetch -q upstream; git switch -qc ripe --no-track upstream/main; touch mine; git add -A; git commit -qm Mine`,
  );
  const { files, repository } = await review.list('branch');
  expect([files.map(({ path }) => path), repository.base]).toEqual([['mine'], 'upstream/main']);
});

test('in a file that is not UTF-8, the bytes that differ are marked', async () => {
  const { window, review, scratch } = await launch(
    String.raw`printf 'caf\351\nsame\n' > menu; ${commitAll}`,
  );
  await window.turn(String.raw`!printf 'caf\357\277\275\nsame\n' > menu`);
  for (const scope of ['turn', 'uncommitted']) {
    expect(await review.content(scope, 'menu')).toMatchObject({ showsBytes: true });
    expect(await review.changedLines(scope, 'menu')).toEqual(['-1 caf‹E9›', '+1 caf\uFFFD']);
  }
  await (
    await review.draw('uncommitted', 'menu', 0)
  )();
  expect(fs.readFileSync(`${scratch.project}/menu`, 'latin1')).toBe('café\nsame\n');
});

test('a partial clone lists its changes, and says what it lacks to show them', async () => {
  const { review } = await launch(
    `git init -q ../origin; (cd ../origin; echo a > a; ${commitAll}; git switch -qc ripe; echo b > a; git commit -qam Ripe
    git config uploadpack.allowFilter true); git clone -q --filter=blob:none "file://$PWD/../origin" .; git remote set-head origin main`,
  );
  const [file] = (await review.list('branch')).files;
  expect(file.path).toBe('a');
  const reply = await review.attempt('readDiff', { file, isAsked: false, ignoresSpace: false });
  expect(reply.message).toContain('This partial clone has not downloaded');
});

test.runIf(process.getuid?.() === 0)(
  'a repository that git does not trust gets git’s advice',
  async (context) => {
    const { scratch, review } = await launch(`echo a > a; ${commitAll}; chown -R nobody .`);
    context.skip(
      sh(scratch, 'git status > /dev/null 2>&1 && echo trusted || :') !== '',
      'This git trusts all.',
    );
    expect((await review.list('uncommitted')).problem).toContain('safe.directory');
  },
);

test('a git that is too old is named, once in a session, with the version that is needed', async () => {
  const scratch = scratchForTest();
  sh(scratch, `echo a > a; ${commitAll}`);
  const old = withWrappedGit(scratch, '[ "$1" = version ] && echo git version 2.25.1 && exit');
  const window = await new Main(scratch, old).window();
  for (const text of ['b', 'c']) await window.turn(`!echo ${text} > a`);
  const needed = expect.stringMatching(/need git 2\.34 or later, and this is git 2\.25/);
  expect([window.texts('notice'), cardsIn(window)]).toEqual([[needed], []]);
  expect((await reviewer(window).list('uncommitted')).problem).toEqual(needed);

  scratch.agent.on('edit', { edit: 'a', from: null, to: 'edited', asks: true });
  await window.permit('edits');
  await window.turn('edit');
  expect(sh(scratch, 'cat a')).toBe('edited');
});

test('a new enough git is asked for its version once, and before 2.36 is told to sync in the older way', async () => {
  const scratch = scratchForTest();
  sh(scratch, 'echo a > a');
  const logging = 'echo "$*" >> ~/runs; [ "$1" = version ] && echo git version 2.34.1 && exit';
  await (await new Main(scratch, withWrappedGit(scratch, logging)).window()).turn('!echo b > a');
  const runs = sh(scratch, 'cat ~/runs').split('\n');
  expect(runs.filter((run) => run === 'version')).toHaveLength(1);
  expect(runs.find((run) => run.includes('write-tree'))).toContain('core.fsyncObjectFiles=true');
});
