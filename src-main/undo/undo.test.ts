import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { commitAll, contentsOf, sh } from '../../testing/folders';
import { Main, until } from '../../testing/in-process';
import { apply, cardsIn, cautions, launchIn, preview, tryApply, turnAt } from '../../testing/undo';

const plainFiles = String.raw`
  printf 'one\ntwo\n' > edited; echo bye > deleted; echo old > renamed; echo 'exit 0' > script
  echo file > to-folder; echo file > to-link; mkdir -p was-folder/deep empty; echo in > was-folder/deep/file
  ln -s was-folder was-link; echo same > untouched`;

const everyKindOfChange = String.raw`
  printf 'one\n2\nthree\n' > edited; rm deleted; mkdir -p new/deep new/empty; echo hi > new/deep/created
  mv renamed moved; chmod +x script; rm to-folder; mkdir to-folder; echo inner > to-folder/file
  rm to-link; ln -s edited to-link; rm -r was-folder was-link; echo flat > was-folder; echo flat > was-link
  rmdir empty`;

const oddNames = String.raw`for name in '-rf' ':(glob)*' $'line\nbreak' $'tab\there' '"q" \ ' 'é…' __proto__ '[a]'; do`;

/** By name: what sets the folder up, and what a turn does to it. */
const cases = {
  'a plain folder': [plainFiles, everyKindOfChange],
  'a repository': [`${plainFiles}; ${commitAll}`, everyKindOfChange],
  'a repository with no commit': [`${plainFiles}; git init -q`, everyKindOfChange],
  'CRLF under text=auto': [
    String.raw`echo '* text=auto eol=lf' > .gitattributes; printf 'a\r\nb\r\n' > dos; printf 'a\r\nb\n' > mixed; ${commitAll}`,
    String.raw`printf 'a\r\nc\r\n' > dos; rm mixed`,
  ],
  'a binary': ['head -c 300000 /dev/urandom > blob', 'head -c 200000 /dev/urandom > blob'],
  'unusual modes': [
    'echo a > a; echo b > b; echo c > c; mkdir -m 700 vault; (umask 077; echo key > vault/key; echo s > secret; echo t > opened)',
    'rm -r vault; echo more >> secret; chmod 644 opened; chmod 640 a',
  ],
  'a deleted .env': [`echo .env > .gitignore; ${commitAll}; echo KEY=1 > .env`, 'rm .env'],
  'a tracked file in an ignored folder': [
    `mkdir dist; echo a > dist/kept; echo b > dist/other; echo dist > .gitignore; git init -q; git add -f dist/kept; ${commitAll}`,
    'rm dist/kept',
  ],
  'odd names': [
    `${oddNames} echo old > "./$name"; mkdir "./$name.d"; echo old > "./$name.d/$name"; done; ${commitAll}`,
    `${oddNames} echo new > "./$name"; mv "./$name.d" "./$name.e"; done`,
  ],
  'a nested repository': [
    `echo '*.log' > .gitignore; ${commitAll}; git init -q bare; mkdir inner; cd inner; echo a > a; head -c 2000000 /dev/zero > big.log; ${commitAll}`,
    'echo b > inner/a; rm inner/big.log; echo new > bare/new',
  ],
  'a submodule': [
    `mkdir ../library; (cd ../library; echo a > a; ${commitAll}); git init -q
     git -c protocol.file.allow=always submodule add -q ../library vendor/library; ${commitAll}`,
    'echo b > vendor/library/a; echo new > vendor/library/new',
  ],
  'a turn that empties the folder, .git and all': [
    `${plainFiles}; echo .env > .gitignore; echo KEY=1 > .env; ${commitAll}; git gc -q`,
    'find . -mindepth 1 -delete',
  ],
  'an empty folder': [':', 'mkdir src; echo hello > src/first'],
};

/** The other cases differ only in what git does, which is the same on both kinds of host. */
const overSsh = ['a repository', 'a binary', 'unusual modes', 'odd names', 'an empty folder'];

