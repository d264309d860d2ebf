import fs from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { commitAll, contentsOf, sh } from '../../testing/folders';
import { until } from '../../testing/in-process';
import { png } from '../../testing/png';
import { identity, pushAll, reviewer } from '../../testing/review';
import { apply, cardsIn, launchIn, turnAt } from '../../testing/undo';

describe.each(['local', 'ssh'])('%s', (where) => {
  test('each scope shows its own changes, with the numbers that the lines have now', async () => {
    const { scratch, window } = await launchIn(
      `${identity}; seq 40 > a; ${pushAll}; git switch -qc ripe; echo c > c; git add c; git commit -qm C`,
      { where },
    );
    const review = reviewer(window);
    await window.turn('!sed -i s/^30$/thirty/ a');
    await window.turn('!sed -i "1i zero" a; echo b > b');
    sh(scratch, 'echo mine > mine; sed -i s/^10$/ten/ a');

    const first = { kind: 'turn', turnId: cardsIn(window)[0].turnId };
    expect(await review.changedLines(first, 'a')).toEqual(['-31 30', '+31 thirty']);
    expect(await review.summary('turn')).toEqual(['a +1 -0', 'b +1 -0']);
    expect(await review.summary('session')).toEqual(['a +2 -1', 'b +1 -0']);
    expect(await review.summary('uncommitted')).toEqual(['a +3 -2', 'b +1 -0', 'mine +1 -0']);
    expect(await review.summary('branch')).toContain('c +1 -0');
    expect(await review.changedLines('branch', 'a')).toContain('+11 ten');
    expect((await review.list('branch')).repository).toMatchObject({
      branch: 'ripe',
      base: 'origin/main',
      unpushed: null,
    });
    const before = await review.find('uncommitted', 'mine');
    sh(scratch, 'echo ours > mine');
    expect(await review.find('uncommitted', 'mine')).not.toEqual(before);
    expect(await review.ask('summarizeChanges')).toMatchObject({
      branch: 'ripe',
      turns: [
        { added: 2, removed: 0 },
        { added: 1, removed: 1 },
      ],
    });
  });

  test('renames, modes, links, binaries and odd names say what they are', async () => {
    const odd = `-rf *"$(touch x)\n:é`;
    const { scratch, window } = await launchIn(
      `seq 20 > old; echo x > run; ln -s old link; printf 'a\\0b' > blob; ${commitAll}`,
      { where },
    );
    scratch.write(`orchard/${odd}`, 'one\n');
    sh(scratch, 'git add -A; git commit -qm Odd');
    scratch.write(
      'change.sh',
      `mv old new; chmod +x run; ln -sf new link; echo >> blob; cp ../a.png .
      for name in ./-rf*; do echo two >> "$name"; done`,
    );
    scratch.write('a.png', png(4, 4));
    await window.turn('!sh ../change.sh');

    const review = reviewer(window);
    for (const scope of ['session', 'uncommitted']) {
      expect(await review.summary(scope)).toEqual([
        `${odd} +1 -0`,
        'a.png +null -null',
        'blob +null -null',
        'link +1 -1',
        'old > new +0 -0',
        'run +0 -0',
      ]);
      expect(await review.find(scope, 'run')).toMatchObject({
        before: { mode: 0o644 },
        after: { mode: 0o755 },
      });
      expect(await review.changedLines(scope, odd)).toEqual(['+2 two']);
      expect(await review.changedLines(scope, 'link')).toEqual(['-1 old', '+1 new']);
      expect(await review.content(scope, 'blob')).toEqual({
        kind: 'binary',
        before: { size: 3, image: null },
        after: { size: 4, image: null },
      });
      expect((await review.content(scope, 'a.png')).after.image).toMatch(/^data:image\/png;/);
    }
    expect(fs.existsSync(`${scratch.project}/x`)).toBe(false);
  });
});

test('a running turn is shown as far as it has come', async () => {
  const { scratch, window } = await launchIn('echo a > a');
  const review = reviewer(window);
  await window.send('!echo b >> a; touch ../ready; sleep 600');
  await until(() => fs.existsSync(`${scratch.root}/ready`));
  expect(await review.summary('turn')).toEqual(['a +1 -0']);
  expect((await review.ask('summarizeChanges')).turns).toMatchObject([{ isRunning: true }]);
  await window.stop();
  expect(cardsIn(window)).toMatchObject([{ count: 1, added: 1 }]);
});

test('a change that is undone or written over is shown as the turn made it', async () => {
  const { scratch, window } = await launchIn('echo a > a; echo b > b');
  const review = reviewer(window);
  await window.turn('!echo 1 > a; echo 2 > b');
  await apply(window, turnAt(window, 'undo'), { skipped: ['b'] });
  sh(scratch, 'echo 3 > b');
  expect(await review.summary('turn')).toEqual(['a +1 -1 undone', 'b +1 -1 superseded']);
  expect(await review.changedLines('turn', 'a')).toEqual(['-1 a', '+1 1']);
  expect(await review.changedLines('turn', 'b')).toEqual(['-1 b', '+1 2']);
  expect(await review.summary('session')).toEqual([]);
  expect(await (await review.draw('turn', 'b'))()).toMatchObject({ reason: 'conflict' });
});

