import { expect, test } from 'vitest';
import { plainOutput } from '#contract/terminal-text';

test.each([
  ['a: wait\nb: wait\n\x1b[2A\x1b[2K\ra: done\r\x1b[2Bend', 'a: done\nb: wait\nend'],
  ['name\x1b[20Gvalue 10%\b\b\b20%\n50%\r\x1b[K\nok', 'name value 20%\n\nok'],
  ['\x1b[31mred\x1b[0m\r\nplain\n', 'red\nplain'],
  ['10%\r50%\r100%\r\x1b[0m\ndone', '100%\ndone'],
  ['| spin\x1b[2K\x1b[1G/ spin\x1b[2K\x1b[1Gbuilt', 'built'],
  ['start\na 1%\nb 1%\n\x1b[2Aa 99%\nb 99%\n', 'start\na 99%\nb 99%'],
  ['\x1b]8;;https://example.invalid\x1b\\link\x1b]8;;\x07 \x1b[?25lend', 'link end'],
])('%j reads %j', (output, shown) => {
  expect(plainOutput(output)).toBe(shown);
});
