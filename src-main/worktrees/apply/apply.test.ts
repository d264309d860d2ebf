import fs from 'node:fs';
import { expect, test } from 'vitest';
import { contentsOf, sh } from '../../../testing/folders';
import { until } from '../../../testing/in-process';
import { reviewer } from '../../../testing/review';
import { apply, cautions, messageAt, preview, tryApply } from '../../../testing/undo';
import { anotherWorktree, freezeAt, launchInWorktree } from '../../../testing/worktrees';
import { freeSpace, graceMs } from '../../housekeeping/free-space';

const target = { kind: 'apply' };
const pending = async (window) => (await preview(window, target)).files.map(({ path }) => path);
const unapply = (window, index = -1) => ({
  kind: 'unapply',
  ledgerId: window.items.filter(({ kind }) => kind === 'apply').at(index).ledgerId,
});

test.for(['local', 'ssh'])(
  '%s: changes, committed or not, are merged into the project, once, and can be taken out again',
  async (where) => {
    const { scratch, window, read } = await launchInWorktree(
      'seq 9 > list; mkdir old; touch old/file tool',
      {
        where,
        first: `!sed -i 1s/.*/one/ list; git rm -qr old; git commit -qam Work; mkdir -p new/deep
        echo x > new/deep/file; chmod +x tool; ln -s list link`,
      },
    );
    sh(scratch, 'sed -i 9s/.*/nine/ list');
    const [before, git] = [
      contentsOf(scratch.project),
      sh(scratch, 'git rev-parse HEAD; git ls-files -s'),
    ];
    await apply(window, target);
    expect(read('list')).toMatch(/^one\n2\n.*8\nnine\n$/s);
    expect(sh(scratch, 'git status -s')).toBe(' M list\n D old/file\n M tool\n?? link\n?? new/\n');
    expect(fs.existsSync(`${scratch.project}/old`)).toBe(false);
    expect(sh(scratch, 'git rev-parse HEAD; git ls-files -s')).toBe(git);
    expect(await pending(window)).toEqual([]);

    await apply(window, unapply(window));
    expect(contentsOf(scratch.project)).toEqual(before);
    expect(await pending(window)).toEqual(['link', 'list', 'new/deep/file', 'old/file', 'tool']);
  },
);

test('a worktree that git checked out with CRLF is applied in the project’s line ends', async () => {
  const { window, read, inTree } = await launchInWorktree('seq 3 > list', {
    then: 'git config core.autocrlf true',
    first: '!sed -i s/2/two/ list',
  });
  expect(inTree('cat list')).toBe('1\r\ntwo\r\n3\r\n');
  await apply(window, target);
  expect(read('list')).toBe('1\ntwo\n3\n');
});

test('applying again carries only what is new, and a file that was left out keeps its start', async () => {
  const { scratch, window, read } = await launchInWorktree('seq 9 > list; seq 3 > other', {
    first: '!sed -i 1s/.*/one/ list other',
  });
  await apply(window, target, { skipped: ['other'] });
  sh(scratch, 'sed -i 1s/.*/mine/ list');
  await window.turn('!sed -i 9s/.*/nine/ list');
  expect(await cautions(window, target)).toEqual({ list: null, other: null });
  await apply(window, target);
  expect([read('list'), read('other')]).toEqual([
    'mine\n2\n3\n4\n5\n6\n7\n8\nnine\n',
    'one\n2\n3\n',
  ]);
});

test('an earlier Apply that is undone after a later one is offered again, alone', async () => {
  const { window, read, tree } = await launchInWorktree('seq 9 > list', {
    first: '!sed -i 1s/.*/one/ list',
  });
  await apply(window, target);
  await window.turn('!sed -i 9s/.*/nine/ list');
  await apply(window, target);
  await apply(window, unapply(window, 0));
  expect(read('list')).toMatch(/^1\n.*nine\n$/s);
  await apply(window, target);
  expect(read('list')).toBe(fs.readFileSync(tree('list'), 'utf8'));
});

