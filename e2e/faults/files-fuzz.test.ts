import { createHash, randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { emptyToolCall } from '#contract/transcript';
import { importSessions } from '../../src-main/library/transfer/import';
import { settingsSchema } from '../../src-main/settings/settings-schema';
import { launch } from '../../testing/in-process';
import { Random } from '../../testing/random';
import { expectSound, fuzz, mutated, torn } from './fuzz';

const slip =
  /Cannot read|is not a function|not iterable|Maximum call stack|SQLITE|Holdfast’s database|Invalid/;

function sessionRecords(cwd: string) {
  const sha256 = createHash('sha256').update('notes').digest('hex');
  const content = { kind: 'text', sha256, size: 5, mimeType: 'text/plain' };
  const diffs = [{ path: 'a', oldText: '1', newText: '2' }];
  const items = [
    { ...emptyToolCall, type: 'tool', diffs },
    { type: 'plan', steps: [{ content: 'step', status: 'pending' }] },
    { type: 'task', kind: 'subagent', title: 'Look', status: 'in_progress', text: '' },
    { type: 'ending', outcome: 'stopped', text: '' },
  ];
  const times = { createdAt: '2026-12-01T09:00:00Z', updatedAt: '2026-12-02T09:00:00Z' };
  return [
    {
      type: 'session',
      format: 1,
      id: randomUUID(),
      parentId: randomUUID(),
      ...times,
      source: 'project',
      cwd,
      title: 'Notes',
    },
    { type: 'chunk', sha256, isLast: true, base64: btoa('notes') },
    { type: 'message', role: 'user', text: 'Hé', attachments: [{ name: 'notes.txt', content }] },
    { type: 'message', role: 'assistant', text: 'Hello' },
    ...items.map((item) => ({ type: 'item', item })),
  ];
}

test('a damaged session file is imported or refused, and what came in can be used', async () => {
  const { main, window, scratch } = await launch();
  const random = new Random(fuzz.seed);
  main.desktop.chooseNewFile = async () => `${scratch.root}/exported`;
  const imported = [];

  for (let round = 0; round < 150 * fuzz.scale; round++) {
    const records = sessionRecords(scratch.project).map((record) =>
      random.below(3) === 0 ? mutated(record, random) : record,
    );
    const text = `\ufeff${records.map((record) => JSON.stringify(record)).join('\n')}`;
    const bytes = Buffer.from(text, random.pick(['utf8', 'utf8', 'utf16le']));
    const file = scratch.write('fuzzed.jsonl', random.below(2) ? torn(bytes, random) : bytes);

    const [{ outcome, reason, sessionId }] = await importSessions(main.parts, [file]);
    if (outcome !== 'imported') {
      expect(reason).toMatch(/\S/);
      expect(reason).not.toMatch(slip);
      continue;
    }
    imported.push(sessionId);
    const format = random.pick(['markdown', 'jsonl']);
    for (const name of ['readSession', 'exportSession']) {
      expect(await window.request(name, { sessionId, format })).toMatchObject({ ok: true });
    }
  }
  expect(imported.length).toBeGreaterThan(30);
  expect(main.rows('SELECT id FROM sessions')).toHaveLength(imported.length);
  expect(await window.request('searchSessions', { query: 'hello' })).toMatchObject({ ok: true });
  expect(main.logged).toEqual([]);
  await expectSound(await main.restart());
});

/** Nothing is started or contacted while these are in force. */
const settings = {
  defaultAgent: 'mine',
  agents: { mine: { name: 'Mine', command: 'true', args: ['--acp'], env: { A: 'b' } } },
  defaultModel: 'local/m',
  providers: { local: { api: 'openai', baseUrl: 'http://127.0.0.1/v1', models: [{ id: 'm' }] } },
  mcpServers: { docs: { command: 'true', args: [], env: {} } },
  ssh: { args: ['-v'] },
  permissionMode: 'ask',
  theme: 'dark',
};

test('whatever the settings file holds, the settings are usable and a mistake is reported', async () => {
  const { main, scratch } = await launch();
  const random = new Random(fuzz.seed);
  const client = main.audience.join(-1, null, (event) => structuredClone(event));
  const nested = (open: string, close: string) => open.repeat(20_000) + close.repeat(20_000);
  const texts = [`{"ssh":${nested('[', ']')}}`, nested('{"a":', '}'), '/*', '\0', '[]'];
  for (let round = 0; round < 400 * fuzz.scale; round++) {
    const value = mutated(random.below(2) ? mutated(settings, random) : settings, random);
    const bytes = Buffer.from(`// Mine\n${JSON.stringify(value)?.replaceAll(',', ',\r\n')}`);
    texts.push(random.below(3) === 0 ? torn(bytes, random) : bytes);
  }

  for (const text of texts) {
    scratch.write('data/settings.json', text);
    main.parts.settings.refresh();
    const { current, problems } = main.parts.settings;
    expect(settingsSchema.safeParse(current).success).toBe(true);
    for (const problem of problems) {
      expect(problem).toMatch(/^settings\.json(, line \d+| could not be read)/);
    }
    for (const name of ['start', 'readSettings']) {
      expect(await main.route(client, name, {})).toMatchObject({ ok: true });
    }
    if (random.below(8) > 0 || typeof text === 'string') continue;
    const key = random.pick([['theme'], ['agents', 'mine', 'name']]);
    const { reason } = await main.route(client, 'changeSetting', { key, value: 'light' });
    expect([undefined, 'invalid']).toContain(reason);
  }
  expect(main.logged).toEqual([]);
  await expectSound(await main.restart());
});