test('looking writes nothing to the repository, takes no lock, and runs none of its programs', async () => {
  const { scratch, window } =
    await launchIn(`echo a > a; echo '* diff=own' > .gitattributes; ${commitAll}
    for key in core.fsmonitor diff.external diff.own.textconv diff.own.command; do
      git config $key 'touch ../ran; false'
    done
    echo b >> a; echo new > new; touch .git/index.lock`);
  const before = contentsOf(scratch.project, { withGit: true });
  const review = reviewer(window);
  expect(await review.summary('uncommitted')).toEqual(['a +1 -0', 'new +1 -0']);
  expect(await review.changedLines('uncommitted', 'a')).toEqual(['+2 b']);
  expect(contentsOf(scratch.project, { withGit: true })).toEqual(before);
  expect(fs.existsSync(`${scratch.root}/ran`)).toBe(false);
});

test('looking fetches nothing for a partial clone', async () => {
  const { scratch, window } =
    await launchIn(`${identity}; mkdir ../whole; cd ../whole; echo a > a; ${commitAll}
    git switch -qc ripe; echo b > a; git commit -qam B; git config uploadpack.allowFilter true
    git clone -q --filter=blob:none "file://$PWD" ../orchard; cd ../orchard; git remote set-head origin main
    git config remote.origin.uploadpack 'touch ~/fetched; git-upload-pack'`);
  expect((await reviewer(window).list('branch')).files).not.toEqual([]);
  expect(fs.existsSync(`${scratch.home}/fetched`)).toBe(false);
});

test('the header and file references need no git', async () => {
  const { main, scratch, window } = await launchIn(
    `${identity}; mkdir src; touch src/a.ts ../b; ln -s .. up; ${commitAll}`,
  );
  const spawn = vi.spyOn(main.parts.hosts.local, 'spawn');
  const review = reviewer(window);
  expect(await review.ask('summarizeChanges')).toMatchObject({ branch: 'main', turns: [] });
  const references = [
    'src/a.ts',
    './src/../src/a.ts',
    `${scratch.project}/src/a.ts`,
    'src',
    '../b',
    'up/b',
    'b',
    '\0',
  ];
  expect(await review.ask('locateFiles', { references })).toEqual([
    ...Array(3).fill('src/a.ts'),
    ...Array(5).fill(null),
  ]);
  expect(spawn).not.toHaveBeenCalled();
});

test('a project inside a repository shows only its own files', async () => {
  const { window } =
    await launchIn(`echo a > a; echo b > ../b; cd ..; git init -q; git add b orchard
    git commit -qm Start; echo 1 >> b; echo 1 >> orchard/a`);
  const review = reviewer(window);
  expect(await review.summary('uncommitted')).toEqual(['a +1 -0']);
  expect(await review.changedLines('uncommitted', 'a')).toEqual(['+2 1']);
});

test.each([
  ['true', 'uncommitted', /not in a git repository/],
  ['git init -q', 'branch', /no commit yet/],
  [`touch a; ${commitAll}`, 'branch', /no other branch/],
])('after `%s`, the %s scope says why it is empty', async (script, scope, problem) => {
  const { window } = await launchIn(script);
  expect((await reviewer(window).list(scope)).problem).toMatch(problem);
});

test('files read as they were saved, and a large one only on request', async () => {
  const { scratch, window } = await launchIn(`printf 'caf\\xe9\\nthé\\n' | head -1 > latin
    echo eins | iconv -t UTF-16 > wide; printf 'a\\n  b\\n' > space; echo 'gen linguist-generated' > .gitattributes
    ${commitAll}`);
  sh(
    scratch,
    `printf 'th\\xe9\\n' >> latin; echo zwölf | iconv -t UTF-16 > wide
    printf 'a\\n\\tb\\nc' > space; seq 200000 > large; touch gen yarn.lock`,
  );
  const review = reviewer(window);
  expect(await review.changedLines('uncommitted', 'latin')).toEqual(['+2 th‹E9›']);
  expect(await review.changedLines('uncommitted', 'wide')).toEqual(['-1 eins', '+1 zwölf']);
  expect(await review.changedLines('uncommitted', 'space', { ignoresSpace: true })).toEqual([
    '+3 c',
  ]);
  expect(await review.content('uncommitted', 'large')).toEqual({ kind: 'large' });
  expect(await review.changedLines('uncommitted', 'large', { isAsked: true })).toHaveLength(
    200_000,
  );

  const { files, digest } = await review.list('uncommitted');
  expect(files.filter((file) => file.isGenerated).map(({ path }) => path)).toEqual([
    'gen',
    'yarn.lock',
  ]);
  expect((await review.list('uncommitted', { knownDigest: digest })).files).toBeNull();
});

test('Open in editor takes the line along, and hands the file over as text', async () => {
  const { main, scratch, window } = await launchIn(
    `echo 'touch ../ran' > '$(run) me.sh'; chmod +x *.sh`,
  );
  const editor = scratch.write(
    'my tools/code',
    '#!/bin/sh\nprintf "%s\\n" "$@" > ~/part; mv ~/part ~/given',
  );
  fs.chmodSync(editor, 0o755);
  const review = reviewer(window);
  const path = '$(run) me.sh';

  main.desktop.openWithoutRunning = vi.fn();
  await review.ask('openInEditor', { path });
  expect(main.desktop.openWithoutRunning).toHaveBeenCalledWith(`${scratch.project}/${path}`);

  await main.parts.settings.change(['editor'], `"${editor}" --new`);
  await review.ask('openInEditor', { path, line: 42 });
  await until(() => fs.existsSync(`${scratch.home}/given`));
  expect(fs.readFileSync(`${scratch.home}/given`, 'utf8')).toBe(
    `--new\n-r\n-g\n${scratch.project}/${path}:42:1\n`,
  );
  expect(fs.existsSync(`${scratch.root}/ran`)).toBe(false);

  await main.parts.settings.change(['editor'], 'no-such-editor');
  expect((await review.attempt('openInEditor', { path })).message).toMatch(
    /no-such-editor.*not found/,
  );
});
