import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Main, until } from '../../testing/in-process';

const [before, bytes] = [Buffer.from('old'), Buffer.from('new')];

test.for([
  {
    writer: 'a save or a resolved conflict',
    write: (disk, folder) => disk.putIfUnchanged(folder, 'list', before, { bytes, mode: 0o644 }),
  },
  {
    writer: 'the built-in agent',
    write: (disk, folder) => disk.writeFile(`${folder}/list`, bytes, folder),
  },
])('the next launch removes the temporary file that a crash left of $writer', async ({ write }) => {
  const main = new Main();
  const { scratch } = main;
  scratch.write('orchard/list', before);
  // The write never gets past the step that follows the making of its temporary file.
  const frozen = vi.spyOn(fs.promises, 'chown').mockReturnValue(new Promise(() => undefined));
  onTestFinished(() => frozen.mockRestore());
  void write(main.parts.hosts.local.disk, scratch.project);
  await until(() => frozen.mock.calls.length > 0);
  expect(fs.readdirSync(scratch.project)).toHaveLength(2);
  scratch.write('data/temporary-files/cut-short', `${scratch.project}/list`);

  await main.crash();
  expect(fs.readdirSync(scratch.project)).toEqual(['list']);
  expect(fs.readdirSync(`${scratch.data}/temporary-files`)).toEqual([]);
});
