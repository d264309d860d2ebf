import { expect, test } from 'vitest';
import fc from 'fast-check';
import { OutputScreen } from '#contract/output-screen';
import { ToolOutput } from '../transcript/tool-output';
import { emulator, laidOut, plainOutput } from './laid-out';

test.each([
  ['a: wait\nb: wait\n\x1b[2A\x1b[2K\ra: done\r\x1b[2Bend', 'a: done\nb: wait\nend'],
  ['name\x1b[20Gvalue 10%\b\b\b20%\n50%\r\x1b[K\nok', `name${' '.repeat(15)}value 20%\n\nok`],
  ['\x1b[31mred\x1b[0m\r\nplain\n', 'red\nplain'],
  ['10%\r50%\r100%\r\x1b[0m\ndone', '100%\ndone'],
  ['| spin\x1b[2K\x1b[1G/ spin\x1b[2K\x1b[1Gbuilt', 'built'],
  ['start\na 1%\nb 1%\n\x1b[2Aa 99%\nb 99%\n', 'start\na 99%\nb 99%'],
  ['\x1b]8;;https://example.invalid\x1b\\link\x1b]8;;\x07 \x1b[?25lend', 'link end'],
  ['long line\rshort', 'shortline'],
  ['1%\r2%\nall:\n\tcc  a.c \n漢字 e\u0301 🙂', '2%\nall:\n\tcc  a.c \n漢字 e\u0301 🙂'],
  [`\r${'漢x'.repeat(400)}\nend`, `${'漢x'.repeat(400)}\nend`],
  ['warning\n\x1b[2J\x1b[Hagain', 'warning\nagain'],
  ['warning\n\x1b[H\x1b[2J\x1b[3Jagain', 'warning\nagain'],
  ['warning\n\x1bcagain', 'warning\nagain'],
  ['warning\n\x1b[?1049hfull screen', 'warning\nfull screen'],
  ['binary \x1b(0junk\nerror', 'binary junk\nerror'],
])('%j reads %j', (output, shown) => {
  expect(plainOutput(output)).toBe(shown);
});

test('colours stay on the text that is left', () => {
  expect(laidOut('1%\r\x1b[1;31mfailed\x1b[0m here')).toBe('\x1b[0;1;31mfailed\x1b[0m here');
});

test('no line is lost or doubled, wherever the chunks end', () => {
  const lines = Array.from({ length: 3000 }, (_, index) => `line ${index}`);
  const output = lines
    .map((line, index) => `${index > 150 ? 'wait\r\x1b[K' : ''}${line}\r\n`)
    .join('');
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 5000 }), (length) => {
      const screen = new OutputScreen(emulator);
      for (let at = 0; at < output.length; at += length) {
        screen.write(output.slice(at, at + length));
      }
      expect(screen.text).toBe(lines.join('\n'));
    }),
    { seed: 1, numRuns: 12 },
  );
});

test('a progress bar of many megabytes does not push a warning out of the journal', () => {
  const tool = new ToolOutput();
  let stored = '';
  for (let step = 1; step <= 200_000; step++) {
    const warning = step === 100_000 ? '\nwarning: a checksum does not match\n' : '';
    stored += tool.append(`\rDownloading piece ${step} of 200000${warning}`)?.append ?? '';
  }
  stored += tool.finish().append;
  expect(plainOutput(stored).split('\n').slice(-3)).toEqual([
    'Downloading piece 100000 of 200000',
    'warning: a checksum does not match',
    'Downloading piece 200000 of 200000',
  ]);
});

test.each([...'STLMIZb'])('a huge count before %s does not hold the process', (final) => {
  expect(plainOutput(`before\x1b[2000000000${final} after`)).toBe('before after');
});

test.each(['\r', '\x1b[2K\r'])('a last redraw with %j spares the line above it', (redraw) => {
  const tool = new ToolOutput();
  const output = `${'\rDownloading'.repeat(100_000)}\nwarning: no checksum\n${redraw}Done`;
  const stored = tool.append(output).append + tool.finish().append;
  expect(plainOutput(stored)).toMatch(/\nwarning: no checksum\nDone$/);
});

test('the journal does not spend time on laying out a flood that redraws nothing', () => {
  const tool = new ToolOutput();
  const line = '\x1b[35m\x1b[Kpears.ts\x1b[m\x1b[K: a line that grep found\n';
  tool.append(line.repeat(30_000));
  expect(tool.finish().append.slice(-line.length)).toBe(line);
});
