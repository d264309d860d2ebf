import { randomUUID } from 'node:crypto';
import { until } from '../../testing/in-process';

const tool = { sessionUpdate: 'tool_call', toolCallId: 't', title: 'Work', status: 'in_progress' };

async function type(window, ...keys: string[]) {
  for (const key of keys) {
    window.type(key);
    await window.editor.flush();
  }
}

/** What a user does. Each gets a window on a project, and calls `begin` once the scene is set. */
export const scenarios = {
  async 'first send'({ window, agent, begin }) {
    agent.on('FIRST SECOND', { say: 'one ' }, { update: tool }, { pause: 40 }, { say: 'two' });
    begin();
    await type(window, 'FIRST', ' SECOND');
    window.stores.attachments.addPaste(window.editor, 'a long paste');
    window.stores.attachments.addFiles(window.editor, [new File(['notes'], 'notes.txt')]);
    window.editor.send();
    await type(window, 'LATER');
    await window.quiet();
  },

  async 'first send in a chat'({ window, begin }) {
    await window.stores.navigation.newSession('standalone');
    begin();
    await window.turn('CHAT');
  },

  async 'follow-up'({ window, begin }) {
    await window.turn('FIRST');
    begin();
    await window.turn('SECOND');
  },

  async queue({ window, agent, begin }) {
    agent.on('FIRST', { say: 'working' }, { gate: 'queued' });
    await window.send('FIRST');
    await until(() => window.texts('assistant').length > 0);
    begin();
    await window.send('SECOND');
    await window.send('THIRD');
    await window.act(window.operations('queued')[1], 'move-up');
    agent.open('queued');
    await window.quiet();
  },

  async steering({ window, agent, begin }) {
    agent.plan({ steering: 'push' });
    agent.on('FIRST', { say: 'working' }, { gate: 'steered' });
    await window.send('FIRST');
    await until(() => window.texts('assistant').length > 0);
    begin();
    await window.send('SECOND', { steers: true });
    await until(() => agent.seen('steered').length > 0);
    agent.open('steered');
    await window.quiet();
  },

  async 'a wake-up'({ window, agent, begin }) {
    agent.plan({ reportsState: true });
    agent.on('FIRST', {
      wake: [{ say: 'awake' }, { update: tool }, { gate: 'queued' }],
      after: 'idle',
    });
    await window.turn('FIRST');
    begin();
    agent.open('idle');
    await until(() => window.texts('assistant').includes('awake'));
    await window.send('SECOND');
    agent.open('queued');
    await window.quiet();
  },

  async shell({ window, begin }) {
    begin();
    await window.turn('!echo COMMAND; sleep 0.05; echo done');
  },

  async Stop({ window, agent, begin }) {
    agent.on('FIRST', { update: tool }, { run: 'exec sleep 600' }, { untilCancelled: true });
    await window.send('FIRST');
    await until(() => window.items.length === 2);
    begin();
    await window.send('BEHIND');
    await window.stop();
    await window.turn('AFTER');
  },

  async 'retry with another profile'({ window, scratch, begin }) {
    scratch.settings({ agents: { missing: { command: 'no-such-agent' } } });
    const { profile } = window.editor.content;
    window.choose({ agent: 'missing' });
    begin();
    await window.turn('PRECIOUS');
    const other = { ...profile, agent: 'scripted', model: 'large' };
    await window.act(window.operations('failed')[0], 'retry', { profile: other });
    await window.quiet();
  },

  async discard({ window, begin }) {
    begin();
    await type(window, 'ASIDE');
    await window.stores.drafting.keepForLater(window.editor);
    await type(window, 'UNWANTED');
    await window.editor.askToDiscard()();
    await type(window, 'WANTED');
  },

  async fork({ window, begin }) {
    await window.turn('FIRST');
    await window.turn('SECOND');
    begin();
    await window.request('forkSession', { sessionId: window.sessionId, position: 1000 });
  },

  async import({ main, window, scratch, begin }) {
    const header = { type: 'session', format: 1, id: randomUUID(), source: 'standalone' };
    const messages = Array.from({ length: 450 }, (_, index) => ({
      type: 'message',
      role: index % 2 ? 'assistant' : 'user',
      text: `line ${index}`,
    }));
    const lines = [header, ...messages].map((record) => JSON.stringify(record));
    main.desktop.chooseSessionFiles = async () => [scratch.write('one.jsonl', lines.join('\n'))];
    begin();
    await window.request('importSessions');
  },
};
