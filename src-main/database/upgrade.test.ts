import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test, vi } from 'vitest';
import { answersFor, placeRelease } from '../../e2e/releases/place-release';
import { Main, scratchForTest } from '../../testing/in-process';
import { freeSpace } from '../housekeeping/free-space';
import { migrations, versionOf } from './migrations';
import { databaseFile, openDatabase } from './open';

const log = vi.fn();

function released(...statements) {
  const scratch = scratchForTest();
  placeRelease(scratch, ...statements);
  return { scratch, data: scratch.data, file: databaseFile(scratch.data) };
}

/** The definitions and the rows of these tables. */
function contentsOf(file: string, ...tables: string[]) {
  const connection = new Sqlite(file, { readonly: true });
  const contents = tables.map((table) => [
    connection.prepare('SELECT sql FROM sqlite_schema WHERE tbl_name = ? ORDER BY name').all(table),
    connection.prepare(`SELECT * FROM ${table}`).all(),
  ]);
  connection.close();
  return contents;
}

test('the upgrade leaves drafts, operations and the journal as they are, after a backup', () => {
  const { data, file } = released();
  const kept = ['drafts', 'conflict_copies', 'restore_target', 'operations'];
  const before = contentsOf(file, 'sessions', 'transcript', 'journal', ...kept);
  openDatabase(data, log).close();
  expect(contentsOf(file, ...kept.slice(0, 3))).toEqual(before.slice(3, 6));
  expect(contentsOf(file, 'operations')[0][1]).toEqual(
    before[6][1].map((row) => ({ ...row, notBefore: null })),
  );
  expect(contentsOf(file, 'journal')[0][1]).toEqual(
    before[2][1].map((row) => ({ ...row, at: null })),
  );
  expect(contentsOf(file, 'transcript')[0][1]).toEqual(
    before[1][1].map((row) => ({
      ...row,
      needsIndexing: JSON.parse(row.body).kind === 'execute' ? 1 : row.needsIndexing,
      rewoundBy: null,
      at: null,
      changedAt: null,
    })),
  );
  expect(contentsOf(`${file}.v4.backup`, 'sessions', 'transcript', 'journal', ...kept)).toEqual(
    before,
  );
});

test.each([
  ['read-only', 'allow', 'read-only'],
  ['allow', 'edits', 'edits'],
])(
  'a message that version 4 queued under %s, in a session under %s, leaves the session under %s',
  (own, session, stricter) => {
    const { scratch } = released(
      ["UPDATE operations SET snapshot = json_set(snapshot, '$.profile.permissionMode', ?)", own],
      ["UPDATE drafts SET content = json_set(content, '$.profile.permissionMode', ?)", session],
    );
    const { catalog } = new Main(scratch).parts;
    const { sessions } = answersFor(scratch);
    expect(catalog.get(sessions.Crashed.session.id).permissionMode).toBe(stricter);
    // This session has no message waiting.
    expect(catalog.get(sessions.Chat.session.id).permissionMode).toBe(session);
  },
);

test('the sidebar keeps the width that version 4 stored', async () => {
  const { scratch } = released(["INSERT OR REPLACE INTO layout VALUES ('sidebarWidth', '300')"]);
  const window = await new Main(scratch).window(null);
  expect(window.stores.library.state.getState().sidebar).toEqual({
    isHidden: false,
    width: 300,
    folded: [],
  });
});

test('old sessions get their turns from the journal, with no times, and their folders', () => {
  const { scratch } = released([
    "UPDATE sessions SET turnId = 'still-starting', status = 'starting' WHERE title = 'Archived'",
  ]);
  const main = new Main(scratch);
  const { sessions } = answersFor(scratch);
  const turnsOf = (title) =>
    main
      .rows('SELECT * FROM turns WHERE sessionId = ? ORDER BY number', sessions[title].session.id)
      .map(({ outcome, agentId }) => [outcome, agentId]);

  expect(turnsOf('Agent and shell')).toEqual([
    ['completed', null],
    ['completed', null],
    ['stopped', 'scripted'],
    ['completed', null],
  ]);
  expect(turnsOf('Failed')).toEqual([['failed', null]]);
  expect(turnsOf('Crashed')).toEqual([['interrupted', 'scripted']]);
  expect(turnsOf('Archived')).toEqual([
    ['completed', 'scripted'],
    ['interrupted', null],
  ]);
  expect(main.rows('SELECT DISTINCT startedAt, endedAt FROM turns')).toEqual([
    { startedAt: null, endedAt: null },
  ]);
  expect(main.rows("SELECT title FROM sessions WHERE folderKind = 'private'")).toEqual([
    { title: 'Chat' },
    { title: 'Crashed' },
  ]);
});

