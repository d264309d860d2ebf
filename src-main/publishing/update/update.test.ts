import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { contentsOf, sh } from '../../../testing/folders';
import { until } from '../../../testing/in-process';
import { lander, launchLanding } from '../../../testing/landing';
import { cardsIn } from '../../../testing/undo';
import { describeStanding, nextStep } from '../../../src-renderer/publishing/landing-steps';

async function withConflict(options = {}) {
  const launched = await launchLanding(options);
  await launched.work('sed -i "s/^5$/mine/; s/^20$/clean/" a; echo mine > b');
  launched.colleague('sed -i s/^5$/theirs/ a; rm b; echo new > c');
  return launched;
}

describe.for(['local', 'ssh'])('%s', { timeout: 90_000 }, (where) => {
  test('what Update brings in is not the session’s work, and the agent is told of it', async () => {
    const { window, agent, review, standing, work, colleague, update, inTree, lastAction } =
      await launchLanding({ where });
    await work('sed -i s/^5$/mine/ a');
    colleague('sed -i s/^25$/theirs/ a; echo new > c');
    const behind = await standing(true);
    expect([describeStanding(behind), nextStep(behind, true)]).toEqual([
      '1 commit · 1 behind origin/main',
      'update',
    ]);

    await update();
    expect(lastAction()).toMatchObject({
      title: 'Brought in 1 commit from origin/main',
      status: 'completed',
    });
    expect(inTree('cat a c').match(/[a-z]+/g)).toEqual(['mine', 'theirs', 'new']);
    expect([cardsIn(window).length, await review.summary('session')]).toEqual([1, ['a +1 -1']]);
    expect([window.session.added, nextStep(await standing(), true)]).toEqual([1, 'push']);
    await window.turn('next');
    expect(JSON.stringify(agent.prompts.at(-1))).toMatch(
      /1 commit from origin\/main.*From a colleague \(Colleague\)/,
    );
  });
});

test.for(['false', 'true'])(
  'conflicts are resolved in the view, after a restart, with pull.rebase=%s',
  async (rebases) => {
    const launched = await withConflict({
      then: `git config pull.rebase ${rebases}; git config merge.conflictStyle diff3`,
    });
    const { main, window, inTree } = launched;
    expect((await launched.standing(true)).incoming.conflicts).toEqual(['a', 'b']);
    await launched.update();
    expect(launched.lastAction().title).toBe('The update stopped at a conflict');
    await launched.stage('conflicts');

    const { review, standing, finish } = lander(
      await (await main.restart()).window(window.editor.id),
    );
    expect((await standing()).unfinished).toMatchObject({
      unresolved: ['a', 'b'],
      isCutShort: false,
    });
    expect((await finish('continue')).message).toContain('Conflicts are left in a, b');
    const [lines, whole] = await review.ask('readUpdateConflicts');
    expect(lines).toMatchObject({
      mine: { text: 'mine\n' },
      theirs: { text: 'theirs\n', author: 'Colleague, in “From a colleague”' },
    });
    expect(whole.theirs.text).toBe('No file');
    await review.ask('resolveUpdateConflicts', {
      resolutions: { [lines.key]: 'both', [whole.key]: 'mine' },
    });
    if (rebases === 'true') inTree('echo .cache >> .gitignore');
    await finish('continue');

    expect(await standing()).toMatchObject({ unfinished: null, incoming: null, uncommitted: 0 });
    expect(inTree('cat a b c').match(/[a-z<=>|]+/g)).toEqual([
      'mine',
      'theirs',
      'clean',
      'mine',
      'new',
    ]);
    expect(inTree('git rev-list --merges --count HEAD')).toBe(rebases === 'true' ? '0\n' : '1\n');
  },
);

test('the agent resolves the conflicts, and Abort names what it would discard', async () => {
  const { window, agent, standing, update, finish, tree, inTree } = await withConflict();
  const before = contentsOf(tree());
  await window.permit('allow');
  agent.on('resolve', { command: "sed -i '/^[<=>]/d' a; rm b" });
  await update();
  await window.turn('resolve');
  expect(cardsIn(window).at(-1).takenBack).toBeUndefined();
  expect((await standing()).unfinished).toMatchObject({ unresolved: [], edited: ['a', 'b'] });
  await finish('abort');
  expect(contentsOf(tree())).toEqual(before);

  await update();
  inTree('echo draft > d; git add a b d');
  expect((await standing()).unfinished.edited).toContain('d');
  expect((await finish('continue')).message).toContain('Conflicts are left in a');
});

