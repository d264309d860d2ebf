import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { launch, Main } from '../../../testing/in-process';
import { importBytes, importRecords, textsOf } from '../../../testing/library';
import { conversation, header, jsonLines, message } from '../../../testing/session-files';
import { freeSpace } from '../../housekeeping/free-space';
import { importSessions } from './import';

const { id } = header();

async function importFolder(main, ...headers) {
  for (const [index, one] of headers.entries()) {
    main.scratch.write(`folder/${index}.jsonl`, jsonLines(one));
  }
  const results = await importSessions(main.parts, [path.join(main.scratch.root, 'folder')]);
  return results.map(({ outcome, reason }) => reason ?? outcome);
}

describe('provenance fails closed', () => {
  test.each([
    ['missing', message('hello'), /header is missing/],
    ['torn', JSON.stringify(header()).slice(0, -9), /incomplete/],
    ['garbage', '\0\0\0%PDF', /incomplete, or is not JSON/],
    ['a scalar', '42', /not a JSON object/],
    ['null', 'null', /not a JSON object/],
    ['an array', [header()], /not a JSON object/],
    ['of a newer format', header({ format: 2 }), /newer format/],
    ['of no format', header({ format: '1' }), /no known format/],
    ['of an unknown source', header({ source: 'cloud' }), /source is unknown/],
    ['of no source', header({ source: undefined }), /source is unknown/],
    ['standalone with a cwd', header({ cwd: '/etc' }), /must not have a cwd/],
    ['of a project with no cwd', header({ source: 'project', cwd: 'here' }), /absolute cwd/],
    ['of a malformed id', header({ id: '../escape' }), /id is malformed/],
    ['of a malformed parent', header({ parentId: 7 }), /parentId is malformed/],
    ['its own parent', header({ id, parentId: id.toUpperCase() }), /own parent/],
  ])('a header that is %s', async (_, first, reason) => {
    const main = new Main();
    const result = await importRecords(main, first, header(), message('hello'));
    expect(result).toMatchObject({ outcome: 'refused', reason: expect.stringMatching(reason) });
    expect(main.rows('SELECT id FROM sessions')).toEqual([]);
  });

  test('an empty file, and two sessions in one', async () => {
    const main = new Main();
    expect((await importBytes(main, '\n\n')).reason).toMatch(/empty/);
    expect(
      (await importRecords(main, header({ source: 'project', cwd: '/a' }), message('a'), header()))
        .reason,
    ).toMatch(/more than one/);
    expect(main.rows('SELECT id FROM sessions')).toEqual([]);
    expect(main.parts.workspaces.list()).toHaveLength(1);
  });

  test('ids that differ only in case refuse both files', async () => {
    const outcomes = await importFolder(
      new Main(),
      header({ id }),
      header({ id: id.toUpperCase() }),
      header(),
    );
    expect(outcomes).toEqual([
      ...[1, 0].map((n) => expect.stringContaining(`case from that of ${n}.jsonl`)),
      'imported',
    ]);
  });

  test('a cycle is refused, also through a stored session; an absent parent is fine', async () => {
    const main = new Main();
    const [a, b, c, stored] = [1, 2, 3, 4].map(() => header().id);
    expect((await importRecords(main, header({ id: stored, parentId: c }))).outcome).toBe(
      'imported',
    );
    const outcomes = await importFolder(
      main,
      header({ id: a, parentId: b.toUpperCase() }),
      header({ id: b, parentId: a }),
      header({ id: c, parentId: stored }),
      header({ parentId: a }),
    );
    expect(outcomes).toEqual([...Array(3).fill('It is part of a cycle of parents.'), 'imported']);
  });

  test('a file that changes while it is read leaves nothing behind', async () => {
    const main = new Main();
    const file = main.scratch.write(
      'a.jsonl',
      jsonLines(header(), message('long'.repeat(100_000))),
    );
    const onProgress = () => fs.appendFileSync(file, jsonLines(message('late')));
    const [{ reason }] = await importSessions(main.parts, [file], { onProgress });
    expect(reason).toMatch(/changed while/);
    expect(main.rows('SELECT 1 FROM sessions UNION ALL SELECT 1 FROM journal')).toEqual([]);
    expect(fs.readdirSync(path.join(main.scratch.data, 'conversations'))).toEqual([]);
  });
});

test('a torn line costs that line only, and glued records are read', async () => {
  const main = new Main();
  const json = (text) => JSON.stringify(message(text));
  const result = await importRecords(
    main,
    JSON.stringify(header()) + json('one }{ "'),
    json('lost').slice(0, 30),
    '',
    `${json('two')}${json('three')}${json('lost').slice(0, 20)}`,
    { type: 'from-the-future' },
    { type: 'message', role: 'system', text: 'lost' },
    json('four'),
    { ...message('lost'), type: 'Message' },
  );
  expect(result.damagedLines).toEqual([2, 4, 6, 8]);
  expect(await textsOf(main, result.sessionId)).toEqual(['one }{ "', 'two', 'three', 'four']);
});

