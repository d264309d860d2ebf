import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { launch, Main, until } from '../../testing/in-process';
import { importRecords } from '../../testing/library';
import { conversation, header, message } from '../../testing/session-files';
import { folded } from '../transcript/search-index';
import { searchSessions } from './search';

const titlesFor = async (main, query) =>
  (await searchSessions(main.parts, query)).map(({ session }) => session.title);

test('it finds CJK text, parts of identifiers and any characters, as plain text', async () => {
  const main = new Main();
  const texts = {
    cjk: '明天去北京开会 そして東京',
    code: 'call parseHttpHeader(raw_input)',
    signs: 'say "NEAR" OR * {a:b} 100% -x ^',
    Ünïcode: 'ΟΔΥΣΣΕΑΣ 🍐',
  };
  for (const [title, text] of Object.entries(texts)) {
    await importRecords(main, header({ title }), message(text));
  }

  const expected = {
    cjk: ['北京', '会', '去北京开', '東京 明天'],
    code: ['httphead', 'w_in', 'r(', 'RAW parse'],
    signs: ['"NEAR"', 'OR', '*', '{a:b}', '%', '-x', '^', '"'],
    Ünïcode: ['ÜNÏ', 'οδυσσεας', '🍐'],
  };
  for (const [title, queries] of Object.entries(expected)) {
    for (const query of queries) {
      expect([query, await titlesFor(main, query)]).toEqual([query, [title]]);
    }
  }
  for (const query of ['京北', 'parse 北京', 'a*', '', '\0']) {
    expect(await titlesFor(main, query)).toEqual([]);
  }
});

test('it agrees with a plain substring search', async () => {
  const main = new Main();
  const letters = fc.constantFrom(...'abA"*\'(:日本🍐_-\\');
  const texts = fc.sample(fc.string({ unit: letters, minLength: 1, maxLength: 12 }), {
    seed: 6,
    numRuns: 30,
  });
  for (const [index, text] of texts.entries()) {
    await importRecords(main, header({ title: `${index}` }), message(text));
  }

  const property = fc.asyncProperty(
    fc.string({ unit: letters, minLength: 1, maxLength: 4 }),
    async (query) => {
      const holders = texts.flatMap((text, index) =>
        folded(text).includes(folded(query)) ? `${index}` : [],
      );
      expect((await titlesFor(main, query)).sort()).toEqual(holders.sort());
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 300 });
});

test('it follows a streaming reply, a new title, the archive and a delete', async () => {
  const { main, window, agent } = await launch();
  agent.on('go', { say: 'an early quince' }, { gate: 'rest' }, { say: ', a late medlar' });
  await window.send('go');
  await until(() => window.texts('assistant').length > 0);
  expect(await titlesFor(main, 'quince')).toEqual(['go']);
  agent.open('rest');
  await window.quiet();
  const [{ message: hit }] = await searchSessions(main.parts, 'medlar');
  expect(hit.snippet).toBe('an early quince, a late medlar');

  const change = (what) => window.stores.sessions.change([window.session], what);
  await change({ title: 'Harvest' });
  await change({ shelf: 'archived' });
  expect(await titlesFor(main, 'arves')).toEqual(['Harvest']);
  await change({ shelf: 'deleted' });
  expect([await titlesFor(main, 'arves'), await titlesFor(main, 'quince')]).toEqual([[], []]);
});

test('a hit opens a window around its message, which pages to the live end with no gap', async () => {
  const { main, window } = await launch();
  await importRecords(main, header(), ...conversation(400));
  const { transcript } = window.stores;
  const [hit] = await searchSessions(main.parts, '150.');
  await window.stores.finder.openHit(hit, '150.');
  await window.quiet();
  expect(window.items.map(({ text }) => text)).toContain('Message 150.');
  expect(transcript.state.getState()).toMatchObject({ hasEarlier: true, hasLater: true });

  const other = await main.window(window.editor.id);
  await other.turn('!echo live');
  while (transcript.state.getState().hasLater) await transcript.loadMore('after');
  while (transcript.state.getState().hasEarlier) await transcript.loadMore('before');
  expect(window.items.slice(0, 400).map(({ text }) => text)).toEqual(
    conversation(400).map(({ text }) => text),
  );
  expect(window.items.at(-1).output).toBe('live\n');
});

test(
  'with 20,000 sessions and 10,000 messages, start-up, opening and search scan no table',
  { timeout: 120_000 },
  async () => {
    const first = new Main();
    const { database, catalog, journal, index, workspaces } = first.parts;
    const project = await workspaces.openProject(first.scratch.project);
    database.transaction('written', () => {
      for (let number = 0; number < 20_000; number++) {
        catalog.createInProject(`s${number}`, project.id, {
          title: `Session ${number}`,
          createdAt: number,
        });
      }
      const items = conversation(10_000).map(({ text }) => ({
        type: 'item',
        body: { type: 'assistant', text },
      }));
      journal.append('s7', 's7', items);
    });
    await index.catchUp();
    await first.close();

    const prepare = vi.spyOn(Object.getPrototypeOf(database.connection), 'prepare');
    const main = new Main(first.scratch);
    const window = await main.window(null);
    await window.stores.library.loadMore(project.id);
    await window.stores.navigation.open({ sessionId: 'S7' });
    await window.quiet();
    await window.stores.transcript.loadMore('before');
    const { value: hits } = await window.request('searchSessions', { query: 'ssage 5000' });
    await window.stores.finder.openHit(hits[0], '5000');
    await window.quiet();
    expect(window.texts('assistant')).toContain('Message 5000.');
    expect((await window.request('searchSessions', { query: 'session' })).value).toHaveLength(50);
    await window.turn('!true');
    const statements = new Set(prepare.mock.calls.map(([sql]) => sql));
    prepare.mockRestore();

    const steps = [...statements]
      .filter((sql) => /^\s*(SELECT|UPDATE|DELETE|INSERT)/.test(sql))
      .flatMap((sql) => {
        const unbound = sql.replace(/\?|@\w+/g, "'1'");
        return main.rows(`EXPLAIN QUERY PLAN ${unbound}`).map(({ detail }) => ({ detail, sql }));
      });
    // These read all of something that is small however much is stored, or are a full-text match.
    const harmless =
      /workspaces_in_order|attachments_unsettled|turns_unended|change_sets_unclosed|unfinished_undos|SCAN terminals|VIRTUAL TABLE INDEX \d+:M/;
    expect(steps.length).toBeGreaterThan(30);
    expect(
      steps.filter(({ detail }) => /SCAN|TEMP B-TREE/.test(detail) && !harmless.test(detail)),
    ).toEqual([]);
  },
);

test('it finds a session by a command that it ran and by a file that it changed', async () => {
  const { main, window, agent } = await launch();
  const call = { sessionUpdate: 'tool_call', toolCallId: 't', title: 'Run', kind: 'execute' };
  agent.on('go', { update: { ...call, rawInput: { command: 'npm run harvest' } } });
  await window.turn('go');
  await window.turn('!touch $(echo bas)ket.ts');
  for (const query of ['run harvest', 'basket.ts']) {
    expect(await titlesFor(main, query)).toEqual(['go']);
  }
});
