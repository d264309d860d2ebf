import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { contentsOf, sh } from '../../testing/folders';
import { Random } from '../../testing/random';
import {
  apply,
  cardsIn,
  launchIn,
  messageAt,
  preview,
  tryApply,
  turnAt,
  turnWithPause,
} from '../../testing/undo';

const names = ['a', 'b', 'dir/c', 'dir/deep/d'];

/** Each edit writes a word that no other does, so that its fate can be followed. */
function randomEdit(random: Random, word: string): string {
  const name = random.pick(names);
  const make = `mkdir -p ${path.dirname(name)}; [ -e ${name} ] || seq 20 > ${name}`;
  const change = `${make}; sed -i '${1 + random.below(20)}s/$/ ${word}/' ${name}`;
  return random.pick([
    change,
    change,
    change,
    change,
    `rm -f ${name}`,
    `${make}; chmod ${random.pick([600, 644, 755])} ${name}`,
  ]);
}

const filesIn = (folder) =>
  new Map([...contentsOf(folder)].filter(([name]) => names.includes(name)));

function wordsIn(folder: string): string[] {
  const texts = [...filesIn(folder).keys()].map((name) =>
    fs.readFileSync(`${folder}/${name}`, 'utf8'),
  );
  return texts.join().match(/(user|turn\d+)-\d+/g) ?? [];
}

test.for([1, 2, 3])(
  'over random turns, edits, undos and redos no version is lost (seed %i)',
  { timeout: 120_000 },
  async (seed) => {
    const random = new Random(seed);
    const { scratch, window } = await launchIn('seq 20 > a; seq 20 > b');
    const folder = scratch.project;
    let undos = 0;

    for (let step = 0; step < 45; step++) {
      const cards = cardsIn(window);
      const choice = cards.length === 0 ? 'turn' : random.pick(['turn', 'user', 'undo', 'undo']);
      if (choice === 'user') sh(scratch, randomEdit(random, `user-${step}`));
      if (choice === 'turn') {
        const edits = [1, 2].map((part) =>
          randomEdit(random, `turn${cards.length}-${step}${part}`),
        );
        await window.turn(`!${edits.join('; ')}`);
      }
      if (choice !== 'undo') continue;

      const index = random.below(cards.length);
      const [kind, opposite] = cards[index].undone > 0 ? ['redo', 'undo'] : ['undo', 'redo'];
      const { files } = await preview(window, turnAt(window, kind, index));
      const isForced = random.share() < 0.3;
      const taken = files.filter(({ caution }) => isForced || !caution).map((file) => file.path);
      if (taken.length === 0) continue;
      const [before, words] = [filesIn(folder), wordsIn(folder)];
      const reply = await tryApply(window, turnAt(window, kind, index), {
        tick: isForced ? 'all' : [],
      });
      if (!reply.ok) {
        expect(reply.message).toContain('Every file would stay as it is');
        expect(files.filter(({ path, conflicts }) => taken.includes(path) && !conflicts)).toEqual(
          [],
        );
        continue;
      }
      undos++;

      // Unless the user overwrote a conflict, an undo removes no word but its own turn's.
      const lost = words.filter(
        (word) => !wordsIn(folder).includes(word) && !word.startsWith(`turn${index}-`),
      );
      if (kind === 'undo' && !isForced) expect(lost).toEqual([]);

      // Whatever it replaced comes back, and so does what it wrote.
      const after = filesIn(folder);
      const written = names.filter((name) => !isDeepStrictEqual(before.get(name), after.get(name)));
      if (written.length === 0) continue;
      const only = { tick: written, skipped: names.filter((name) => !written.includes(name)) };
      await apply(window, turnAt(window, opposite, index), only);
      expect(filesIn(folder)).toEqual(before);
      await apply(window, turnAt(window, kind, index), { ...only, tick: isForced ? written : [] });
      expect(filesIn(folder)).toEqual(after);
    }
    expect(undos).toBeGreaterThan(5);
  },
);

test.for([1, 2, 3])(
  'what the user writes during turns, outside their calls, outlasts every default Undo and Rewind (seed %i)',
  { timeout: 120_000 },
  async (seed) => {
    const random = new Random(seed);
    const launched = await launchIn(
      'mkdir dir; for name in a b dir/c; do seq 101 140 > $name; done',
    );
    const { scratch, window } = launched;
    await window.permit('allow');
    // Each line is edited once, so most changes merge and a few are neighbours that conflict.
    const untouched = ['a', 'b', 'dir/c'].flatMap((name) =>
      Array.from({ length: 40 }, (_, index) => ({ name, line: 101 + index })),
    );
    const nextLine = () => untouched.splice(random.below(untouched.length), 1)[0];
    const replacing = (word) => {
      const { name, line } = nextLine();
      return `sed -i 's/^${line}$/${word}/' ${name}`;
    };
    const call = (word) => {
      const { name, line } = nextLine();
      const asks = random.share() < 0.5;
      return random.pick([
        { edit: name, from: `${line}\n`, to: `${word}\n`, asks },
        { edit: `made/${word}`, from: null, to: `${word}\n`, asks },
        { command: replacing(word), asks },
        { command: 'ls', asks },
      ]);
    };
    const wordsOf = (writer) => sh(scratch, `grep -rhoE '${writer}-[0-9a-z]+' . | sort`);
    const [turns, saved] = [4, []];
    let undos = 0;

    for (let turn = 0; turn < turns; turn++) {
      const save = () => {
        const [first, second] = [`user-${turn}a`, `user-${turn}b`];
        sh(scratch, `${replacing(first)}; echo ${second} > ${random.pick(['', 'dir/'])}${second}`);
        saved.push(first, second);
      };
      const steps = [[call(`agent-${turn}a`)], [call(`agent-${turn}b`)]];
      await turnWithPause(launched, steps[0], save, steps[1]);
      if (random.share() < 0.5) continue;

      const target = turnAt(window, 'undo', random.below(cardsIn(window).length));
      if ((await tryApply(window, target)).ok) undos++;
      expect(wordsOf('user')).toBe(`${saved.join('\n')}\n`);
    }
    const before = wordsOf('agent');
    await apply(window, messageAt(window, 'go'));
    expect(wordsOf('user')).toBe(`${saved.join('\n')}\n`);
    expect(undos > 0 || wordsOf('agent').length < before.length).toBe(true);
  },
);
