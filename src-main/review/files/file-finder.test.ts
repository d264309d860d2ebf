import { expect, test } from 'vitest';
import { launch } from '../../../testing/in-process';

test('a bare @ lists the shallowest files first, and a query finds one behind many others', async () => {
  const { window, scratch } = await launch();
  for (let index = 0; index < 1200; index++) scratch.write(`orchard/src/deep/pear-${index}.ts`, '');
  for (const file of ['src/b.ts', 'z.md', 'src/a.ts', 'src/deep/pear.ts']) {
    scratch.write(`orchard/${file}`, '');
  }
  const find = async (query) =>
    (await window.request('findFiles', { draftId: window.editor.id, query })).value;

  expect((await find('')).slice(0, 3)).toEqual(['z.md', 'src/a.ts', 'src/b.ts']);
  expect((await find('pear'))[0]).toBe('src/deep/pear.ts');
  expect(await find('plum')).toEqual([]);
});
