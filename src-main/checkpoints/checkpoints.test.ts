import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commitAll, contentsOf, sh } from '../../e2e/support/folders';
import { Main, scratchForTest, until } from '../../e2e/support/in-process';
import { apply, cardsIn, launchIn, storeOf, tryApply, turnAt } from '../../e2e/support/undo';
import { CheckpointSpace } from '../library/checkpoint-space';
import { locateProject } from '../library/projects';
import { checkpointLimits } from './limits';

const limited = (limits) => ({ checkpointLimits: { ...checkpointLimits, ...limits } });
const day = 24 * 60 * 60_000;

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

test('a lock that a kill left in the store is cleared', async () => {
  const { main, window } = await launchIn('echo a > a');
  await window.turn('!echo b > a');
  fs.writeFileSync(`${storeOf(main)}/index.lock`, '');
  await window.turn('!echo c > a');
  expect([cardsIn(window).length, window.texts('notice')]).toEqual([2, []]);
});

test('with a store that cannot be written, a turn runs and borrows no older checkpoint', async () => {
  const { scratch, main, window, read } = await launchIn('echo a > a');
  await window.turn('!echo b > a');
  // Modes do not bind root, but no one can replace a folder with a file.
  fs.mkdirSync(`${storeOf(main)}/index.lock`);
  sh(scratch, 'echo user > a');
  await window.turn('!echo c > a');
  expect(window.texts('notice')).toEqual([expect.stringContaining('This turn has no checkpoint')]);
  expect(await tryApply(window, turnAt(window, 'undo')).catch(() => 'refused')).toBe('refused');
  expect([read('a'), cardsIn(window).length]).toEqual(['c\n', 1]);
});

test('a zero-filled store is set aside with a notice, and the next turn has a new one', async () => {
  const { scratch, main, window, read } = await launchIn('echo a > a');
  await window.turn('!echo b > a');
  const damaged = storeOf(main);
  sh(scratch, 'chmod -R u+w .; find . -type f -exec shred -n 0 -z -x {} +', damaged);

  await window.turn('!echo c > a');
  expect(window.texts('notice')).toEqual([expect.stringContaining('set aside')]);
  await window.turn('!echo d > a');
  expect(cardsIn(window).map(({ canUndo }) => canUndo)).toEqual([false, true]);
  await apply(window, turnAt(window, 'undo'));
  expect([read('a'), fs.existsSync(damaged)]).toEqual(['c\n', true]);
});

test.for([
  ['began empty', 'true'],
  [
    'holds a file that git objects to',
    String.raw`printf '[submodule "a"]\npath = a\nurl = -b\n' > .gitmodules`,
  ],
])(
  'a whole store of a folder that %s is not set aside for another git’s failure',
  async ([, setUp]) => {
    const { scratch, main, window } = await launchIn(setUp);
    await window.turn('!echo a > a');
    await new CheckpointSpace(main.parts).sweep(Date.now());
    scratch.write('home/.gitconfig', '[typo');
    await window.turn('!echo b > b');
    expect(window.texts('notice')).toEqual([expect.stringContaining('bad config')]);
    expect(cardsIn(window)).toMatchObject([{ canUndo: true }]);
  },
);

test.for(['rm $object', 'chmod u+w $object; shred -n 0 -z -x $object'])(
  'an undo refuses before its first write after “%s”',
  async (damage) => {
    const { scratch, main, window } = await launchIn('echo a > a; echo z > z');
    await window.turn('!echo 1 > a; echo 2 > z; touch new');
    const after = contentsOf(scratch.project);
    sh(
      scratch,
      `id=$(echo z | git hash-object --stdin); object=objects/\${id:0:2}/\${id:2}; ${damage}`,
      storeOf(main),
    );
    expect(await tryApply(window, turnAt(window, 'undo'))).toMatchObject({
      ok: false,
      message: expect.stringContaining('damaged'),
    });
    expect(contentsOf(scratch.project)).toEqual(after);
  },
);

test('a clone whose own objects are damaged is captured from its files', async () => {
  const { window, read } = await launchIn(
    `seq 100 > a; ${commitAll}; chmod -R u+w .git; id=$(git hash-object a); shred -n 0 -z -x .git/objects/\${id:0:2}/\${id:2}`,
  );
  await window.turn('!rm a');
  await apply(window, turnAt(window, 'undo'));
  expect(read('a')).toContain('100\n');
});