test('conflicts and ignored files are named and left, and what the project has is not claimed', async () => {
  const { scratch, window, read } = await launchInWorktree(
    'for f in clash same fine; do echo 1 > $f; done; echo .env > .gitignore',
    { first: '!for f in clash same fine .env; do echo 2 > $f; done; truncate -s 21M huge' },
  );
  sh(scratch, 'echo mine > clash; echo 2 > same');
  expect(await cautions(window, target)).toEqual({
    '.env': 'Ignored by git',
    clash: 'Conflict at line 1',
    fine: null,
  });
  expect((await preview(window, target)).notes).toEqual([
    expect.stringContaining('huge (Larger than 20 MB)'),
  ]);
  await apply(window, target);
  expect(window.items.at(-1).leftAlone.map(({ path }) => path)).toEqual(['.env', 'clash']);
  await apply(window, unapply(window));
  expect(['clash', 'same', 'fine'].map(read)).toEqual(['mine\n', '2\n', '1\n']);

  await apply(window, target, { tick: ['clash'] });
  expect(read('clash')).toBe('2\n');
  await apply(window, unapply(window));
  expect(read('clash')).toBe('mine\n');
});

test('two worktrees’ edits of one file are both applied', async () => {
  const { window, read } = await launchInWorktree('seq 9 > list', {
    first: '!sed -i 1s/.*/one/ list',
  });
  const other = await anotherWorktree(window, '!sed -i 9s/.*/nine/ list');
  await Promise.all([apply(window, target), apply(other, target)]);
  expect(read('list')).toMatch(/^one\n.*nine\n$/s);
});

test('it waits for a turn in the project’s folder, and the agent is not told of it', async () => {
  const { main, window, agent } = await launchInWorktree('touch a', { first: '!touch b' });
  const inProject = await main.window();
  await inProject.send('!echo Busy; sleep 600');
  await inProject.status('running');
  expect((await preview(window, target)).running).toMatchObject([
    { sessionId: inProject.sessionId },
  ]);
  expect((await tryApply(window, target)).message).toContain('A turn is running');
  await inProject.stop();
  await apply(window, target);
  await window.turn('Next');
  expect(JSON.stringify(agent.prompts)).not.toContain('The user');
});

test.for(['finish', 'go-back'])('an Apply that a kill cut short can %s', async (choice) => {
  const { scratch, main, window } = await launchInWorktree('touch a', {
    first: '!seq 3 | tee x y z',
  });
  const before = contentsOf(scratch.project);
  await pending(window);
  const isFrozen = freezeAt(main, 2, (name) => name === 'put');
  void tryApply(window, target);
  // Files are written side by side, so any of them may be the first.
  await until(
    () => isFrozen() && ['x', 'y', 'z'].some((name) => fs.existsSync(`${scratch.project}/${name}`)),
  );

  const back = await (await main.crash()).window(null);
  const inProject = await back.main.window();
  await inProject.turn('!true');
  expect(inProject.operations('failed')[0].failure.message).toContain('cut short');
  const [{ id }] = back.stores.undoing.state.getState().unfinished;
  await back.stores.undoing.resolveUnfinished({ undoId: id, choice });
  const isFinished = choice === 'finish';
  expect(contentsOf(scratch.project)).toEqual(
    isFinished ? contentsOf(back.session.worktree.path) : before,
  );
  expect(await pending(back)).toEqual(isFinished ? [] : ['x', 'y', 'z']);
});

test('neither Clear nor the limits take what the next Apply needs', async () => {
  const { main, window, read } = await launchInWorktree('seq 9 > list', {
    first: '!sed -i 1s/.*/one/ list',
  });
  await apply(window, target);
  await window.turn('!sed -i 5s/.*/five/ list');
  await window.request('clearCheckpoints', { workspaceId: window.session.workspaceId });
  await freeSpace(main.parts, Date.now() + 100 * graceMs);
  await apply(window, target);
  expect(read('list')).toMatch(/^one\n.*five\n/s);
});