describe.each(['local', 'ssh'])('%s', (where) => {
  const chosen = Object.entries(cases).filter(
    ([name]) => where === 'local' || overSsh.includes(name),
  );
  test.for(chosen)('Undo and Redo are exact for %s', async ([, [setUp, change]]) => {
    const { scratch, window, main } = await launchIn(setUp, { where });
    const before = contentsOf(scratch.project);
    await window.turn(`!${change}`);
    const after = contentsOf(scratch.project);
    expect(after).not.toEqual(before);

    await apply(window, turnAt(window, 'undo'));
    expect(contentsOf(scratch.project)).toEqual(before);
    await apply(window, turnAt(window, 'redo'));
    expect(contentsOf(scratch.project)).toEqual(after);
    expect(main.logged).toEqual([]);
  });

  test('a write follows no symlink out of the folder', async () => {
    const { scratch, window } = await launchIn('mkdir docs ../outside; echo a > docs/a', { where });
    await window.turn('!rm docs/a');
    sh(scratch, 'rmdir docs; ln -s ../outside docs');
    expect(await cautions(window, turnAt(window, 'undo'))).toEqual({
      'docs/a': 'docs is no longer a folder',
    });
    expect(await tryApply(window, turnAt(window, 'undo'), { tick: 'all' })).toMatchObject({
      ok: false,
    });

    const { host, cwd } = window.main.parts.folders.ofSession(window.sessionId);
    const writing = host.disk.put(cwd, 'docs/a', { bytes: Buffer.from('a'), mode: 0o644 });
    await expect(writing).rejects.toThrow('is a symlink');
    expect(fs.readdirSync(`${scratch.root}/outside`)).toEqual([]);
  });
});

test('the list has each file’s lines, outlasts a restart, and is absent when nothing changed', async () => {
  const { main, window } = await launchIn(
    String.raw`printf 'a\nb\n' > text; printf '\0' > binary; echo x > gone`,
  );
  await window.turn('!cat text; touch text');
  expect(cardsIn(window)).toEqual([]);
  await window.turn(
    String.raw`!printf 'a\nc\nd\n' > text; printf '\0\0' > binary; rm gone; echo y > new`,
  );

  const again = await (await main.restart()).window(window.editor.id);
  await again.quiet();
  expect(cardsIn(again)).toMatchObject([
    { count: 4, added: 3, removed: 2, uncovered: [], canUndo: true },
  ]);
  expect(cardsIn(again)[0].files).toEqual([
    { path: 'binary', kind: 'edited', added: null, removed: null },
    { path: 'gone', kind: 'deleted', added: 0, removed: 1 },
    { path: 'new', kind: 'created', added: 1, removed: 0 },
    { path: 'text', kind: 'edited', added: 2, removed: 1 },
  ]);
  await apply(again, turnAt(again, 'undo'));
  expect(fs.readdirSync(main.scratch.project)).toEqual(['binary', 'gone', 'text']);
});

test('a chat’s files are covered, and an empty one has no store on disk', async () => {
  const main = new Main();
  const window = await main.window(null);
  await window.turn('hello');
  expect(fs.existsSync(`${main.scratch.data}/checkpoints`)).toBe(false);
  await window.turn('!echo hi > note');
  expect(fs.statSync(`${main.scratch.data}/checkpoints`).mode & 0o777).toBe(0o700);
  await apply(window, turnAt(window, 'undo'));
  expect(fs.readdirSync(main.parts.folders.ofSession(window.sessionId).cwd)).toEqual([]);
});

test('undoing one turn takes out only its lines, and leaves other files’ inodes and times', async () => {
  const { scratch, main, window: first, read } = await launchIn('seq 1 20 > list; echo x > other');
  const other = fs.statSync(`${scratch.project}/other`);
  await first.turn("!sed -i 's/^3$/first/' list");
  sh(scratch, "sed -i 's/^10$/user/' list");
  const second = await main.window();
  await second.turn("!sed -i 's/^17$/second/' list");
  const all = read('list');

  expect((await preview(first, turnAt(first, 'undo'))).files).toMatchObject([
    { action: 'merge', caution: null },
  ]);
  await apply(first, turnAt(first, 'undo'));
  expect(read('list')).toBe(all.replace('first', '3'));
  await apply(second, turnAt(second, 'undo'));
  await apply(first, turnAt(first, 'redo'));
  expect(read('list')).toBe(all.replace('second', '17'));
  expect(fs.statSync(`${scratch.project}/other`)).toMatchObject({
    ino: other.ino,
    mtimeMs: other.mtimeMs,
  });
});

