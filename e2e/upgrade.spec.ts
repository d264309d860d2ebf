import fs from 'node:fs';
import path from 'node:path';
import { placeRelease, runSql } from './releases/place-release';
import { expect, test } from './support/app';
import { SmallDisk } from './support/small-disk';

/** Lengthens the journal of the released folder, by a kilobyte for each entry. */
const longJournal = (entries: number) => [
  `WITH RECURSIVE counted(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < ?)
   INSERT INTO journal (sessionId, sequence, turnId, type, entry)
   SELECT id, 1000 + n, NULL, 'thought', json_object('type', 'thought', 'text', hex(zeroblob(450)))
   FROM counted, sessions WHERE title = 'Archived'`,
  entries,
];

test('a long upgrade shows that it is working, and starts over after a kill', async ({
  holdfast,
  scratch,
}) => {
  placeRelease(scratch, longJournal(300_000));
  const file = path.join(scratch.data, 'holdfast.sqlite');
  const first = holdfast.run();
  await expect
    .poll(() => fs.existsSync(`${file}.v4.backup.unfinished`), { intervals: [5] })
    .toBe(true);
  first.child.kill('SIGKILL');
  await first.code;
  expect(runSql(file, ['PRAGMA user_version'])).toEqual([[{ user_version: 4 }]]);

  const electron = await holdfast.launch();
  const notice = await electron.firstWindow();
  const opening = electron.waitForEvent('window');
  await expect(notice.getByRole('status')).toContainText('Upgrading your sessions');
  await expect((await opening).getByRole('log')).toContainText('Work for long');
  expect(notice.isClosed()).toBe(true);
  expect(runSql(file, ['SELECT count(*) > 300000 AS isWhole FROM journal'])).toEqual([
    [{ isWhole: 1 }],
  ]);
});

test('an upgrade on a full disk says so, loses nothing, and works once there is room', async ({
  holdfast,
  scratch,
}) => {
  placeRelease(scratch, longJournal(18_000));
  const disk = await SmallDisk.mount(scratch);
  holdfast.executable = disk.electron;
  disk.fill(8);

  const refused = holdfast.run();
  await expect
    .poll(() => refused.stderr)
    .toMatch(/nothing is lost. The disk is full. It needs about \d+ MB/);
  refused.child.kill('SIGKILL');
  await refused.code;
  expect(disk.names().filter((name) => name.includes('backup'))).toEqual([]);

  disk.makeRoom();
  const app = await holdfast.open();
  await expect(app.transcript).toContainText('Work for long');
});
