import fs from 'node:fs';
import Sqlite from 'better-sqlite3';
import { expect, test, vi } from 'vitest';
import { scratchForTest } from '../../testing/in-process';
import { migrations, versionOf } from './migrations';
import { DamagedDatabaseError, databaseFile, NewerDatabaseError, openDatabase } from './open';

const log = vi.fn();
const addTable = (version: number, name: string) => ({
  version,
  apply: (connection) => connection.exec(`CREATE TABLE ${name} (a)`),
});

function created() {
  const { data } = scratchForTest();
  openDatabase(data, log).close();
  return { data, file: databaseFile(data) };
}

test('a new database is version 6, in WAL mode, in a private folder, with no backup', () => {
  const { data } = scratchForTest();
  fs.chmodSync(data, 0o755);
  const { connection } = openDatabase(data, log);
  expect([versionOf(connection), connection.pragma('journal_mode', { simple: true })]).toEqual([
    6,
    'wal',
  ]);
  expect(fs.readdirSync(data).filter((name) => name.includes('backup'))).toEqual([]);
  expect(fs.statSync(data).mode & 0o777).toBe(0o700);
});

test('a migration runs after a backup, and one that fails changes nothing', () => {
  const { data, file } = created();
  const failing = {
    version: 8,
    apply: (connection) => connection.exec('CREATE TABLE half (a); NOT SQL'),
  };
  expect(() => openDatabase(data, log, [...migrations, addTable(7, 'added'), failing])).toThrow(
    'syntax',
  );

  const connection = new Sqlite(file);
  expect(versionOf(connection)).toBe(7);
  expect(
    connection
      .prepare("SELECT name FROM sqlite_schema WHERE name IN ('added', 'half')")
      .pluck()
      .all(),
  ).toEqual(['added']);
  expect(versionOf(new Sqlite(`${file}.v6.backup`))).toBe(6);
});

test('a newer version is refused untouched, even when a crash left it only in the log', () => {
  const { data, file } = created();
  const newer = openDatabase(data, log, [...migrations, addTable(7, 'future')]);
  const read = () => [file, `${file}-wal`].map((name) => fs.readFileSync(name));
  const [main, wal] = read();
  newer.close();
  fs.writeFileSync(file, main);
  fs.writeFileSync(`${file}-wal`, wal);

  expect(main.readInt32BE(60)).toBe(6);
  expect(() => openDatabase(data, log)).toThrow(NewerDatabaseError);
  expect(read().map((bytes, at) => bytes.equals([main, wal][at]))).toEqual([true, true]);
});

test.each([
  ['empty', () => Buffer.alloc(0)],
  ['NUL-filled', (bytes) => Buffer.alloc(bytes.length)],
  ['cut off', (bytes) => bytes.subarray(0, 5000)],
  ['overwritten after its header', (bytes) => bytes.fill(0xab, 100)],
])('a file that is %s is never taken for an empty database', (_, damage) => {
  const { data, file } = created();
  const damaged = damage(fs.readFileSync(file));
  fs.writeFileSync(file, damaged);
  for (const launch of [1, 2]) {
    expect(() => openDatabase(data, log), `launch ${launch}`).toThrow(DamagedDatabaseError);
  }
  expect(fs.readFileSync(file).equals(damaged)).toBe(true);
});

test('an effect waits for its commit, and is dropped with a rollback', () => {
  const database = openDatabase(created().data, log);
  const effects = [];
  database.transaction('synced', () => {
    expect(database.connection.pragma('synchronous', { simple: true })).toBe(2);
    database.afterCommit(() => effects.push('kept'));
    const failing = () => {
      database.afterCommit(() => effects.push('undone'));
      throw new Error('no');
    };
    expect(() => database.transaction('written', failing)).toThrow('no');
    expect(effects).toEqual([]);
  });
  expect(effects).toEqual(['kept']);
  expect(database.connection.pragma('synchronous', { simple: true })).toBe(1);
});
