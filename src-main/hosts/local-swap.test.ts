import fs from 'node:fs';
import { expect, test } from 'vitest';
import { scratchForTest } from '../../testing/in-process';
import { swapIfUnchanged } from './local-swap';

test.for([
  { does: 'appends', flags: 'a', isSwapped: true, result: 'saved\nlate\n' },
  { does: 'rewrites', flags: 'r+', isSwapped: false, result: 'late\n' },
])(
  'a program that opened the file before the swap, and $does it just after, loses nothing',
  async ({ flags, isSwapped, result }) => {
    const scratch = scratchForTest();
    const [file, replacement] = [scratch.write('in/a', 'old\n'), scratch.write('in/b', 'saved\n')];
    const theirs = fs.openSync(file, flags);
    const swapping = swapIfUnchanged(replacement, file, Buffer.from('old\n'));
    expect(fs.readFileSync(file, 'utf8')).toBe('saved\n');
    fs.writeSync(theirs, 'late\n');
    fs.closeSync(theirs);

    expect(await swapping).toBe(isSwapped);
    expect(fs.readFileSync(file, 'utf8')).toBe(result);
    expect(fs.readdirSync(`${scratch.root}/in`)).toEqual(['a']);
  },
);
