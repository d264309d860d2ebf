import { expect, test } from 'vitest';
import { linkReferences, parseReference } from './reference-syntax';

test.each([
  ['src/turn.ts:42', 'src/turn.ts', 42],
  ['turn.ts:42:7', 'turn.ts', 42],
  ['Makefile:3-9', 'Makefile', 3],
  ['/srv/my app/turn.ts#L42-L50', '/srv/my app/turn.ts', 42],
  ['file:///srv/my%20app/turn.ts:42', '/srv/my app/turn.ts', 42],
  ['file:///C:/app/turn.ts#L4', 'C:/app/turn.ts', 4],
  ['C:\\app\\turn.ts:42', 'C:\\app\\turn.ts', 42],
  ['.gitignore', '.gitignore', undefined],
])('%s names a file', (text, file, line) => {
  expect(parseReference(text)).toEqual({ file, line });
});

test.each(['pears', '3.14', 'https://example.invalid/a.ts', ':42'])('%s names none', (text) => {
  expect(parseReference(text)).toBeNull();
});

test('a reference leaves a sentence’s punctuation behind, and no text is lost', () => {
  const value = 'See (src/a.ts:42), “b.md” and ./é/c.py:7. Or app/[id]/page.tsx: done…';
  const tree = { type: 'root', children: [{ type: 'text', value }] };
  linkReferences()(tree);
  expect(tree.children.flatMap((node) => node.properties?.href ?? [])).toEqual([
    'src/a.ts:42',
    'b.md',
    './é/c.py:7',
    'app/[id]/page.tsx',
  ]);
  expect(tree.children.map((node) => node.value ?? node.children[0].value).join('')).toBe(value);
});
