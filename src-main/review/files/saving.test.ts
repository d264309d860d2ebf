import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openFile } from '../../../testing/files';
import { commitAll, sh } from '../../../testing/folders';
import { until } from '../../../testing/in-process';
import { apply, cardsIn, launchIn, turnAt } from '../../../testing/undo';

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

describe.for(['local', 'ssh'])('%s', (where) => {
  test('a save changes only the bytes of the edit, and keeps the mode and the link', async () => {
    const { scratch, window } = await launchIn(
      'mkdir real; echo x > real/run; chmod 750 real/run; ln -s real/run link',
      { where },
    );
    const forms = {
      crlf: (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
      cr: (text) => Buffer.from(text.replaceAll('\n', '\r')),
      mixed: (text) => Buffer.from(text.replace('one\n', 'one\r\n').replace('four\n', 'four\r\n')),
      bom: (text) => Buffer.from(`\uFEFF${text}`),
      'utf-16le': (text) => utf16(text.replaceAll('\n', '\r\n')),
      'utf-16be': (text) => utf16(text).swap16(),
      'no final newline': (text) => Buffer.from(text.trimEnd()),
      link: (text) => Buffer.from(text),
    };
    for (const [name, form] of Object.entries(forms)) {
      fs.writeFileSync(`${scratch.project}/${name}`, form('one\ntwo 🍐\nthree\nfour\n'));
      const { file, replace, state } = await openFile(window, name);
      replace('🍐', 'é\nnew');
      replace('four', 'the four');
      await file.save();
      expect(state()).toMatchObject({ problem: null, isDirty: false });
      expect(fs.readFileSync(`${scratch.project}/${name}`), name).toEqual(
        form('one\ntwo é\nnew\nthree\nthe four\n'),
      );
    }
    expect(sh(scratch, 'readlink link; stat -c %a real/run')).toBe('real/run\n750\n');
  });

  test('no request reads or writes outside the folder', async () => {
    const { scratch, window } = await launchIn(
      'mkdir ../outside; echo secret > ../outside/key; ln -s ../outside out; ln -s ../outside/key key; ln -s ../outside/new dangling',
      { where },
    );
    const draftId = window.editor.id;
    for (const path of [
      '../outside/key',
      `${scratch.root}/outside/key`,
      'key',
      'out/key',
      'out/new',
      'out/a/b',
    ]) {
      const edit = { base: 'secret\n', splices: [[0, 0, 'x']], resolutions: {} };
      expect((await window.request('openFile', { draftId, path })).ok, path).toBe(false);
      expect((await window.request('rereadFile', { draftId, path, stamp: 'x' })).ok, path).toBe(
        false,
      );
      expect((await window.request('saveFile', { draftId, path, ...edit })).ok, path).toBe(false);
    }
    await window.request('saveFile', {
      draftId,
      path: 'dangling',
      base: '',
      splices: [[0, 0, 'x']],
      resolutions: {},
    });
    const listed = await window.request('listFolders', {
      draftId,
      subfolders: ['out'],
      connects: true,
    });
    expect(listed.value.entries.map(({ path }) => path).sort()).toEqual(['dangling', 'key', 'out']);
    expect(
      (await window.request('searchFiles', { draftId, phrase: 'secret' })).value.matches,
    ).toEqual([]);
    expect(sh(scratch, 'ls ../outside; cat ../outside/key')).toBe('key\nsecret\n');
  });

  test('a file follows the disk until it is edited, and then a save merges the two', async () => {
    const { scratch, window, read } = await launchIn('seq 30 > a', { where });
    const { file, text, replace, state } = await openFile(window, 'a');
    sh(scratch, 'sed -i s/^1$/one/ a');
    await file.refresh();
    expect(text()).toMatch(/^one\n2\n/);

    replace('10\n', 'mine\n');
    replace('20\n', 'twenty\n');
    sh(scratch, 'sed -i "s/^10$/theirs/; s/^30$/thirty/" a');
    await file.refresh();
    expect(state().isBehind).toBe(true);
    await file.save();
    const [conflict, ...others] = state().conflicts;
    expect(others).toEqual([]);
    expect(conflict).toMatchObject({
      mine: { text: 'mine\n' },
      theirs: { text: 'theirs\n' },
      lines: { start: 10 },
    });
    expect(read('a')).not.toContain('twenty');

    await file.save({ [conflict.key]: 'both' });
    expect(read('a').match(/[a-z]+/g)).toEqual(['one', 'mine', 'theirs', 'twenty', 'thirty']);
    expect(text()).toBe(read('a'));
  });

  test('the tree, the search and the list of names hold what a user expects', async () => {
    const { window } = await launchIn(
      `mkdir build src; echo 'a+b: Pear' > 'src/odd: name.ts'; echo pear > build/tracked.js; ln -s src/x link; ${commitAll}
       echo build > .gitignore; echo pear > build/ignored.js; touch 'icon@2x.png'`,
      { where },
    );
    const ask = async (name, more) =>
      (await window.request(name, { draftId: window.editor.id, ...more })).value;
    expect((await ask('findFiles', { query: '' })).toSorted()).toEqual([
      '.gitignore',
      'build/tracked.js',
      'icon@2x.png',
      'link',
      'src/odd: name.ts',
    ]);
    await openFile(window, 'src/odd: name.ts');
    expect((await ask('findFiles', { query: '' }))[0]).toBe('src/odd: name.ts');
    expect((await ask('searchFiles', { phrase: 'a+b: pear' })).matches).toEqual([
      { path: 'src/odd: name.ts', line: 1, text: 'a+b: Pear' },
    ]);
    const { entries } = await ask('listFolders', { subfolders: ['build'], connects: true });
    expect(entries.map(({ path }) => path)).toContain('build/ignored.js');
  });
});

test('a search is cancelled by a newer one from its own page, and not by another page’s', async () => {
  const { main, window } = await launchIn('echo pear > a');
  await window.turn('!true');
  const other = await main.window();
  const search = (page) => page.request('searchFiles', { draftId: page.editor.id, phrase: 'pear' });
  const replies = await Promise.all([other, window, window].map(search));
  expect(replies.map(({ ok }) => ok)).toEqual([true, false, true]);
});

test('saves that race a program’s writes to the same file lose nothing of either', async () => {
  const { scratch, window, read } = await launchIn('seq -f "line %g" 40 > a');
  const writer = spawn(
    'sh',
    [
      '-c',
      'i=0; while [ ! -e stop ]; do i=$((i+1)); echo "theirs $i" >> a; sleep 0.004; done; echo $i > count',
    ],
    { cwd: scratch.project },
  );
  const { file, replace, state } = await openFile(window, 'a');
  for (let count = 1; count <= 25; count++) {
    replace(`line ${count}\n`, `mine ${count}\n`);
    do await file.save();
    while (state().problem?.includes('keeps changing'));
    expect(state()).toMatchObject({ isDirty: false, conflicts: null });
  }
  sh(scratch, 'touch stop');
  await once(writer, 'exit');
  expect(read('a').match(/mine/g)).toHaveLength(25);
  expect(read('a').match(/theirs/g)).toHaveLength(Number(read('count')));
});

test('a save during a turn’s command is not the turn’s, and the agent is told of it', async () => {
  const { scratch, window, agent, read } = await launchIn('seq 30 > a; echo b > b');
  await window.permit('allow');
  agent.on('go', {
    command:
      'sed -i s/^2$/agent/ a; until [ -e ../go ]; do sleep 0.02; done; sed -i s/^28$/agent/ a',
  });
  await window.send('go');
  await until(() => read('a').includes('agent'));
  for (const [path, old] of [
    ['a', '15\n'],
    ['b', 'b\n'],
  ]) {
    const { file, replace } = await openFile(window, path);
    replace(old, 'typed\n');
    await file.save();
  }
  sh(scratch, 'touch ../go');
  await window.quiet();
  expect(cardsIn(window).at(-1).files).toMatchObject([{ path: 'a', added: 2 }]);

  await window.turn('next');
  expect(JSON.stringify(agent.prompts.at(-1))).toContain('+typed');
  await apply(window, turnAt(window, 'undo', 0));
  expect((read('a') + read('b')).match(/[a-z]+/g)).toEqual(['typed', 'typed']);
});

test('an unsaved edit returns after a crash, and two windows keep one each', async () => {
  const { main, window, read } = await launchIn('echo pear > a');
  const first = await openFile(window, 'a');
  first.replace('pear', 'pears');
  await first.stored();
  const second = await openFile(await main.window(window.editor.id), 'a');
  second.replace('pears', 'pears and plums');
  await second.stored();
  first.replace('pears', 'pears and figs');
  await first.stored();

  const later = await (await main.crash()).window(window.editor.id);
  const texts = [];
  for (let count = 0; count < 2; count++) {
    const { file, text, stored } = await openFile(later, 'a');
    texts.push(text());
    file.discard();
    await stored();
  }
  expect(texts.sort()).toEqual(['pears and figs\n', 'pears and plums\n']);
  expect((await openFile(later, 'a')).state().isDirty).toBe(false);
  expect(read('a')).toBe('pear\n');
});

test('keys typed while a save runs stay as the next edit, and a merged save can be undone', async () => {
  const { scratch, window, read } = await launchIn('seq 20 > a');
  await window.turn('hello');
  const { file, replace, text, state } = await openFile(window, 'a');
  replace('1\n', 'one\n');
  sh(scratch, 'sed -i s/20/twenty/ a');
  const saving = file.save();
  replace('10\n', 'ten\n');
  await saving;
  expect(read('a').match(/[a-z]+/g)).toEqual(['one', 'twenty']);
  expect(state().isDirty).toBe(true);
  await file.save();
  expect(text().match(/[a-z]+/g)).toEqual(['one', 'ten', 'twenty']);

  window.stores.toasts.state.getState().toasts.at(-1).action.run();
  await apply(window, window.stores.overlays.shown.target);
  expect(read('a').match(/[a-z]+/g)).toEqual(['one', 'twenty']);
});

test('a file that cannot be edited says why, and a deleted file’s edit gets a plain choice', async () => {
  const { scratch, window, read } = await launchIn(
    String.raw`printf 'caf\351\n' > latin; seq 400000 > large; printf '\0\1\2' > binary; echo a > a`,
  );
  expect((await openFile(window, 'latin')).state().view).toMatchObject({
    text: 'caf‹E9›\n',
    readOnly: expect.stringContaining('not Unicode'),
  });
  expect((await openFile(window, 'large')).state().view.readOnly).toContain('over 2 MB');
  expect((await openFile(window, 'binary')).state().view.reason).toBe('This is a binary file.');

  const { file, replace, state } = await openFile(window, 'a');
  replace('a', 'b');
  sh(scratch, 'rm a');
  await file.save();
  const [{ key, theirs, lines }] = state().conflicts;
  expect([theirs.text, lines]).toEqual(['No file', undefined]);
  await file.save({ [key]: 'mine' });
  expect(read('a')).toBe('b\n');
});
