import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commitAll, contentsOf, sh } from '../../testing/folders';
import { identity, reviewer } from '../../testing/review';
import { apply, cardsIn, launchIn, turnAt } from '../../testing/undo';
import { fuzz } from './fuzz';

/** What git quotes, what its output is split at, and what it reads as a pattern, an option or a revision. */
const pieces = [
  ...'\n\r\t "\'\\*?[]{}:;#!-^@~%$`',
  ' => ',
  ':(top)',
  '\u0001',
  '\u202e',
  'é',
  'e\u0301',
  '写',
  '👩‍👩‍👧',
  'a',
  '0',
  'HEAD',
];
const name = fc
  .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 })
  .map((some) => some.join(''));

test.for(['local', 'ssh'])(
  '%s: files with odd names are listed, shown, undone and committed',
  async (where) => {
    const many = fc.uniqueArray(name, { minLength: 40, maxLength: 40 });
    for (const names of fc.sample(many, { seed: fuzz.seed, numRuns: fuzz.scale })) {
      const { scratch, window, agent } = await launchIn(identity, { where });
      const paths = names.map((one, index) => (index % 3 ? one : `${one}.d/${one}`));
      const [changed, removed, added] = [paths.slice(0, 20), paths.slice(20, 30), paths.slice(30)];
      const write = (file, text) =>
        scratch.write(`orchard/${file}`, `${text} ${paths.indexOf(file)}\n`);
      for (const file of [...changed, ...removed]) write(file, 'old');
      sh(scratch, commitAll);
      const before = contentsOf(scratch.project);

      agent.on('work', { say: 'Working' }, { gate: 'written' });
      await window.send('work');
      await expect.poll(() => window.texts('assistant')).toEqual(['Working']);
      for (const file of [...changed, ...added]) write(file, 'brand-new');
      for (const file of removed) fs.rmSync(path.join(scratch.project, file));
      agent.open('written');
      await window.quiet();
      const after = contentsOf(scratch.project);

      const review = reviewer(window);
      const pathsIn = ({ files }) => files.map((file) => file.path).sort();
      const lists = [
        cardsIn(window)[0],
        await review.list('turn'),
        await review.list('uncommitted'),
      ];
      expect(lists.map(pathsIn)).toEqual(Array(3).fill(paths.toSorted()));
      for (const [index, file] of changed.slice(0, 4).entries()) {
        expect(await review.changedLines('uncommitted', file)).toEqual([
          `-1 old ${index}`,
          `+1 brand-new ${index}`,
        ]);
      }

      await apply(window, turnAt(window, 'undo'), { tick: 'all' });
      expect(contentsOf(scratch.project)).toEqual(before);
      await apply(window, turnAt(window, 'redo'), { tick: 'all' });
      expect(contentsOf(scratch.project)).toEqual(after);

      await review.commit(paths.slice(1));
      expect(sh(scratch, 'git status --porcelain -z')).toBe(` M ${paths[0]}\0`);
    }
  },
);