test('a commit and a push move only the worktree’s branch', async () => {
  const { scratch, window } = await launchInWorktree('touch a', {
    then: `git init -q --bare ../origin; git remote add origin "$PWD/../origin"; git push -qu origin main
      git commit -q --allow-empty -m Unpushed; git config push.default matching`,
    first: '!touch b',
  });
  const branch = window.session.worktree.branch;
  const log = 'git for-each-ref --format="%(refname:short) %(subject)" refs/heads';
  await reviewer(window).commit(['b'], 'Ripen', { branch });
  await reviewer(window).run('push', { branch });
  expect(sh(scratch, `${log}; git status -s`)).toBe(`${branch} Ripen\nmain Unpushed\n`);
  expect(sh(scratch, `cd ../origin; ${log}`)).toBe(`${branch} Ripen\nmain Start\n`);
});

test.for(['local', 'ssh'])(
  '%s: Try again has HEAD, files and message as before the turn',
  async (where) => {
    const { scratch, window, agent } = await launchInWorktree(
      'echo 1 > a; touch gone; echo .env > .gitignore',
      {
        where,
        first: null,
        setup: 'echo run >> ~/runs',
      },
    );
    window.editor.edit({ worksIn: 'project' });
    await window.turn(
      '!echo 2 > a; rm gone; echo old > .env; mkdir empty; touch new; pwd | sed "s|$|/a|"',
    );
    const [before, head] = [contentsOf(scratch.project), sh(scratch, 'git rev-parse HEAD')];
    agent.on(
      'Ripen',
      { work: 'echo 3 > a; echo new > .env; git add -A; git commit -qm Ripen' },
      { say: 'Ripened' },
    );
    await window.turn('Ripen');
    await until(
      () =>
        window.stores.changeSummaries.refresh(window.editor.id) ??
        window.stores.worktrees.retriable.getState().turnIds.length === 2,
    );
    const [parentId, after] = [window.sessionId, contentsOf(scratch.project)];
    expect(after).not.toEqual(before);

    await window.stores.worktrees.tryAgain(parentId, messageAt(window, 'Ripen').position);
    await window.quiet();
    const { path } = window.session.worktree;
    expect([window.session.parentId, window.text, window.texts('assistant')]).toEqual([
      parentId,
      'Ripen',
      [],
    ]);
    expect([contentsOf(path), sh(scratch, 'git rev-parse HEAD', path)]).toEqual([before, head]);

    agent.on('Ripen', { say: 'Again' });
    await window.turn();
    const told = JSON.stringify(agent.prompts.at(-1).prompt);
    expect(told).toContain(`${path}/a`);
    expect(told).not.toContain(`${scratch.project}/`);
    expect([contentsOf(scratch.project), sh(scratch, 'cat ~/runs')]).toEqual([after, 'run\n']);
  },
);

test('only the set-up before the first message is left out, and that is said', async () => {
  const { window } = await launchInWorktree('echo 1 > package; touch lock', {
    setup: 'cat package > lock; touch generated',
    first: '!echo 2 > package',
  });
  await window.stores.worktrees.setUp(window.sessionId);
  await window.quiet();
  expect(await pending(window)).toEqual(['lock', 'package']);
  expect((await preview(window, target)).notes[0]).toContain(
    'set-up changed is not applied: generated, lock.',
  );
});

test('a second try in a worktree also applies what the turns before it did', async () => {
  const { window } = await launchInWorktree('touch a', {
    setup: 'touch generated',
    first: '!touch first',
  });
  await window.turn('!touch second');
  await window.stores.worktrees.tryAgain(
    window.sessionId,
    messageAt(window, '!touch second').position,
  );
  await window.turn('-try');
  expect(await pending(window)).toEqual(['first', 'second-try']);
});
