import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { commitAll, contentsOf, sh } from '../../testing/folders';
import { until } from '../../testing/in-process';
import { identity, pushAll, reviewer } from '../../testing/review';
import { cardsIn, launchIn } from '../../testing/undo';

const hook = (script) =>
  `printf '#!/bin/sh\\n%s\\n' '${script}' > .git/hooks/pre-commit; chmod +x .git/hooks/*`;

async function launchWith(script = '', options = {}) {
  const launched = await launchIn(
    `${identity}; echo a > a; echo b > b; ${pushAll}; echo 1 >> a; ${script}`,
    options,
  );
  const { scratch, window } = launched;
  await window.turn('Ripen the pears');
  return {
    ...launched,
    review: reviewer(window),
    git: (args) => sh(scratch, `git ${args}`).trimEnd(),
    said: () => window.items.map(({ text, output }) => text ?? output).join('\n'),
  };
}

describe.each(['local', 'ssh'])('%s', (where) => {
  test('a commit takes exactly the ticked files, and names and messages stay text', async () => {
    const branch = '+ripe;$(touch${IFS}x)';
    const { scratch, review, git } = await launchWith(
      `git switch -qc '${branch}'; git mv b moved; echo s > staged; git add staged; echo more >> staged
       touch '*' ':(top)é "q"' ./-n other`,
      { where },
    );
    const message = `-n "$(touch x)" 'it'\n\n# kept\n\`body\``;
    const paths = ['a', 'moved', '*', ':(top)é "q"', '-n'];
    expect(await review.commit(paths, message, { branch })).toMatchObject({ ok: true });
    expect(git('log -1 --format=%B')).toBe(message);
    expect(git('show -z --format= --name-only --no-renames').split('\0').sort()).toEqual(
      ['', ...paths, 'b'].sort(),
    );
    expect(git('status --short')).toBe('AM staged\n?? other');
    expect(git('show :staged')).toBe('s');

    sh(
      scratch,
      `git tag -am v1 v1; git branch side; git config push.followTags true
      git config remote.origin.push '+refs/heads/*:refs/heads/*'`,
    );
    await review.run('push', { branch });
    expect(git(`-C ../origin for-each-ref '--format=%(refname)'`)).toBe(
      `refs/heads/${branch}\nrefs/heads/main`,
    );
    expect((await review.list('uncommitted')).repository.unpushed).toBe(0);
    expect(fs.existsSync(`${scratch.project}/x`)).toBe(false);
  });
});

test('the first commit of a repository, made twice by one request, is made once', async () => {
  const { scratch, window } = await launchIn(`${identity}; git init -q; touch a b`);
  const review = reviewer(window);
  const request = { requestId: 'once', draftId: window.editor.id };
  await Promise.all([review.commit(['a'], 'One', request), review.commit(['a'], 'One', request)]);
  expect(await review.commit(['a'], 'One', request)).toMatchObject({ ok: true });
  expect(sh(scratch, 'git log --format=%s; git status --short')).toBe('One\n?? b\n');
});

test('a commit of very many files takes nothing else from their folders, also when it is tried again', async () => {
  const { main, scratch, window, review, git } = await launchWith(
    `mkdir whole edited staged beside new; touch $(seq -f whole/%g 1100) {edited,staged,beside}/{1,2}
    echo '*.log' > .gitignore; git add .; git commit -qm Many
    for file in whole/* edited/* staged/1 beside/*; do echo 1 >> $file; done
    git rm -q staged/2; touch beside/3 new/1 new/2 new/ignored.log; ${hook('test -e ../mended')}`,
  );
  const unticked = ['edited/2', 'staged/2', 'beside/3'];
  const ticked = (await review.list('uncommitted')).files
    .map(({ path }) => path)
    .filter((path) => !unticked.includes(path));
  const before = git('status --short');
  await review.commit(ticked, 'Most');
  expect(git('status --short')).toBe(before);

  vi.spyOn(main.parts.folders, 'enter').mockRejectedValueOnce(new Error('The disk hiccuped.'));
  await review.commit(ticked, 'Most');
  sh(scratch, 'touch ../mended whole/late; git add whole/late');
  await window.act(window.operations('failed').at(-1), 'retry', {
    profile: window.editor.content.profile,
  });
  await window.quiet();
  expect(git('show --format= --name-only').split('\n').sort()).toEqual(ticked.sort());
  expect(git('status --short --no-renames')).toBe(
    ' M edited/2\nD  staged/2\nA  whole/late\n?? beside/3',
  );
});