test('uncommitted work is never stashed or overwritten, and an ignored file only by agreement', async () => {
  const { work, colleague, update, inTree } = await launchLanding({
    then: 'git config merge.autoStash true',
  });
  await work('echo mine > b');
  colleague('echo 31 >> a; echo theirs > keys.local');
  inTree('echo draft >> a; echo draft > d; echo secret > keys.local');
  expect((await update()).message).toMatch(/would be overwritten: a\./);
  inTree('git checkout a');
  expect((await update()).value).toEqual({ operation: null, ignored: ['keys.local'] });
  expect(inTree('cat keys.local')).toBe('secret\n');
  await update(['keys.local']);
  expect(inTree('cat keys.local d; git stash list')).toBe('theirs\ndraft\n');
});

test('an untracked file where the update needs a folder is uncommitted work, not an ignored file', async () => {
  const { work, colleague, update, inTree } = await launchLanding();
  await work('echo mine > b');
  colleague('mkdir notes; echo theirs > notes/pears');
  inTree('echo draft > notes');
  expect((await update()).message).toMatch(/would be overwritten: notes\./);
});

test('a rebase asks before it replays a commit over an ignored file', async () => {
  const { work, colleague, update } = await launchLanding({ then: 'git config pull.rebase true' });
  await work('echo secret > keys.local; git add -f keys.local');
  await work('git rm -q --cached keys.local');
  colleague('echo new > c');
  expect((await update()).value.ignored).toEqual(['keys.local']);
});

test('an Update that is still running is not shown as cut short', async () => {
  const { scratch, standing, work, colleague, update } = await launchLanding({
    then: `git config filter.slow.smudge 'touch ~/begun; until test -e ~/go; do sleep 0.1; done; cat'
      echo 'm filter=slow' > .git/info/attributes`,
  });
  await work('echo mine > b');
  colleague('echo new > m');
  const updating = update();
  await until(() => fs.existsSync(`${scratch.home}/begun`));
  const { unfinished } = await standing();
  scratch.write('home/go', '');
  await updating;
  expect(unfinished).toBeNull();
});

/** Kills git, with no chance to tidy up, while it writes the file `m`, which has a filter for the purpose. */
const killedAtM = `git config filter.trap.smudge 'if rm "$HOME/armed" 2>/dev/null; then kill -9 $(ps -o ppid= -p $$) $(ps -o ppid= -p $(ps -o ppid= -p $$) | xargs ps -o pid=,comm= -p | awk "/git/ {print \\$1}"); fi; cat'
  echo 'm filter=trap' > .git/info/attributes`;

describe.for(['continue', 'abort'])('after git is killed halfway, %s', (way) => {
  test.for(['false', 'true'])('ends an Update, with pull.rebase=%s', async (rebases) => {
    const launched = await launchLanding({
      then: `${killedAtM}; git config pull.rebase ${rebases}`,
    });
    const { main, scratch, window, tree, inTree } = launched;
    await launched.work('echo mine > b');
    launched.colleague('echo 31 >> a; for name in c m z; do echo new > $name; done');
    const before = contentsOf(tree());
    await launched.standing(true);
    sh(scratch, 'touch ~/armed');
    await launched.update();
    expect(inTree('ls')).toMatch(/^a\nb\nc\n(m\n)?$/);

    const { standing, finish } = lander(await (await main.crash()).window(window.editor.id));
    expect((await standing()).unfinished).toMatchObject({ kind: 'update', isCutShort: true });
    await finish(way);
    expect(await standing()).toMatchObject({ unfinished: null, uncommitted: 0 });
    if (way === 'abort') expect(contentsOf(tree())).toEqual(before);
    else expect(inTree('cat b c m z; tail -1 a')).toBe('mine\nnew\nnew\nnew\n31\n');
  });

  test('ends a Merge, and the project’s own work stays', async () => {
    const launched = await launchLanding({ then: killedAtM });
    const { main, scratch, window, git } = launched;
    await launched.work('echo 31 >> a; for name in c m z; do echo new > $name; done');
    sh(scratch, 'echo draft >> b; touch ~/armed');
    const before = contentsOf(scratch.project);
    await launched.merge();
    await until(() => window.session.stage === 'unfinished');

    const { standing, finish } = lander(await (await main.crash()).window(window.editor.id));
    expect((await standing()).unfinished).toMatchObject({ kind: 'merge', isCutShort: true });
    await finish(way);
    expect(git('status --short')).toBe(' M b');
    expect(await standing()).toMatchObject({ unfinished: null, isMerged: way === 'continue' });
    if (way === 'abort') expect(contentsOf(scratch.project)).toEqual(before);
  });
});

