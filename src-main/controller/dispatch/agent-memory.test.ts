import { expect, test } from 'vitest';
import { launch, until } from '../../../testing/in-process';
import { exportSession } from '../../library/transfer/export';
import { importSessions } from '../../library/transfer/import';

const wholeText = ({ prompt }) => prompt.map(({ text }) => text).join('');
const timesIn = (prompt, text) => wholeText(prompt).split(text).length - 1;

/** A relaunch after a kill that came between a message's leaving and any output. */
async function inDoubt(...earlier: string[]) {
  const { main, window, agent, scratch } = await launch();
  for (const text of earlier) await window.turn(text);
  agent.on('DOUBTFUL', { gate: 'never' });
  await window.send('DOUBTFUL');
  await until(() => agent.texts.includes('DOUBTFUL'));
  agent.plan({ scripts: {} });
  const back = await (await main.crash()).window(null);
  await back.quiet();
  return { window: back, agent, scratch, operation: back.operations('unknown')[0] };
}

test.each([false, true])(
  'a dismissed message never reaches the agent again (its session is lost: %s)',
  async (forgetful) => {
    const { window, agent, operation } = await inDoubt();
    agent.plan({ forgetful });
    await window.act(operation, 'dismiss');
    await window.turn('hello');
    expect(timesIn(agent.prompts[1], 'DOUBTFUL')).toBe(0);
  },
);

test.each([false, true])(
  'Send again puts it in a prompt once (its session is lost: %s)',
  async (forgetful) => {
    const { window, agent, operation } = await inDoubt();
    agent.plan({ forgetful });
    await window.act(operation, 'send-again');
    await window.quiet();
    expect(timesIn(agent.prompts[1], 'DOUBTFUL')).toBe(1);
  },
);

test('a message in doubt is left out for the agent of a fork, and of an imported copy', async () => {
  const { window, agent, scratch } = await inDoubt('CERTAIN');
  const { sessionId, main } = window;
  const file = `${scratch.root}/exported.jsonl`;
  await exportSession(main.parts, sessionId, 'jsonl', file);
  const [imported] = await importSessions(main.parts, [file], { asCopy: true });
  const { value: fork } = await window.request('forkSession', { sessionId, position: 1000 });

  for (const copyId of [fork.id, imported.sessionId]) {
    await window.stores.navigation.open({ sessionId: copyId });
    await window.turn('hello');
    expect(window.texts('user')).toEqual(['CERTAIN', 'DOUBTFUL', 'hello']);
    expect(wholeText(agent.prompts.at(-1))).toContain('User: CERTAIN');
    expect(timesIn(agent.prompts.at(-1), 'DOUBTFUL')).toBe(0);
  }
});

test('a briefing whose delivery is in doubt is not repeated, and a refused one is', async () => {
  const { window, agent, operation } = await inDoubt('hello', '!true FIRST');
  await window.act(operation, 'dismiss');
  await window.turn('!true SECOND');
  agent.on('refused', { error: 'No' });
  await window.turn('refused');
  await window.turn('last');
  const told = agent.prompts.map((prompt) => wholeText(prompt).match(/FIRST|SECOND/g));
  expect(told).toEqual([null, ['FIRST'], ['SECOND'], ['SECOND']]);
});

test('an agent is not told of a command that it ran itself', async () => {
  const { window, agent } = await launch();
  await window.turn('hello');
  await window.stores.navigation.newSession();
  await window.turn('/review');
  await window.turn('next');
  expect(wholeText(agent.prompts.at(-1))).toBe('next');
});

test('going from one agent to another and back resumes it, and tells it only what it missed', async () => {
  const { window, agent, scratch, main } = await launch();
  scratch.settings({ agents: { other: { ...agent.definition, name: 'Other' } } });
  main.parts.settings.refresh();
  for (const [id, text] of [
    ['scripted', 'one'],
    ['other', 'two'],
    ['scripted', 'three'],
    ['other', 'four'],
  ]) {
    window.choose({ agent: id });
    await window.turn(text);
  }

  const [one, two, three, four] = agent.prompts;
  expect([three.sessionId, four.sessionId]).toEqual([one.sessionId, two.sessionId]);
  expect([two, three, four].map((prompt) => wholeText(prompt).match(/User: \w+/g))).toEqual([
    ['User: one'],
    ['User: two'],
    ['User: three'],
  ]);
  expect(window.texts('notice').at(-1)).toBe(
    'Changed from Scripted to Other, which is told what it missed.',
  );
});

async function busyAtResume() {
  const { main, window, agent } = await launch();
  await window.turn('remember me');
  agent.plan({ reopenError: 'The session is busy' });
  const back = await (await main.restart()).window(null);
  await back.turn('again');
  const [failed] = back.operations('failed');
  expect(failed.failure).toEqual({
    message: expect.stringContaining('busy'),
    remedy: { kind: 'start-afresh' },
  });
  expect(agent.seen('session/new')).toHaveLength(1);
  const retry = async (more = {}) => {
    await back.act(failed, 'retry', { profile: back.editor.content.profile, ...more });
    await back.quiet();
    return agent.prompts;
  };
  return { agent, retry };
}

test('a resume that fails keeps the message and the record, and Retry resumes', async () => {
  const { agent, retry } = await busyAtResume();
  agent.plan({ reopenError: null });
  const [first, second] = await retry();
  expect([second.sessionId, wholeText(second)]).toEqual([first.sessionId, 'again']);
});

test('or the user gives the agent’s session up, and it starts from the transcript', async () => {
  const [first, second] = await (await busyAtResume()).retry({ startsAfresh: true });
  expect(second.sessionId).not.toBe(first.sessionId);
  expect(wholeText(second)).toMatch(/User: remember me.*again$/s);
});

test('each project has its own commands of an agent', async () => {
  const { main, window, scratch } = await launch();
  scratch.write('orchard/commands', 'harvest');
  await window.turn('hello');
  const orchard = window.editor;
  const meadow = await main.parts.workspaces.openProject(scratch.folder('meadow'));
  await window.stores.navigation.newSession(meadow.id);
  const namesIn = async (editor) =>
    (await window.stores.drafting.listCommands(editor, 'scripted')).map(({ name }) => name);

  expect(await namesIn(window.editor)).toEqual([]);
  await window.turn('hello');
  expect(await namesIn(window.editor)).toEqual(['review', 'init']);
  expect(await namesIn(orchard)).toEqual(['review', 'init', 'harvest']);
});