/** A git that waits for the file `go` before it stores anything. */
async function withSlowGit() {
  const scratch = scratchForTest();
  scratch.write('orchard/a', 'a');
  const script = `#!/bin/sh
    case "$*" in *update-index*) touch ~/capturing; until [ -e ~/go ]; do sleep 0.02; done ;; esac
    exec /usr/bin/git "$@"`;
  fs.chmodSync(scratch.write('bin/git', script), 0o755);
  const main = new Main(scratch, { environment: { PATH: `${scratch.root}/bin:/usr/bin:/bin` } });
  return { scratch, window: await main.window() };
}

test('typing starts the first capture, and a Send that waits for it can go without', async () => {
  const { scratch, window } = await withSlowGit();
  window.type('hel');
  await until(() => fs.existsSync(`${scratch.home}/capturing`));
  await window.send('lo');
  await until(() => window.activity.awaitsCheckpoint);
  expect(scratch.agent.prompts).toEqual([]);
  window.stores.undoing.skipCheckpoint({
    sessionId: window.sessionId,
    turnId: window.session.turnId,
  });
  await window.quiet();
  expect(window.texts('assistant')).toEqual(['echo: hello']);
  expect(window.texts('notice')).toEqual([expect.stringContaining('no checkpoint')]);
});

test('Stop ends the wait for a capture, and holds the message', async () => {
  const { scratch, window } = await withSlowGit();
  await window.send('!touch made');
  await until(() => window.activity.awaitsCheckpoint);
  await window.stop();
  expect(window.operations('held')).toHaveLength(1);
  scratch.write('home/go', '');
  await window.act(window.operations('held')[0], 'continue');
  await window.quiet();
  expect(cardsIn(window)).toMatchObject([{ files: [{ path: 'made' }] }]);
  expect(window.main.rows('SELECT 1 FROM turn_changes')).toHaveLength(1);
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

test('Settings measures, switches off and clears a project’s checkpoints', async () => {
  const { scratch, main, window } = await launchIn('head -c 100000 /dev/urandom > a');
  const { settings } = window.stores;
  const usage = async () => (await settings.measureCheckpoints()).at(-1);
  await window.turn('!echo b > a');
  const store = storeOf(main);
  expect((await usage()).bytes).toBeGreaterThan(100_000);

  await settings.change(['projects', scratch.project, 'checkpoints'], false);
  await window.turn('!echo c > a');
  await settings.clearCheckpoints(window.session.workspaceId);
  await window.quiet();
  expect(await usage()).toMatchObject({ bytes: 0, isOn: false });
  expect(cardsIn(window)).toMatchObject([{ count: 1, canUndo: false }]);
  expect([fs.existsSync(store), window.texts('notice')]).toEqual([false, []]);
});

test('past 30 days or the limit on all stores the oldest turns lose Undo, and the others keep it', async () => {
  const { scratch, main, window } = await launchIn(
    'head -c 400000 /dev/urandom > a',
    limited({ allStoresBytes: 1_400_000 }),
  );
  const stranger = scratch.write('data/checkpoints/unknown/HEAD', '');
  const states = [];
  for (let turn = 0; turn < 4; turn++) {
    states.push(contentsOf(scratch.project));
    await window.turn('!head -c 400000 /dev/urandom > a');
  }
  const leftover = `${storeOf(main)}/objects/pack/tmp_pack_left`;
  sh(scratch, `touch -d yesterday ${leftover}`);
  const sweep = async (now) => {
    await new CheckpointSpace(main.parts).sweep(now);
    await window.quiet();
    return cardsIn(window).map(({ canUndo }) => canUndo);
  };

  expect(await sweep(Date.now())).toEqual([false, false, true, true]);
  await apply(window, turnAt(window, 'undo', 3));
  await apply(window, turnAt(window, 'undo', 2));
  expect(contentsOf(scratch.project)).toEqual(states[2]);
  expect(fs.existsSync(leftover)).toBe(false);
  expect(await sweep(Date.now() + 29 * day)).toEqual([false, false, true, true]);
  expect(await sweep(Date.now() + 31 * day)).toEqual([false, false, false, false]);
  expect(fs.readdirSync(`${scratch.data}/checkpoints`)).toEqual(['unknown']);
  expect([fs.existsSync(stranger), main.logged]).toEqual([true, []]);
});
