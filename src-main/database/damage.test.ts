import fs from 'node:fs';
import { expect, test } from 'vitest';
import { launch, Main, until } from '../../testing/in-process';
import { freeSpace } from '../housekeeping/free-space';
import { backUpIfDue, listBackups } from './backups';
import { newestIntactBackup, replaceDamaged } from './damage';
import { databaseFile, isDamage } from './open';

const hours = (count) => Date.now() + count * 60 * 60_000;

function launchFails(scratch) {
  try {
    new Main(scratch);
    return false;
  } catch (error) {
    return isDamage(error);
  }
}

async function backedUp() {
  const { main, window, scratch } = await launch();
  await window.turn('!echo precious');
  await backUpIfDue(scratch.data);
  const [{ rootpage }] = main.rows("SELECT rootpage FROM sqlite_schema WHERE name = 'transcript'");
  await main.close();
  return { scratch, file: databaseFile(scratch.data), sessionId: window.sessionId, rootpage };
}

test('backups are made when due, and roll', async () => {
  const { scratch } = await backedUp();
  await backUpIfDue(scratch.data, hours(1));
  expect(listBackups(scratch.data)).toHaveLength(1);
  const times = [7, 14, 21, 28].map(hours);
  for (const time of times) await backUpIfDue(scratch.data, time);
  expect(listBackups(scratch.data).map(({ madeAt }) => madeAt)).toEqual(times.toReversed());
});

test.each([
  ['NUL-filled', (bytes) => Buffer.alloc(bytes.length)],
  ['empty', () => Buffer.alloc(0)],
  ['cut short', (bytes) => bytes.subarray(0, 5000)],
  ['garbled after its header', (bytes) => bytes.fill('x', 100)],
])(
  'a file that is %s is refused at each launch, until its backup is restored',
  async (_, damage) => {
    const { scratch, file, sessionId } = await backedUp();
    const damaged = damage(fs.readFileSync(file));
    fs.writeFileSync(file, damaged);
    expect([launchFails(scratch), launchFails(scratch)]).toEqual([true, true]);

    const aside = replaceDamaged(scratch.data, newestIntactBackup(scratch.data));
    expect(fs.readFileSync(aside).equals(damaged)).toBe(true);
    expect(new Main(scratch).parts.catalog.get(sessionId).title).toBe('!echo precious');
  },
);

test('damage that start-up does not touch is never backed up, and the next launch finds it', async () => {
  const { scratch, file, sessionId, rootpage } = await backedUp();
  fs.writeFileSync(file, fs.readFileSync(file).fill(0, (rootpage - 1) * 4096, rootpage * 4096));
  const main = new Main(scratch);
  expect(isDamage(await backUpIfDue(scratch.data, hours(7)).catch((error) => error))).toBe(true);
  expect(listBackups(scratch.data)).toHaveLength(1);

  const window = await main.window(null);
  expect((await window.request('readSession', { sessionId })).message).toContain('damaged');
  await until(() => fs.existsSync(`${file}.suspect`));
  await main.close();
  expect([launchFails(scratch), launchFails(scratch)]).toEqual([true, true]);
});

test('a damaged backup is passed over', async () => {
  const { scratch } = await backedUp();
  await backUpIfDue(scratch.data, hours(7));
  const [newest, older] = listBackups(scratch.data);
  fs.truncateSync(newest.file, 5000);
  expect(newestIntactBackup(scratch.data)).toEqual(older);
});

test('a message that waited in a restored backup is only possibly delivered', async () => {
  const { main, window, scratch, agent } = await launch();
  agent.on('first', { say: 'Working' }, { gate: 'go' });
  await window.send('first');
  await until(() => window.texts('assistant').length > 0);
  await window.send('second');
  await backUpIfDue(scratch.data);
  await main.close();

  fs.rmSync(databaseFile(scratch.data));
  expect(launchFails(scratch)).toBe(true);
  replaceDamaged(scratch.data, newestIntactBackup(scratch.data));
  const { operations } = new Main(scratch).parts;
  expect(operations.unsettled(window.sessionId)).toMatchObject([
    { phase: 'unknown', message: { text: 'second' } },
  ]);
});

test('starting empty keeps the old backups and the attachments', async () => {
  const { scratch, file } = await backedUp();
  const attached = scratch.write(`data/attachments/${'a'.repeat(64)}`, '');
  fs.writeFileSync(file, '');
  const aside = replaceDamaged(scratch.data, undefined);
  await freeSpace(new Main(scratch).parts, hours(100));
  expect(fs.existsSync(attached)).toBe(true);
  expect(fs.readdirSync(`${aside}-backups`)).toHaveLength(1);
});
