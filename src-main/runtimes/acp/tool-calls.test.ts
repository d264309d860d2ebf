// Each case is the gist of what a real agent sends for one tool call.
import { expect, test } from 'vitest';
import { launch, until } from '../../../testing/in-process';

const words = (text: string) => [{ type: 'content', content: { type: 'text', text } }];
const diff = { type: 'diff', path: '/trees', oldText: 'quince', newText: 'medlar' };
const streamed = (data: string) => ({ terminal_output_delta: { data } });

test.each([
  {
    name: 'a description is not taken for output',
    from: '@agentclientprotocol/claude-agent-acp',
    updates: [{ rawInput: { command: 'ls', description: 'List' }, content: words('List') }],
    shown: { input: 'ls', output: '' },
  },
  {
    name: 'a fence around the whole output is removed',
    updates: [{ content: words('```console\none\ntwo\n```') }],
    shown: { output: 'one\ntwo' },
  },
  {
    name: 'fences inside the output stay',
    updates: [{ content: words('```\none\n```\nand\n```\ntwo\n```') }],
    shown: { output: '```\none\n```\nand\n```\ntwo\n```' },
  },
  {
    name: 'a title that lacks the command’s first word is made whole',
    from: '@agentclientprotocol/codex-acp',
    updates: [{ title: 'count.sh', rawInput: { command: 'sh count.sh' } }],
    shown: { title: 'sh count.sh' },
  },
  {
    name: 'one agent’s quirks are not applied to another',
    from: 'OpenCode',
    updates: [
      {
        title: 'count.sh',
        rawInput: { command: 'sh count.sh', description: 'ok' },
        content: words('ok'),
      },
    ],
    shown: { title: 'count.sh', output: 'ok' },
  },
  {
    name: 'a command given as words is quoted as a shell would need it',
    updates: [{ rawInput: { command: ['rm', "it's mine"] } }],
    shown: { input: `rm 'it'\\''s mine'` },
  },
  {
    name: 'a command that is called completed shows its failing exit code',
    updates: [{ status: 'completed', rawOutput: { output: 'no', metadata: { exit: 3 } } }],
    shown: { output: 'no', exitCode: 3 },
  },
  {
    name: 'output that is streamed in the metadata adds up',
    updates: [{ _meta: streamed('one ') }, { status: 'completed', _meta: streamed('two') }],
    shown: { output: 'one two', status: 'completed' },
  },
  {
    name: 'a raw result does not replace streamed output',
    updates: [{ _meta: streamed('pears') }, { status: 'completed', rawOutput: { exit_code: 0 } }],
    shown: { output: 'pears', exitCode: null },
  },
  {
    name: 'a raw result does not repeat a diff',
    updates: [{ content: [diff], rawOutput: { newContent: 'medlar' } }],
    shown: { output: '', diffs: [{ oldText: 'quince', newText: 'medlar' }], paths: ['/trees'] },
  },
  {
    name: 'a raw result is shown when there is nothing else',
    updates: [{ rawOutput: { count: 2 } }],
    shown: { output: '{\n  "count": 2\n}' },
  },
])('$name', async ({ from, updates, shown }) => {
  const { window, agent } = await launch();
  agent.plan({ name: from });
  const steps = [
    { sessionUpdate: 'tool_call', title: 'Tool' },
    ...updates.map((update) => ({ sessionUpdate: 'tool_call_update', ...update })),
  ];
  agent.on('go', ...steps.map((update) => ({ update: { toolCallId: 't', ...update } })));
  await window.turn('go');
  expect(window.items.slice(1)).toMatchObject([shown]);
});

test('a permission request carries its diff, and is there again in a reloaded window', async () => {
  const { main, window, agent } = await launch();
  agent.on('go', { permission: { kind: 'edit', content: [diff] } });
  await window.send('go');
  await window.status('waiting');

  const reloaded = await main.window(window.editor.id);
  const { tool } = await until(() => reloaded.activity.asks[0]);
  expect(tool.diffs).toEqual([{ path: '/trees', oldText: 'quince', newText: 'medlar' }]);
  await reloaded.answer({ kind: 'option', optionId: 'reject_once' });
  await window.quiet();
  expect(agent.seen('answer')[0].result.outcome.optionId).toBe('reject_once');
});
