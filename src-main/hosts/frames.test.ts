import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { Frames } from './frames';

test('a note is found wherever the stream is split', () => {
  const frames = new Frames();
  const bytes = execFileSync('sh', ['-c', `printf 'a\\036'; ${frames.tell('note')}; printf b`]);
  for (let at = 0; at <= bytes.length; at++) {
    let seen = '';
    const read = frames.reader(
      (output) => (seen += output),
      (note) => (seen += `<${note}>`),
    );
    read(bytes.subarray(0, at));
    read(bytes.subarray(at));
    expect(seen).toBe('a\x1e<note>b');
  }
});
