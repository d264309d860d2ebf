import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withDoubleDollars } from './maths-syntax';
import { cutIntoPieces } from './pieces';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join('');
const head = '| a | b |\n|---|---|\n';
const long = {
  table: head + times(2000, (at) => `| ${at} | pear |\n`),
  list: times(2000, (at) => `${at + 1}. pear\n   - ripe\n`),
  code: `\`\`\`ts\n${times(2000, (at) => `const pear${at} = 1;\n\n`)}`,
  marks: '_a *b '.repeat(5000),
  word: '🍐'.repeat(30_000),
};

test.each(Object.entries(long))(
  'a long %s is cut into small pieces, and nothing is lost',
  (kind, text) => {
    const pieces = cutIntoPieces(text);
    expect(Math.max(...pieces.map(({ source }) => source.length))).toBeLessThan(10_000);
    expect(pieces.map(({ source }) => source).join('')).toBe(text.replace('```ts\n', ''));
    expect(pieces.every(({ source }) => source.isWellFormed())).toBe(true);
    if (kind === 'table') {
      expect(new Set(pieces.map((piece) => piece.head))).toEqual(new Set([head]));
    }
    if (kind === 'list') expect(pieces.filter(({ source }) => !/^\d+\. /.test(source))).toEqual([]);

    const grown = cutIntoPieces(`${text}more`, pieces);
    expect(grown.filter((piece) => !pieces.includes(piece)).length).toBeLessThanOrEqual(2);
  },
);

test('blank lines end neither a list, nor the code in it, nor maths', () => {
  const words = 'pear '.repeat(120);
  const blocks = [
    `1. ${words}\n\n   ~~~\n   b\n\n   ~~~\n\n2. c\n\n`,
    `$$\n${words}\n\ny\n$$\n\n`,
    'End',
  ];
  expect(cutIntoPieces(blocks.join('')).map(({ source }) => source)).toEqual(blocks);
});

test.each(['1. a\n   ```js\n', '1. ```js\n'])(
  'long code after %j does not swallow what follows',
  (opening) => {
    const pieces = cutIntoPieces(
      `${opening}${'   a = b[i] * c[j];\n'.repeat(200)}   \`\`\`\n2. b\n`,
    );
    expect(pieces.map(({ kind }) => kind)).toEqual(['prose', 'code', 'prose']);
    expect(pieces.at(-1).source).toBe('2. b\n');
  },
);

test('a text is cut alike however it arrived', () => {
  const lines = [
    '\n',
    '\n',
    'text\n',
    '- item\n',
    '  more\n',
    '```\n',
    '  ```js\n',
    '$$\n',
    head,
    '[a]: b\n',
    '# Title\n',
  ];
  const part = fc.oneof(
    { weight: 9, arbitrary: fc.constantFrom(...lines) },
    fc.constantFrom(...Object.values(long).map((text) => text.slice(0, 4000))),
  );
  const property = fc.property(
    fc.array(part, { maxLength: 14 }),
    fc.integer({ min: 1, max: 400 }),
    (parts, step) => {
      const text = parts.join('');
      const stride = text.length < 200 ? 1 : step + 20;
      let pieces = [];
      for (let end = stride; end < text.length + stride; end += stride) {
        pieces = cutIntoPieces(text.slice(0, end), pieces);
      }
      expect(pieces).toEqual(cutIntoPieces(text));
    },
  );
  fc.assert(property, { seed: 18, numRuns: 400 });
});

test.each([
  ['With \\(x_1\\) and $y^2$.', 'With $$x_1$$ and $$y^2$$.'],
  ['\\[\na*b\n\\]', '$$\na*b\n$$'],
  ['$$\\begin{a}\nb\n\\end{a}$$\nafter', '$$\n\\begin{a}\nb\n\\end{a}\n$$\nafter'],
  ['1. a\n   \\[x^2\\]', '1. a\n   $$\n   x^2\n   $$'],
  ['\\(a\\)\\(b\\)', '$$a$$ $$b$$'],
  ...[
    'Price ($) and cost ($)',
    '${a}.${b} $(pwd)/x=$(id)',
    'from $5 to 10$',
    'a \\[my_file\\]',
    '[x](a_\\(b\\))',
    '- a\n  ```\n  grep \\(a\\)',
    '$5 a month, or $50 a year',
    '$5-$10',
    'In $HOME/$USER',
    '`$a$` and \\[1\\]',
    '$$a$$ $$b$$',
  ].map((text) => [text, text]),
])('the maths in %j', (text, read) => {
  expect(withDoubleDollars(text)).toBe(read);
});
