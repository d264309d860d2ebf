import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchForTest } from '../../testing/in-process';
import { GroupCommit } from './group-commit';
import { openDatabase } from './open';

function opened() {
  const database = openDatabase(scratchForTest().data, vi.fn());
  onTestFinished(() => database.close());
  database.connection.exec('CREATE TABLE notes (text)');
  const note = (text) => database.run('INSERT INTO notes VALUES (?)', text);
  const notes = () => database.all('SELECT text FROM notes').map(({ text }) => text);
  return { database, group: new GroupCommit(database), note, notes };
}

const outcomes = async (...writes) =>
  (await Promise.allSettled(writes)).map(({ value, reason }) => value ?? reason.message);

test('writes that are asked for together share a commit, as durable as any of them asks', async () => {
  const { database, group } = opened();
  const events = [];
  const work = (name) => () => {
    events.push(`${name} with sync ${database.connection.pragma('synchronous', { simple: true })}`);
    database.afterCommit(() => events.push(`${name} committed`));
    return name;
  };
  const writes = [group.transaction('written', work('a')), group.transaction('synced', work('b'))];
  expect(await outcomes(...writes)).toEqual(['a', 'b']);
  expect(events).toEqual(['a with sync 2', 'b with sync 2', 'a committed', 'b committed']);
});

test('work that throws is undone alone', async () => {
  const { group, note, notes } = opened();
  const works = [() => note('a'), () => note('b') && JSON.parse(''), () => note('c')];
  const results = await outcomes(...works.map((work) => group.transaction('written', work)));
  expect(results).toEqual([1, expect.stringContaining('JSON'), 1]);
  expect(notes()).toEqual(['a', 'c']);
});

test('when a full disk takes the whole transaction, no write is reported as done', async () => {
  const { database, group, note, notes } = opened();
  const pages = database.connection.pragma('page_count', { simple: true });
  database.connection.pragma(`max_page_count = ${pages}`);
  const texts = ['a', 'x'.repeat(1_000_000), 'c'];
  const results = await outcomes(
    ...texts.map((text) => group.transaction('written', () => note(text))),
  );
  expect(results).toEqual(texts.map(() => 'database or disk is full'));
  expect(notes()).toEqual([]);
});
