import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { commitAll, contentsOf, sh } from '../../testing/folders';
import { canMountFoldingDisk, mountFoldingDisk } from '../../testing/folding-disk';
import { Main, scratchForTest, until } from '../../testing/in-process';
import { apply, cardsIn, launchIn, limited, turnAt, withWrappedGit } from '../../testing/undo';
import { CheckpointSpace } from '../housekeeping/checkpoint-space';
import { locateProject } from '../library/projects';

test('the project’s git is left as it was, and nothing that it names runs', async () => {
  const scratch = scratchForTest();
  const trap = scratch.write('trap', `#!/bin/sh\necho "$0" >> ${scratch.root}/sprung; cat`);
  sh(
    scratch,
    `echo committed > a; echo b > b; ${commitAll}; echo stashed > b; git stash -q
     echo staged > a; git add a; echo working > a; git init -q ../decoy; chmod +x ${trap}
     echo '* filter=trap diff=trap merge=trap' > .gitattributes; mkdir ../hooks
     for hook in post-index-change reference-transaction pre-auto-gc; do cp ${trap} ../hooks/$hook; done
     for scope in --local --global; do
       for key in core.fsmonitor filter.trap.{clean,smudge} diff.trap.textconv diff.external merge.trap.driver; do
         git config $scope $key ${trap}
       done
       git config $scope core.hooksPath ${scratch.root}/hooks
     done`,
  );
  const folders = [`${scratch.project}/.git`, `${scratch.root}/decoy`];
  const look = () => folders.map((folder) => contentsOf(folder, { withGit: true }));
  const before = look();
  const decoy = `${scratch.root}/decoy/.git`;
  const environment = {
    GIT_DIR: decoy,
    GIT_INDEX_FILE: `${decoy}/index`,
    GIT_OBJECT_DIRECTORY: `${decoy}/objects`,
  };
  const window = await new Main(scratch, { environment }).window();

  await window.turn('!echo agent > a; seq 9 > b');
  await window.turn('!sed -i s/1/one/ b');
  sh(scratch, 'sed -i s/9/nine/ b');
  await apply(window, turnAt(window, 'undo'));
  await apply(window, turnAt(window, 'undo', 0));
  await new CheckpointSpace(window.main.parts).sweep(Date.now());
  expect(look()).toEqual(before);
  expect(fs.existsSync(`${scratch.root}/sprung`)).toBe(false);
  expect(sh(scratch, 'cat a; git cat-file blob :a')).toBe('working\nstaged\n');
});

test('the user’s own ignore rules hold in a plain folder, and an outer repository’s cannot hide it', async () => {
  const { window } = await launchIn(
    `git init -q ..; echo '*' > ../.gitignore; echo cache > ~/ignores; git config --global core.excludesFile ~/ignores; echo a > a`,
  );
  await window.turn('!mkdir cache src; touch cache/x src/y');
  expect(cardsIn(window)).toMatchObject([
    { files: [{ path: 'src/y' }], uncovered: [{ path: 'cache' }] },
  ]);
});

test('an edit that keeps a file’s size is seen within the same second, even with its time put back', async () => {
  const { window } = await launchIn('echo 0 > a; touch -d 2020-01-01 b');
  for (const digit of [1, 2, 3, 4, 5]) {
    await window.turn(`!echo ${digit} > a; echo ${digit} > b; touch -d 2020-01-01 b`);
  }
  expect(cardsIn(window).map(({ count }) => count)).toEqual([2, 2, 2, 2, 2]);
});

test('a tracked file stays covered when a rule begins to match it', async () => {
  const { scratch, window, read } = await launchIn(
    `mkdir dist; echo old > dist/a; seq 300000 > dist/large; ${commitAll}`,
  );
  const before = contentsOf(scratch.project);
  await window.turn('!echo dist > .gitignore; echo new | tee dist/a >> dist/large');
  expect(read('dist/a')).toBe('new\n');
  await apply(window, turnAt(window, 'undo'));
  expect(contentsOf(scratch.project)).toEqual(before);
});

test('a submodule in an ignored folder is covered', async () => {
  const { window, read } = await launchIn(
    `mkdir -p vendor/lib; (cd vendor/lib; echo old > a; ${commitAll}); ${commitAll} 2>/dev/null; echo vendor > .gitignore`,
  );
  await window.turn('!echo new > vendor/lib/a');
  await apply(window, turnAt(window, 'undo'));
  expect(read('vendor/lib/a')).toBe('old\n');
});