test('a conflict is left alone and named, and overwriting it can be taken back', async () => {
  const { scratch, window, read } = await launchIn('echo start > a; echo start > b');
  await window.turn('!echo agent > a; echo agent > b; echo agent > c');
  sh(scratch, 'echo user > a; echo user >> c');
  await apply(window, turnAt(window, 'undo'));
  expect(['a', 'b', 'c'].map(read)).toEqual(['user\n', 'start\n', 'agent\nuser\n']);
  expect(window.items.at(-1)).toMatchObject({
    type: 'restored',
    paths: ['b'],
    leftAlone: [{ path: 'a', reason: 'Conflict at line 1' }, { path: 'c' }],
  });

  await apply(window, turnAt(window, 'undo'), { tick: ['a'] });
  expect(read('a')).toBe('start\n');
  await apply(window, turnAt(window, 'redo'));
  expect(read('a')).toBe('user\n');
  expect((await cautions(window, turnAt(window, 'undo'))).a).toContain('overwritten');
});

test('a choice does not hold for lines that have changed since they were shown', async () => {
  const { scratch, window, read } = await launchIn('echo start > a; echo start > b');
  await window.turn('!echo agent > a; echo agent > b');
  sh(scratch, 'echo seen > a');
  const { target, files } = await preview(window, turnAt(window, 'undo'));
  sh(scratch, 'echo unseen > a');
  const reply = await window.request('applyUndo', {
    sessionId: window.sessionId,
    target,
    shown: ['a', 'b'],
    skipped: [],
    forced: [files[0].token],
    resolutions: { [files[0].conflicts[0].key]: 'theirs' },
  });
  expect(reply.message).toBe('a has a conflict that was not shown yet. Look at it again.');
  expect(['a', 'b'].map(read)).toEqual(['unseen\n', 'agent\n']);
});

test('what is not stored is named, and never deleted or overwritten', async () => {
  const { scratch, window } = await launchIn(
    `echo build > .gitignore; echo small > grows; echo a > a; ${commitAll}; mkdir build; echo out > build/out
     truncate -s 21M shrinks still`,
  );
  await window.turn(
    String.raw`!truncate -s 21M huge grows; echo tiny > shrinks; : > .gitignore; echo b > a; echo x > $'bad\xff'`,
  );
  const [card] = cardsIn(window);
  expect(card.files.map(({ path }) => path)).toEqual(['.gitignore', 'a']);
  expect(card.uncovered.map(({ path }) => path).sort()).toEqual([
    'bad\uFFFD',
    'build',
    'grows',
    'huge',
    'shrinks',
  ]);

  const expected = contentsOf(scratch.project).set('.gitignore', '644 build\n').set('a', '644 a\n');
  await apply(window, turnAt(window, 'undo'), { tick: 'all' });
  expect(contentsOf(scratch.project)).toEqual(expected);

  sh(scratch, 'truncate -s 21M a');
  await apply(window, turnAt(window, 'redo'), { tick: 'all' });
  expect(fs.statSync(`${scratch.project}/a`).size).toBe(21 * 1024 * 1024);
});

test.for(['mv .git kept', 'mv .git kept; git init -q', 'mv data kept'])(
  'after “%s”, the only copy is not ticked to be deleted',
  async (move) => {
    const { scratch, window, read } = await launchIn(
      `echo data > .gitignore; echo a > a; ${commitAll}; mkdir data; echo rows > data/table`,
    );
    await window.turn(`!${move}; echo b > a`);
    const moved = contentsOf(`${scratch.project}/kept`);
    await apply(window, turnAt(window, 'undo'));
    expect([read('a'), contentsOf(`${scratch.project}/kept`)]).toEqual(['a\n', moved]);
  },
);