const rebuildSessions = (condition: string) => ({
  version: 6,
  apply(connection) {
    const sql = connection
      .prepare("SELECT sql FROM sqlite_schema WHERE name = 'sessions'")
      .pluck()
      .get();
    connection.exec(`${sql.replace('sessions', 'rebuilt')};
      INSERT INTO rebuilt SELECT * FROM sessions WHERE ${condition};
      DROP TABLE sessions;
      ALTER TABLE rebuilt RENAME TO sessions`);
  },
});

test('a migration can rebuild a table without emptying those that refer to it', () => {
  const { data, file } = released();
  openDatabase(data, log).close();
  const before = contentsOf(file, 'journal', 'transcript', 'drafts');
  const { connection } = openDatabase(data, log, [...migrations, rebuildSessions('1')]);
  expect(contentsOf(file, 'journal', 'transcript', 'drafts')).toEqual(before);
  expect(connection.pragma('foreign_keys', { simple: true })).toBe(1);
});

test('a migration that would leave rows referring to nothing is undone', () => {
  const { data, file } = released();
  const lossy = rebuildSessions("title != 'Chat'");
  expect(() => openDatabase(data, log, [...migrations, lossy])).toThrow('refer to nothing');
  expect(versionOf(new Sqlite(file))).toBe(6);
  expect(contentsOf(file, 'sessions')[0][1]).toHaveLength(9);
});

test('a kill at any point of the backup or of the log leaves a folder that upgrades whole', () => {
  const { data, file } = released();
  const old = fs.readFileSync(file);
  const database = openDatabase(data, log);
  const [wal, backup] = ['-wal', '.v4.backup'].map((end) => fs.readFileSync(file + end));
  database.close();
  const tables = ['sessions', 'turns', 'continuities', 'journal', 'drafts'];
  const whole = contentsOf(file, ...tables);

  const cutsOf = (bytes) =>
    Array.from({ length: 21 }, (_, at) => bytes.subarray(0, (bytes.length * at) / 20));
  const leftovers = [
    ...cutsOf(backup).map((cut) => ({ '.v4.backup.unfinished': cut })),
    ...cutsOf(wal).map((cut) => ({ '.v4.backup': backup, '-wal': cut })),
  ];
  for (const leftover of leftovers) {
    fs.rmSync(`${file}.v4.backup`);
    for (const [end, bytes] of Object.entries({ '': old, ...leftover })) {
      fs.writeFileSync(file + end, bytes);
    }
    openDatabase(data, log).close();
    expect(contentsOf(file, ...tables)).toEqual(whole);
    // A kill between two migrations leaves version 5, which the next launch backs up too.
    fs.rmSync(`${file}.v5.backup`, { force: true });
    expect(fs.readdirSync(data).filter((name) => name.includes('backup'))).toEqual([
      'holdfast.sqlite.v4.backup',
    ]);
  }
});

test('the backup of an upgrade is kept for a week', async () => {
  const { scratch, file } = released();
  const { parts } = new Main(scratch);
  const isKeptAfter = async (days) => {
    await freeSpace(parts, Date.now() + days * 24 * 60 * 60_000);
    return fs.existsSync(`${file}.v4.backup`);
  };
  expect([await isKeptAfter(6), await isKeptAfter(8)]).toEqual([true, false]);
});

test('every INSERT names its columns, so that a new column cannot shift its values', () => {
  const source = path.resolve(import.meta.dirname, '..');
  const files = fs
    .globSync('**/*.ts', { cwd: source })
    .filter((name) => !/\.test\.|schema-v4/.test(name));
  const inserts = files.flatMap(
    (name) =>
      fs.readFileSync(path.join(source, name), 'utf8').match(/INSERT [A-Z ]*INTO \w+\s+\S/g) ?? [],
  );
  expect(inserts.length).toBeGreaterThan(15);
  expect(inserts.filter((insert) => !insert.endsWith('('))).toEqual([]);
});