test('files in a folder that could not be read before the turn were not made by it', async () => {
  const { scratch, main, window } = await launchIn('mkdir locked; echo mine > locked/a');
  await window.turn('!true');
  const again = await main.restart();
  // Modes do not bind root, so this is the disk as another user finds it.
  const { disk } = again.parts.hosts.local;
  const inspect = disk.inspect.bind(disk);
  disk.inspect = async (folder, paths) => {
    const found = await inspect(folder, paths);
    if (fs.existsSync(`${scratch.home}/opened`) || !found.has('locked')) return found;
    found.delete('locked/a');
    return found.set('locked', { ...found.get('locked'), isReadable: false });
  };
  const later = await again.window();
  await later.turn('!touch ~/opened');
  expect(cardsIn(later)).toMatchObject([{ files: [], uncovered: [{ path: 'locked' }] }]);
});

test('without git a turn runs, and says once that it has no checkpoint', async () => {
  const scratch = scratchForTest();
  scratch.write('orchard/a', 'a');
  const window = await new Main(scratch, { environment: { PATH: scratch.folder('bin') } }).window();
  await window.turn('!echo b > a');
  await window.turn('!echo c > a');
  expect(window.texts('notice')).toEqual([expect.stringContaining('They need git')]);
  expect(fs.readFileSync(`${scratch.project}/a`, 'utf8')).toBe('c\n');
});

test.for([
  ['too many files', { folderFiles: 2 }, 1, '200,000 files'],
  ['too many bytes', { folderBytes: 5 }, 1, '2 GB'],
  ['a disk that is nearly full', { leastFreeBytes: Infinity }, 2, 'Less than 1 GB'],
])('with %s a turn runs, and says why it has no checkpoint', async ([, limits, times, reason]) => {
  const { window, read } = await launchIn('echo a > a; echo b > b; echo c > c', limited(limits));
  await window.turn('!echo 1 > a');
  await window.turn('!echo 2 > a');
  expect(window.texts('notice')).toEqual(Array(times).fill(expect.stringContaining(reason)));
  expect([read('a'), cardsIn(window)]).toEqual(['2\n', []]);
});

test('a file that is rewritten often does not add up to the folder’s limit', async () => {
  const { window } = await launchIn('seq 10 > a', limited({ folderBytes: 50 }));
  for (const first of [1, 2, 3, 4]) await window.turn(`!seq ${first} 11 > a`);
  expect([cardsIn(window).length, window.texts('notice')]).toEqual([4, []]);
});

test('a home folder gets no checkpoints, and the data folder is no part of a project', async () => {
  const scratch = scratchForTest();
  const atHome = new Main(scratch, { environment: { HOME: scratch.project } });
  const window = await atHome.window();
  await window.turn('!touch a; :');
  await window.turn('!touch b');
  expect(window.texts('notice').at(-1)).toContain('a home folder');

  const main = await atHome.restart({ environment: { HOME: '/nonexistent' } });
  const { id } = await main.parts.workspaces.openProject(scratch.root);
  const above = await main.window(
    main.parts.drafts.active({ workspaceId: id, sessionId: null }).id,
  );
  await above.turn('!touch c');
  expect(cardsIn(above)).toMatchObject([{ files: [{ path: 'c' }], uncovered: [] }]);
});

test('a clone whose own objects are damaged is captured from its files', async () => {
  const { window, read } = await launchIn(
    `seq 100 > a; ${commitAll}; chmod -R u+w .git; id=$(git hash-object a); shred -n 0 -z -x .git/objects/\${id:0:2}/\${id:2}`,
  );
  await window.turn('!rm a');
  await apply(window, turnAt(window, 'undo'));
  expect(read('a')).toContain('100\n');
});

test('checkpoints follow a project through Locate', async () => {
  const { scratch, main, window } = await launchIn('echo a > a');
  await window.turn('!echo b > a');
  fs.renameSync(scratch.project, `${scratch.root}/moved`);
  main.parts.workspaces.relocate(window.session.workspaceId, `${scratch.root}/moved`);
  await apply(window, turnAt(window, 'undo'));
  expect(fs.readFileSync(`${scratch.root}/moved/a`, 'utf8')).toBe('a\n');
});

test('checkpoints that are switched off stay so through Locate', async () => {
  const { scratch, main, window } = await launchIn('echo a > a');
  await window.stores.settings.change(['projects', scratch.project, 'checkpoints'], false);
  await window.turn('!echo b > a');
  fs.renameSync(scratch.project, `${scratch.root}/moved`);
  await locateProject(main.parts, window.session.workspaceId, `${scratch.root}/moved`);
  await window.turn('!echo c > a');
  expect([fs.readFileSync(`${scratch.root}/moved/a`, 'utf8'), cardsIn(window)]).toEqual([
    'c\n',
    [],
  ]);
});

