import { expect, test } from 'vitest';
import { openFile } from '../../../testing/files';
import { commitAll, sh } from '../../../testing/folders';
import { Random } from '../../../testing/random';
import { apply, launchIn, messageAt, preview, tryApply, turnAt } from '../../../testing/undo';
import { resolveFile } from './resolve-file';

const words = (text) => text.match(/[a-z]+\d*/g) ?? [];

async function withClashes() {
  const launched = await launchIn(`seq 40 | sed 's/$/\r/' > a; ${commitAll}`);
  await launched.window.turn(`!sed -i 's/^5\r/agent5\r/; s/^20/agent20/; s/^35/agent35/' a`);
  sh(launched.scratch, `sed -i 's/agent5/user5/; s/agent35/user35/' a`);
  return launched;
}

test.for([
  ['mine', 'user5\r\n'],
  ['theirs', '5\r\n'],
  ['both', 'user5\r\n5\r\n'],
  [{ text: 'typed\nlines' }, 'typed\r\nlines\r\n'],
])(
  'an undo resolves each hunk by itself, and its clean hunks go through: %j',
  async ([choice, lines]) => {
    const { window, read } = await withClashes();
    const before = read('a');
    const resolve = ({ lines: { start } }) => (start === 5 ? choice : 'mine');
    await apply(window, turnAt(window, 'undo'), { resolve });
    expect(read('a')).toBe(before.replace('user5\r\n', lines).replace('agent20', '20'));

    await apply(window, turnAt(window, 'redo'));
    expect(read('a')).toBe(before);
  },
);

test('each side is named for who wrote it', async () => {
  const { window } = await withClashes();
  await window.turn('!sed -i s/agent20/later/ a');
  const [{ conflicts }] = (await preview(window, turnAt(window, 'undo', 0))).files;
  expect(conflicts.map(({ mine, theirs }) => [mine.author, theirs.author])).toEqual([
    [expect.stringMatching(/^You/), 'Before the turn'],
    [expect.stringContaining('s/agent20/later/'), 'Before the turn'],
    [expect.stringMatching(/^You/), 'Before the turn'],
  ]);
});

test('a later turn is named for the lines and the files that it deleted', async () => {
  const { scratch, window } = await launchIn('seq 20 > a; echo b > b; echo c > c');
  await window.turn('!sed -i "s/^5$/five/; s/^15$/fifteen/" a; echo more | tee -a b c');
  await window.turn('!sed -i /five/d a; rm b');
  sh(scratch, 'sed -i /fifteen/d a; rm c');
  const { files } = await preview(window, turnAt(window, 'undo', 0));
  const turn = expect.stringContaining('rm b');
  expect(files.map(({ conflicts }) => conflicts.map(({ mine }) => mine.author))).toEqual([
    [turn, 'You'],
    [turn],
    ['You'],
  ]);
});

test('a save names the turn for its line, though the same text stands earlier in the file', async () => {
  const { window } = await launchIn('seq 20 > a');
  const { file, replace, state } = await openFile(window, 'a');
  replace('15', 'mine');
  await window.turn('!sed -i s/^15$/3/ a');
  await file.save();
  expect(state().conflicts[0].theirs.author).toContain('s/^15$/3/');
});

test('a rewind takes the clean hunks, and a binary file gets a choice between whole files', async () => {
  const { scratch, window, read } = await launchIn(String.raw`seq 20 > a; printf '\0old' > b`);
  const command = String.raw`!sed -i 's/^2$/agent/; s/^18$/agent/' a; printf '\0agent' > b`;
  await window.turn(command);
  sh(scratch, String.raw`sed -i 2s/agent/user/ a; printf '\0user' > b`);
  await apply(window, messageAt(window, command), {
    resolve: ({ lines }) => (lines ? 'mine' : 'theirs'),
  });
  expect([words(read('a')), read('b')]).toEqual([['user'], '\0old']);
});

test('a rewind is refused if one choice would drop what was typed for another', async () => {
  const { scratch, window, read } = await launchIn('seq 9 > a');
  await window.turn('!sed -i s/5/first/ a');
  await window.turn('!sed -i s/first/second/ a');
  sh(scratch, 'sed -i s/second/user/ a');
  const reply = await tryApply(window, messageAt(window, '!sed -i s/5/first/ a'), {
    resolve: ({ theirs }) => (theirs.text === 'first\n' ? 'theirs' : { text: 'typed' }),
  });
  expect(reply.message).toContain('The conflicts have changed');
  expect(words(read('a'))).toEqual(['user']);
});

test('what is typed in the conflict view returns after a crash, and is forgotten once it is written', async () => {
  const { main, window } = await withClashes();
  const target = turnAt(window, 'undo');
  const [{ conflicts }] = (await preview(window, target)).files;
  window.stores.conflictChoices.choose([conflicts[0]], { text: 'half a thou' });
  await window.stores.draftWrites.flush();

  const restarted = await main.crash();
  const later = await restarted.window(window.editor.id);
  await later.stores.conflictChoices.load(conflicts);
  const chosen = await later.stores.conflictChoices.confirm(conflicts);
  expect(Object.values(chosen)).toEqual([{ text: 'half a thou' }, 'mine']);
  await apply(later, target, { resolve: ({ key }) => chosen[key] });
  expect(restarted.rows('SELECT * FROM resolution_drafts')).toEqual([]);
});

test('over random edits, Keep both loses no line that either side wrote, and writes no marker', () => {
  const random = new Random(30);
  for (let round = 0; round < 400; round++) {
    const base = Array.from({ length: random.below(12) }, () =>
      random.pick(['{', '}', '', '1', '2', '3']),
    );
    const edited = (writer) =>
      [...base, null].flatMap((line, index) =>
        random
          .pick([
            [line],
            [line],
            [line],
            [line],
            [],
            [`${writer}${index}`],
            [`${writer}${index}`, line],
          ])
          .filter((one) => one !== null),
      );
    const [mine, theirs] = [edited('mine'), edited('theirs')];
    const bytes = (lines) => Buffer.from(lines.map((line) => `${line}\n`).join(''));
    const versions = { path: 'a', base: bytes(base), mine: bytes(mine), theirs: bytes(theirs) };
    const resolved = (choice) => {
      const { conflicts } = resolveFile(versions, { mine: '', theirs: '' }, {});
      const choices = Object.fromEntries(conflicts.map(({ key }) => [key, choice]));
      return resolveFile(versions, { mine: '', theirs: '' }, choices).bytes.toString();
    };
    expect(words(resolved('both')).sort()).toEqual(words([...mine, ...theirs].join()).sort());
    expect(resolved('both')).not.toMatch(/[<=>]/);
    expect(resolved('mine').match(/mine\d+/g) ?? []).toEqual(words(mine.join()));
    expect(resolved('theirs').match(/theirs\d+/g) ?? []).toEqual(words(theirs.join()));
  }
});