test('the message starts from the title, outlives a crash and a failure, and is spent by its commit', async () => {
  const { main, scratch, window, review } = await launchWith(
    hook('echo Lint failed; test -e ../mended'),
  );
  expect((await review.ask('prepareCommit')).message).toBe('Ripen the pears');
  window.stores.publisher.saveMessage(window.editor.id, 'Ripen on day');
  await window.stores.draftWrites.flush();

  const again = reviewer(await (await main.crash()).window(window.editor.id));
  expect((await again.ask('prepareCommit')).message).toBe('Ripen on day');
  await again.commit(['a'], 'Ripen on day 30');
  sh(scratch, 'git commit -qnm "Ripen on day 300" --allow-empty; touch ../mended');
  expect((await again.ask('prepareCommit')).message).toBe('Ripen on day 30');
  await again.commit(['a'], 'Ripen on day 30');
  expect(await again.ask('prepareCommit')).toMatchObject({ message: 'Ripen the pears', files: [] });
});

test.each([
  ['git switch -q --detach', /detached/],
  ['git switch -qc other', /meant for main, but the folder is now on other/],
  ['git rev-parse HEAD > .git/MERGE_HEAD', /merge is under way/],
  [
    'git stash -q; git rebase -q --root --exec false || true; git stash pop -q',
    /rebase is under way/,
  ],
  ['git stash -q; echo 2 >> a; git commit -qam Two; git stash pop -q || true', /have conflicts/],
  ['rm -rf .git', /not in a git repository/],
])('after `%s`, a commit and a push are refused with the cause', async (script, cause) => {
  const { scratch, review } = await launchWith(script);
  const before = contentsOf(scratch.project, { withGit: true });
  expect((await review.commit(['a'])).message).toMatch(cause);
  expect((await review.run('push')).message).toMatch(cause);
  expect(contentsOf(scratch.project, { withGit: true })).toEqual(before);
});

test.each([
  [
    'rm ~/.gitconfig; git config user.useConfigOnly true',
    /commit failed.*does not know who you are/,
  ],
  [hook('echo Lint failed; exit 1'), /Lint failed.*commit failed/s],
])('after `%s`, a commit fails and leaves the index as it was', async (script, cause) => {
  const { review, git, said } = await launchWith(`${script}; touch new; echo 2 >> b; git add b`);
  const before = git('status --short');
  await review.commit(['a', 'new']);
  expect(said()).toMatch(cause);
  expect(git('status --short')).toBe(before);
});

test.each([
  ['git rm -q --cached b; echo /b > .gitignore; echo secret > b', /b is to be removed/],
  ['rm b; mkdir b; echo 1 > b/one', /b is to be removed/],
  [
    'git rm -q b; mkdir b; seq 9 > b/one; git add b; git commit -qm B; rm -r b; touch b',
    /folder of b.one/,
  ],
])('after `%s`, git would commit more than is shown, so it is not run', async (script, cause) => {
  const { review } = await launchWith(script);
  expect((await review.commit(['b'])).message).toMatch(cause);
});

test('a file that has changed since it was ticked is not committed unseen', async () => {
  const { scratch, review } = await launchWith();
  const files = await review.tick(['a']);
  sh(scratch, 'echo later >> a');
  expect((await review.run('commit', { files, message: 'A' })).message).toMatch(
    /a has changed since/,
  );
});

test('what a hook rewrites is committed, listed and not left staged', async () => {
  const { window, review, git } = await launchWith(hook('echo tidy >> a; git add a'));
  await review.commit(['a']);
  expect(git('show HEAD:a')).toBe('a\n1\ntidy');
  expect(git('status --short')).toBe('');
  expect(cardsIn(window)).toMatchObject([{ files: [{ path: 'a' }] }]);
});

test('a commit stands, and reads so, when another program locks the index right after it', async () => {
  const { window, review, git, said, scratch } = await launchWith(
    `printf '#!/bin/sh\\ntouch .git/index.lock' > .git/hooks/post-commit; chmod +x .git/hooks/post-commit`,
  );
  await review.commit(['a']);
  expect(fs.existsSync(`${scratch.project}/.git/index.lock`)).toBe(true);
  expect(git('show HEAD:a')).toBe('a\n1');
  expect(said()).not.toMatch(/commit failed/);
  expect(window.items.findLast(({ type }) => type === 'shell').exitCode).toBe(0);
});