test('a turn that rewrites very many files is undone exactly, and makes no pack for each file', async () => {
  const { scratch, window } = await launchIn(
    'for n in $(seq 1100); do echo $((n % 900)) > $n; done',
  );
  const before = contentsOf(scratch.project);
  await window.turn('!for file in *; do echo more >> $file; done; : > 1; ln -s 1 link');
  await apply(window, turnAt(window, 'undo'));
  expect(contentsOf(scratch.project)).toEqual(before);
  expect(Number(sh(scratch, `find ${scratch.data} -name '*.pack' | wc -l`))).toBeLessThan(5);
});

test('a file that vanishes while git reads the folder is simply absent', async () => {
  const scratch = scratchForTest();
  sh(scratch, 'mkdir gen; echo a > a');
  // Like a watcher, it replaces the folder's files each time that git is about to store them.
  const rebuild = `cd ${scratch.project}; rm -rf gen; mkdir gen; echo built > gen/$$`;
  const watcher = withWrappedGit(scratch, `case "$*" in *update-index*) (${rebuild}) ;; esac`);
  const window = await new Main(scratch, watcher).window();
  for (const text of ['b', 'c', 'd']) await window.turn(`!echo ${text} > a`);

  expect(window.texts('notice')).toEqual([]);
  expect(cardsIn(window).map(({ problem }) => problem)).toEqual([undefined, undefined, undefined]);
  for (const index of [2, 1, 0]) await apply(window, turnAt(window, 'undo', index));
  expect(contentsOf(scratch.project).get('a')).toBe('644 a\n');
});

test('a turn adds no more to the database in a large folder with mixed modes than in a small one', async () => {
  const storedFor = async (files) => {
    const { main, window } = await launchIn(
      `echo a > a; seq ${files} | xargs touch; seq 2 2 ${files} | xargs chmod 664`,
    );
    await window.turn('!echo b > a');
    const sql = 'SELECT length(opening) + length(last) + length(changes) AS bytes FROM change_sets';
    return main.rows(sql)[0].bytes;
  };
  expect(await storedFor(2000)).toBe(await storedFor(20));
});

test('only the folders that were used last stay in memory', async () => {
  const { scratch, main, window } = await launchIn('echo a > a');
  await window.turn('!echo b > a');
  const { stores, hosts } = main.parts;
  const [{ id }] = stores.all();
  const folders = Array.from({ length: 17 }, (_, index) => scratch.folder(`folders/${index}`));
  for (const folder of folders) {
    await stores.use(id, hosts.local, (store) => store.folder(folder).capture('whole'));
  }
  await until(() => !stores.ifOpen(id).knows(folders[0]));
  expect(folders.filter((folder) => stores.ifOpen(id).knows(folder))).toEqual(folders.slice(1));
});

describe.runIf(canMountFoldingDisk)('on a disk that ignores case and Unicode composition', () => {
  const [composed, decomposed] = ['NFC', 'NFD'].map((form) => 'café'.normalize(form));

  async function launchOnFoldingDisk(script: string) {
    const scratch = scratchForTest();
    await mountFoldingDisk(scratch.project, { precomposesForGit: true });
    sh(scratch, script);
    return { scratch, window: await new Main(scratch).window() };
  }

  test('Undo leaves an untouched file whose name has a decomposed accent', async () => {
    const { scratch, window } = await launchOnFoldingDisk(
      `echo mine > ${decomposed}; mkdir ${decomposed}.d; echo mine > ${decomposed}.d/in; echo a > a; ${commitAll}`,
    );
    const before = contentsOf(scratch.project);
    await window.turn('!echo b > a');
    expect(cardsIn(window)).toMatchObject([{ files: [{ path: 'a' }], count: 1 }]);
    await apply(window, turnAt(window, 'undo'));
    expect(contentsOf(scratch.project)).toEqual(before);
  });

  test('an edit through another spelling, and a rename of case alone, are undone exactly', async () => {
    const { scratch, window } = await launchOnFoldingDisk(
      `echo old > ${decomposed}; echo text > readme; ${commitAll}`,
    );
    const before = contentsOf(scratch.project);
    await window.turn(`!echo new > ${composed}; git mv readme README`);
    await apply(window, turnAt(window, 'undo'));
    expect(contentsOf(scratch.project)).toEqual(before);
  });
});