test('an ignored file that the turn did not delete is not ticked', async () => {
  const { window } = await launchIn(
    `echo '.env*' > .gitignore; ${commitAll}; echo A > .env; echo B > .env.old`,
  );
  await window.turn('!echo C > .env; echo D > .env.new; rm .env.old');
  expect(await cautions(window, turnAt(window, 'undo'))).toEqual({
    '.env': 'Ignored by git',
    '.env.new': 'Ignored by git',
    '.env.old': null,
  });
});

test('an undo waits for every turn in the folder, also for one in a folder inside it', async () => {
  const { scratch, main, window, agent, read } = await launchIn('mkdir in; echo 0 > a');
  await window.turn('!echo 1 > a');
  const { id } = await main.parts.workspaces.openProject(`${scratch.project}/in`);
  const inner = await main.window(
    main.parts.drafts.active({ workspaceId: id, sessionId: null }).id,
  );
  agent.on('inner', { untilCancelled: true });
  await inner.send('inner');
  await until(() => agent.prompts.length > 0);

  const target = turnAt(window, 'undo');
  const { running } = await preview(window, target);
  expect(running).toMatchObject([{ sessionId: inner.sessionId, title: 'inner' }]);
  expect((await tryApply(window, target)).message).toContain('A turn is running');
  window.stores.undoing.stopTurns(running);
  await inner.status('stopped');
  await apply(window, target);
  expect(read('a')).toBe('0\n');
});

test('a stopped and a failed turn have their lists, and one that a crash cut off gets it at the next launch', async () => {
  const { scratch, main, window, agent } = await launchIn('echo a > a');
  agent.on('fail', { command: 'touch failed' }, { error: 'It broke' });
  await window.turn('fail');
  await window.send('!touch stopped; sleep 600');
  await until(() => fs.existsSync(`${scratch.project}/stopped`));
  await window.stop();
  await window.send("!trap 'touch dying; exit' TERM; touch crashed; sleep 600 & wait");
  await until(() => fs.existsSync(`${scratch.project}/crashed`));

  const again = await (await main.crash()).window(window.editor.id);
  await again.turn('!touch later');
  const names = cardsIn(again).map(({ files }) => files.map(({ path }) => path));
  expect(names).toEqual([['failed'], ['stopped'], ['crashed', 'dying'], ['later']]);
  expect((await cautions(again, turnAt(again, 'undo', 2))).crashed).toContain('cut off');
});

test('no turn starts during an undo, and the one that waited hears of it', async () => {
  const { scratch, main, window, agent } = await launchIn('echo a > a');
  await window.turn('!echo b > a');
  const { disk } = main.parts.hosts.local;
  const put = disk.put.bind(disk);
  const [writing, go] = [Promise.withResolvers(), Promise.withResolvers()];
  disk.put = (...given) => (writing.resolve(), go.promise.then(() => put(...given)));
  const undoing = apply(window, turnAt(window, 'undo'));
  await writing.promise;

  await window.send('hello');
  await until(() => agent.seen('session/new').length > 0);
  expect(agent.prompts).toEqual([]);
  go.resolve();
  await undoing;
  expect(JSON.stringify(agent.prompts)).toContain('undid');
  expect(cardsIn(window)).toHaveLength(1);
  expect(contentsOf(scratch.project).get('a')).toBe('644 a\n');
});

test('with no turn named, undo walks back through the turns, and then offers what was left of one', async () => {
  const { window } = await launchIn('true');
  const offered = async () =>
    (await preview(window, { kind: 'undo' })).files.map(({ path }) => path);
  await window.turn('!touch older');
  await window.turn('!touch newer left');
  await apply(window, { kind: 'undo' }, { skipped: ['left'] });
  expect(await offered()).toEqual(['older']);
  await apply(window, { kind: 'undo' });
  expect(await offered()).toEqual(['left']);
});