test('Abort removes a large file that a killed git had only begun, and keeps one that the user shortened', async () => {
  const { scratch, work, merge, stage, finish, git } = await launchLanding({ then: killedAtM });
  await work('seq 9000 | tee c > d; echo new > m');
  sh(scratch, 'touch ~/armed');
  await merge();
  await stage('unfinished');
  // Git writes a file in blocks of this size.
  sh(scratch, `truncate -s 16384 c; sed -i '$d' d`);
  await finish('abort');
  expect(git('status --short')).toBe('?? d');
});

test.for(['update', 'rebase', 'merge'])(
  'the %s that fails after git has written some files is offered for finishing',
  async (way) => {
    const kind = way === 'merge' ? 'merge' : 'update';
    const { scratch, inTree, git, work, colleague, standing, finish, ...user } =
      await launchLanding({
        // Git LFS fails in this way when it cannot download a file.
        then: `git config filter.large.smudge 'test ! -e ~/offline && cat'; git config filter.large.clean cat
        git config filter.large.required true; echo 'm filter=large' > .git/info/attributes
        git config pull.rebase ${way === 'rebase'}`,
      });
    await work('echo mine > b');
    await (kind === 'merge' ? work : colleague)('echo 31 >> a; echo new | tee c m > z');
    sh(scratch, 'touch ~/offline');
    await user[kind]();
    expect((await standing()).unfinished).toMatchObject({ kind, isCutShort: true });

    sh(scratch, 'rm ~/offline');
    const inCheckout = kind === 'merge' ? (line) => sh(scratch, line) : inTree;
    const lock = '$(git rev-parse --git-path index.lock)';
    inCheckout(`touch ${lock}`);
    await finish('continue');
    // The lock is another program's, since git has exited. `rm` fails if Holdfast has removed it.
    inCheckout(`rm ${lock}`);
    await finish('continue');
    expect(inTree('git show HEAD:b')).toBe('mine\n');
    expect([git('status --short'), inTree('git status --short')]).toEqual(['', '']);
    expect(kind === 'merge' ? git('show main:m') : inTree('cat m').trim()).toBe('new');
  },
);

test('a rebase that fails while it replays a commit keeps that commit', async () => {
  const { scratch, inTree, work, colleague, update, standing, finish } = await launchLanding({
    then: `git config filter.large.smudge 'test ! -e ~/offline && cat'; git config filter.large.clean cat
      git config filter.large.required true; echo 'm filter=large' > .git/info/attributes
      git config pull.rebase true`,
  });
  await work('echo mine | tee c m > z');
  colleague('echo 31 >> a');
  sh(scratch, 'touch ~/offline');
  await update();
  expect((await standing()).unfinished).toMatchObject({ restarts: true });

  sh(scratch, 'rm ~/offline');
  await finish('continue');
  expect(inTree('git status --short; git show HEAD:c HEAD:m HEAD:z; tail -1 a')).toBe(
    'mine\nmine\nmine\n31\n',
  );
});

test('a Merge that was cut short can be aborted after the project has left the base', async () => {
  const { scratch, work, merge, stage, finish, standing } = await launchLanding({
    then: killedAtM,
  });
  await work('echo new > m');
  sh(scratch, 'touch ~/armed');
  await merge();
  await stage('unfinished');
  sh(scratch, 'rm -f .git/index.lock; git switch -qc other');
  expect((await finish('continue')).message).toContain('is no longer on main');
  await finish('abort');
  expect((await standing()).unfinished).toBeNull();
});

test('a move that git had finished when it was killed is forgotten', async () => {
  const { scratch, work, merge, standing, git } = await launchLanding();
  await work('echo mine > b');
  sh(
    scratch,
    `printf '#!/bin/sh\\nkill -9 $PPID' > .git/hooks/post-merge; chmod +x .git/hooks/post-merge`,
  );
  await merge();
  expect(await standing()).toMatchObject({ unfinished: null, isMerged: true });
  git('reset -q HEAD^');
  expect(await standing()).toMatchObject({ unfinished: null, isMerged: false });
});
