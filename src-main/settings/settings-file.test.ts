import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchForTest } from '../../testing/in-process';
import { agentDefinitions } from '../agents/agent-definitions';
import { SettingsFile } from './settings-file';

function open(content: string | Buffer) {
  const scratch = scratchForTest();
  scratch.write('data/settings.json', content);
  const settings = new SettingsFile(scratch.data, vi.fn());
  onTestFinished(() => settings.close());
  return settings;
}

const clean = '{\n  // mine\n  "theme": "dark",\n  "agents": { "é": { "command": "x", }, },\n}\n';

test.each([
  ['a BOM and CRLF', Buffer.from(`\ufeff${clean.replaceAll('\n', '\r\n')}`)],
  ['UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le')],
  ['CR line ends', clean.replaceAll('\n', '\r')],
])('a file with %s reads as a clean one does', (_, content) => {
  const settings = open(content);
  expect(settings.problems).toEqual([]);
  expect(settings.current).toEqual({ ...open(clean).current, theme: 'dark' });
});

test.each([
  ['UTF-16 with no BOM', 'utf16le', 1],
  ['Windows-1252', 'latin1', 4],
] as const)(
  'a file in %s is not guessed at, and its message names the line',
  (_, encoding, line) => {
    expect(open(Buffer.from(clean, encoding)).problems).toEqual([
      `settings.json could not be read: Line ${line} is not valid UTF-8. Save the file as UTF-8.`,
    ]);
  },
);

test('a mistake is reported with its line and key, and costs only that entry', () => {
  const settings = open(
    '{\n"theme": "dark",\n"sendKey": "tab",\n"agents": {"a": {"args": [1]}, "b": {}},\n"colour": 1\n}',
  );
  expect(settings.problems).toEqual(
    expect.arrayContaining(
      [/line 3, “sendKey”/, /line 4, “agents.a.args.0”/, /line 5, “colour”/].map((text) =>
        expect.stringMatching(text),
      ),
    ),
  );
  expect(settings.current.theme).toBe('dark');
  expect(Object.keys(settings.current.agents)).toEqual(['b']);
});

test('while the file is not JSON, the last good settings hold and it is left alone', async () => {
  const settings = open(clean);
  const broken = '{\n"theme": "light"\n"sendKey": "enter"}';
  fs.writeFileSync(settings.path, broken);
  await expect.poll(() => settings.problems).toEqual([expect.stringMatching(/line 3.*comma/)]);
  expect(settings.current.theme).toBe('dark');
  await expect(settings.change(['theme'], 'system')).rejects.toThrow('line 3');
  expect(fs.readFileSync(settings.path, 'utf8')).toBe(broken);
});

test('a change keeps the comments, and a wrong one is refused', async () => {
  const settings = open(clean);
  await settings.change(['theme'], 'light');
  await expect(settings.change(['theme'], 'pink')).rejects.toThrow('theme');
  expect(fs.readFileSync(settings.path, 'utf8')).toBe(clean.replace('dark', 'light'));
});

test('an entry with a known id overrides that agent', () => {
  const { current } = open(
    '{"agents": {"opencode": {"env": {"A": "1"}}, "qwen": {"command": "mine"}}}',
  );
  const byId = Object.fromEntries(agentDefinitions(current).map((agent) => [agent.id, agent]));
  expect(byId.opencode).toMatchObject({ command: 'opencode', args: ['acp'], env: { A: '1' } });
  expect(byId.qwen).toMatchObject({
    name: 'Qwen Code',
    command: 'mine',
    args: [],
    installCommand: null,
  });
});

test.each([
  ['"defaultAgent": "claud"', /line 2, “defaultAgent”.*no agent “claud”.*claude/],
  ['"defaultModel": "loca/m"', /line 2, “defaultModel”.*no provider “loca”.*local/],
  ['"defaultModel": "local/n"', /line 2, “defaultModel”.*no model “n”/],
])('a misspelt %s is reported with its line', (entry, problem) => {
  const local = { baseUrl: 'http://127.0.0.1:1/v1', models: [{ id: 'm' }] };
  const { problems } = open(`{\n${entry},\n"providers": ${JSON.stringify({ local })}}`);
  expect(problems).toEqual([expect.stringMatching(problem)]);
});