test.each(['a Stop', 'a crash'])(
  'a slow hook is seen at work, and %s leaves no commit behind',
  async (end) => {
    const { main, scratch, window, review, git, said } = await launchWith(
      hook('echo Testing; echo ran >> ../runs; test -e ../quick || sleep 600'),
    );
    await review.attempt('commit', {
      requestId: 'slow',
      branch: 'main',
      files: await reviewer(window).tick(['a']),
      message: 'Slow',
    });
    await until(() => said().includes('Testing') && fs.existsSync(`${scratch.root}/runs`));
    expect((await review.attempt('push', { requestId: 'push', branch: 'main' })).message).toMatch(
      /turn is running/,
    );

    const next =
      end === 'a Stop'
        ? (await window.stop(), window)
        : await (await main.crash()).window(window.editor.id);
    await next.turn('!touch ../quick');
    expect(git('log --format=%s')).toBe('Start');
    expect(fs.readFileSync(`${scratch.root}/runs`, 'utf8')).toBe('ran\n');
    await reviewer(next).commit(['a'], (await reviewer(next).ask('prepareCommit')).message);
    expect(git('log -1 --format=%s')).toBe('Slow');
  },
);

test('a commit that failed to start does not run on another branch when it is tried again', async () => {
  const { main, scratch, window, review, git } = await launchWith();
  vi.spyOn(main.parts.folders, 'enter').mockRejectedValueOnce(new Error('The disk hiccuped.'));
  await review.commit(['a']);
  sh(scratch, 'git switch -qc other');
  await window.act(window.operations('failed')[0], 'retry', {
    profile: window.editor.content.profile,
  });
  await window.quiet();
  expect(JSON.stringify([window.items, window.operations('failed')])).toMatch(/meant for main/);
  expect(git('log --all --format=%s')).toBe('Start');
});

test('a push is never forced', async () => {
  const { review, git, said } = await launchWith(
    'git commit -qam Theirs; git push -q; git reset -q HEAD~; git commit -qam Mine',
  );
  await review.run('push');
  expect(said()).toMatch(/push failed.*Choose Update branch/);
  expect(git('-C ../origin log -1 --format=%s main')).toBe('Theirs');
});

test('a push that wants a password says so, and does not wait for one', async () => {
  const server = http.createServer((_, response) =>
    response.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end(),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { review, said } = await launchWith(
    `git remote set-url origin http://127.0.0.1:${server.address().port}/pears`,
  );
  await review.run('push');
  expect(said()).toMatch(/wants a password/);
});

test('a git action from a draft makes no session, shows its output, and can be stopped', async () => {
  const { main, scratch, window } = await launchIn(
    `${identity}; touch a; ${commitAll}; echo 1 > a; ${hook('echo checking; test -e ../go || sleep 600')}`,
  );
  const { workspaceId } = window.editor.stored;
  const action = () => window.stores.standings.state.getState().actions[workspaceId];
  const request = {
    draftId: window.editor.id,
    branch: 'main',
    files: await reviewer(window).tick(['a']),
    message: 'One',
  };
  await window.stores.publisher.start('commit', request);
  await until(() => action()?.output.includes('checking'));
  expect(action()).toMatchObject({ title: 'Committing 1 file', status: 'in_progress' });
  window.stores.publisher.changeDraftAction({ workspaceId, actionId: action().id });
  await until(() => action().status === 'interrupted');
  expect(scratch.processes()).toEqual([]);

  sh(scratch, 'touch ../go');
  await window.stores.publisher.start('commit', request);
  await until(() => action().title === 'Committed 1 file');
  expect(sh(scratch, 'git log -1 --format=%s')).toBe('One\n');
  expect(main.rows('SELECT id FROM sessions')).toEqual([]);
});

test('Commit and push is one action, and a push that fails leaves the commit', async () => {
  const { scratch, window, review, git, said } = await launchWith();
  await review.commit(['a'], 'Ripen', { pushes: true });
  expect(git('-C ../origin log -1 --format=%s')).toBe('Ripen');
  expect(window.items.at(-1)).toMatchObject({
    isGitAction: true,
    title: 'Committed 1 file, and pushed to origin/main',
  });

  sh(scratch, 'echo 2 >> a; mv ../origin ../gone');
  await review.commit(['a'], 'Again', { pushes: true });
  expect(git('log -1 --format=%s')).toBe('Again');
  expect(said()).toContain('The commit was made, but the push failed.');
});

test('a renamed file is committed in a partial clone that lacks another file’s earlier version', async () => {
  const { scratch, window } = await launchIn(
    `mkdir ../whole; cd ../whole; ${identity}; echo a > a; seq 50 > old; ${commitAll}
    echo b > a; git commit -qam B; git config uploadpack.allowFilter true
    git clone -q --filter=blob:none "file://$PWD" ../orchard; cd ../orchard
    git reset -q --soft HEAD~1; git mv old new`,
  );
  await window.turn('Rename it');
  expect(await reviewer(window).commit(['new', 'old'], 'Rename')).toMatchObject({ ok: true });
  expect(sh(scratch, 'git ls-tree --name-only HEAD')).toBe('a\nnew\n');
});
