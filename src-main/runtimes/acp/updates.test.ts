import { expect, test } from 'vitest';
import { launch } from '../../../testing/in-process';

const text = (words: string) => ({ type: 'text', text: words });
const entries = [{ content: 'Dig', priority: 'high', status: 'pending' }];
const plan = (planId: string) => ({
  sessionUpdate: 'plan_update',
  plan: { type: 'items', planId, entries },
});
const chunk = (words: string, messageId?: string) => ({
  sessionUpdate: 'agent_message_chunk',
  content: text(words),
  messageId,
});

async function shownFor(...steps) {
  const { window, agent } = await launch();
  agent.on('go', ...steps);
  await window.turn('go');
  return window.items.slice(1);
}

test.each([
  {
    name: 'a new message id begins a new reply, and a missing one does not',
    updates: [chunk('one', 'a'), chunk(' more'), chunk('two', 'b')],
    shown: [{ text: 'one more' }, { text: 'two' }],
  },
  {
    name: 'an image in a reply is shown',
    updates: [{ ...chunk(''), content: { type: 'image', mimeType: 'image/png', data: 'AAAA' } }],
    shown: [{ type: 'image', data: 'AAAA' }],
  },
  {
    name: 'plans are kept apart by id, and one can be removed',
    updates: [plan('a'), plan('b'), { sessionUpdate: 'plan_removed', planId: 'a' }],
    shown: [{ type: 'plan', steps: [{ content: 'Dig' }] }],
  },
  {
    name: 'a plan in prose is shown',
    updates: [{ ...plan('a'), plan: { type: 'markdown', planId: 'a', content: '# Dig' } }],
    shown: [{ kind: 'plan', text: '# Dig' }],
  },
  {
    name: 'a failed compaction says why',
    updates: [
      {
        sessionUpdate: 'compaction_update',
        compactionId: 'c',
        status: 'failed',
        error: 'Too long',
      },
    ],
    shown: [{ kind: 'compaction', status: 'failed', text: 'Too long' }],
  },
  {
    name: 'a notice of an unknown severity is information',
    updates: [{ sessionUpdate: 'notice', severity: '_hint', title: 'Tip', description: 'Prune' }],
    shown: [{ severity: 'info', text: 'Tip\nPrune' }],
  },
  {
    name: 'a malformed update does not end the turn',
    updates: [
      { sessionUpdate: 'tool_call' },
      { sessionUpdate: 'agent_message_chunk' },
      chunk('ok'),
    ],
    shown: [{ type: 'assistant', text: 'ok' }],
  },
])('$name', async ({ updates, shown }) => {
  expect(await shownFor(...updates.map((update) => ({ update })))).toMatchObject(shown);
});

test('a subagent’s tools are shown, but its thoughts and plans are not taken for the agent’s', async () => {
  const updates = [
    { sessionUpdate: 'agent_thought_chunk', content: text('hmm') },
    { sessionUpdate: 'plan', entries },
    { sessionUpdate: 'tool_call', toolCallId: 't', title: 'Search', status: 'completed' },
    chunk('found it'),
  ];
  expect(await shownFor(...updates.map((update) => ({ update, about: 'child' })))).toMatchObject([
    { type: 'tool', title: 'Search' },
    { kind: 'subagent', text: 'found it' },
  ]);
});

test('a title and usage that come after the answer still apply', async () => {
  const { window, agent } = await launch();
  const late = [
    { gate: 'late' },
    { update: { sessionUpdate: 'usage_update', used: 5, size: 10 } },
    { update: { sessionUpdate: 'session_info_update', title: 'Named late' } },
  ];
  agent.on('go', { say: 'done' }, { later: late });
  await window.turn('go');
  agent.open('late');
  await expect
    .poll(() => window.session)
    .toMatchObject({ title: 'Named late', status: 'idle', usage: { used: 5, cost: null } });
});