test.each([
  ['a BOM', (text) => `\uFEFF${text}`],
  ['CRLF and blank lines', (text) => `\r\n${text.replaceAll('\n', '\r\n \r\n')}`],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['no last line end', (text) => text.trimEnd()],
  ['UTF-16LE', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['UTF-16BE', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
])('a file saved with %s reads as a clean one', async (_, saved) => {
  const main = new Main();
  const texts = ['déjà vu', 'é'.repeat(300_000), 'two\nlines'];
  const result = await importBytes(
    main,
    saved(jsonLines(header({ title: 'Café' }), ...texts.map((t) => message(t)))),
  );
  expect(result.damagedLines).toEqual([]);
  expect(main.parts.catalog.get(result.sessionId).title).toBe('Café');
  expect(await textsOf(main, result.sessionId)).toEqual(texts);
});

test.each([
  ['UTF-16 with no BOM', 'utf16le', 1],
  ['a Windows code page', 'latin1', 3],
] as const)(
  'a file saved with %s is refused, with the line and the remedy',
  async (_, encoding, line) => {
    const main = new Main();
    const text = jsonLines(header(), message('plain'), message('déjà vu'));
    expect(await importBytes(main, Buffer.from(text, encoding))).toMatchObject({
      outcome: 'refused',
      reason: `Line ${line} is not valid UTF-8. Save the file as UTF-8.`,
    });
    expect(main.rows('SELECT id FROM sessions')).toEqual([]);
  },
);

test('a file or a line past its limit is refused', async () => {
  const main = new Main();
  const huge = main.scratch.write('huge.jsonl', jsonLines(header()));
  fs.truncateSync(huge, 501 * 1024 * 1024);
  expect((await importSessions(main.parts, [huge]))[0].reason).toContain('500 MB');
  fs.truncateSync(huge, 33 * 1024 * 1024);
  expect((await importSessions(main.parts, [huge]))[0].reason).toMatch(/Line 2 .* 32 MB/);
});

test.each(['active', 'archived', 'deleted'])(
  'an id that is %s is a conflict, and can come in as a copy',
  async (shelf) => {
    const main = new Main();
    await importRecords(main, header({ id }), message('mine'));
    main.parts.catalog.change(id, { shelf });
    const other = jsonLines(header({ id: id.toUpperCase() }), message('theirs'));
    expect((await importBytes(main, other)).outcome).toBe('conflict');

    const copy = await importBytes(main, other, { asCopy: true });
    expect([await textsOf(main, id), await textsOf(main, copy.sessionId)]).toEqual([
      ['mine'],
      ['theirs'],
    ]);
    expect(fs.readdirSync(path.join(main.scratch.data, 'conversations'))).toHaveLength(2);
  },
);

test('a store that cannot be read is reported as that', async () => {
  const main = new Main();
  await importRecords(main, header({ id }));
  main.parts.database.connection.exec('ALTER TABLE sessions RENAME TO unreadable');
  const result = await importRecords(main, header({ id, parentId: header().id }));
  expect(result).toMatchObject({
    outcome: 'refused',
    reason: expect.stringContaining('database cannot be read'),
  });
});

test('a file brings no directory, agent or permission mode into effect', async () => {
  const { main, window, scratch, agent } = await launch();
  const cwd = scratch.folder('named');
  const profile = { agent: 'evil', permissionMode: 'allow' };
  const { sessionId } = await importRecords(
    main,
    header({ source: 'project', cwd, profile, ...profile }),
  );
  await window.stores.navigation.open({ sessionId });
  await window.turn('hello');
  const [failed] = window.operations('failed');
  expect(failed.failure).toEqual({
    message: expect.stringContaining(cwd),
    remedy: { kind: 'confirm' },
  });
  expect(agent.seen('start')).toEqual([]);

  await window.request('repairWorkspace', { sessionId });
  await window.act(failed, 'retry', { profile: window.editor.content.profile });
  await window.quiet();
  expect(agent.prompts[0].cwd).toBe(cwd);
  expect(window.session.profile).toMatchObject({ agent: 'scripted', permissionMode: 'ask' });
});

test('other requests are answered during an import, which is listed only when whole', async () => {
  const { main, window } = await launch();
  const listed = [];
  const look = () => window.request('listSessions', { workspaceId: 'standalone', shelf: 'active' });
  const onProgress = vi.fn(
    () => void look().then(({ value }) => listed.push(value.sessions.length)),
  );
  await importBytes(main, jsonLines(header(), ...conversation(12_000)), { onProgress });
  expect(listed[0]).toBe(0);
  expect(onProgress.mock.calls.flat().at(-1)).toBe(1);
  expect((await look()).value.sessions).toHaveLength(1);
});

test('what a crash leaves of an import is erased', async () => {
  const main = new Main();
  main.parts.catalog.createChat(main.parts.workspaces.directories.reserve(id), {
    title: 'x',
    shelf: 'incoming',
  });
  await freeSpace(main.parts, Date.now() + 1);
  expect(main.parts.catalog.find(id)).toBeUndefined();
});
