import { expect, test } from 'vitest';
import { launchBuiltin } from '../../testing/builtin';
import { launch, until } from '../../testing/in-process';
import { isAlive } from '../../testing/scratch';

const asideIn = (window) => window.stores.asides.state.getState()[window.sessionId];

/** As Enter in the Composer does. Returns false if the text would be sent as a message. */
function enter({ main, window }, text: string) {
  window.editor.edit({ text, caret: text.length });
  const agent = main.parts.agents.setup().agents.find(({ id }) => id === window.profile.agent);
  return window.stores.asides.takeFrom(window.editor, agent);
}

test('a question is answered from the transcript while a turn runs, and leaves no trace', async () => {
  const launched = await launchBuiltin();
  const { main, server, window } = launched;
  const released = Promise.withResolvers();
  server.reply({ text: 'Counting ' }, { text: 'the pears' }, () => released.promise);
  await window.send('How many?');
  await until(() => window.texts('assistant').includes('Counting the pears'));

  server.reply({ call: 'shell', input: { command: 'echo ran' } }).reply({ text: 'It counts.' });
  enter(launched, '/btw what is it\ndoing?');
  expect(window.text).toBe('');
  await expect.poll(() => asideIn(window)).toMatchObject({ answer: 'It counts.' });
  expect(server.said('user').join()).toMatch(/How many\?[^]*Counting the pears[^]*it\ndoing\?/);
  expect(server.said('tool')).toEqual([expect.stringContaining('Permission was refused')]);
  expect(window.session.status).toBe('running');

  released.resolve();
  await window.turn('And now?');
  const kept = JSON.stringify([main.rows('SELECT * FROM journal'), server.requests.at(-1).body]);
  expect(kept).toContain('And now?');
  expect(kept).not.toMatch(/doing\?|It counts/);
});

test('a failed question returns to the Composer, but never over newer text', async () => {
  const launched = await launchBuiltin();
  const { server, window } = launched;
  await window.turn('go');
  const failure = {
    status: 'failed',
    question: 'why?',
    problem: expect.stringContaining('No credit'),
  };
  const refusal = { status: 400, message: 'No credit' };
  server.reply(refusal).reply(refusal);
  enter(launched, '/btw why?');
  await expect.poll(() => asideIn(window)).toMatchObject(failure);
  expect(window.text).toBe('/btw why?');

  const retrying = window.stores.asides.ask(window.editor, 'why?');
  window.type('Next');
  await retrying;
  expect([asideIn(window), window.text]).toMatchObject([failure, 'Next']);
});

test('an agent that Read only does not bind is never asked, and the text stays', async () => {
  const launched = await launch();
  const { agent, window } = launched;
  await window.turn('hello');
  expect(enter(launched, '/btwixt')).toBe(false);
  expect(enter(launched, '/btw why?')).toBe(true);
  expect(window.editor.state.getState().refusal).toContain('Read only cannot be enforced');
  expect(window.text).toBe('/btw why?');

  await window.stores.asides.ask(window.editor, 'why?');
  expect(asideIn(window).problem).toContain('Read only cannot be enforced');
  expect(agent.texts).toEqual(['hello']);
});

test('the copy ends when it is dismissed or replaced, or its window, its session or the app closes', async () => {
  const launched = await launch();
  const { main, agent, window } = launched;
  agent.plan({ name: '@agentclientprotocol/claude-agent-acp', permissionModes: {} });
  agent.plan({ otherwise: [[{ gate: 'never' }]] });
  agent.on('hello', { say: 'Hello.' });
  const startCopy = async (asker = window) => {
    const { length } = agent.prompts;
    enter({ main, window: asker }, '/btw why?');
    return (await until(() => agent.prompts[length])).pid;
  };
  await window.turn('hello');
  const { sessionId } = window;

  const replaced = await startCopy();
  const dismissed = await startCopy();
  await until(() => !isAlive(replaced));
  expect(isAlive(dismissed)).toBe(true);
  window.stores.asides.dismiss(sessionId);
  await until(() => !isAlive(dismissed));
  expect([asideIn(window), window.text]).toEqual([undefined, '']);

  const orphaned = await startCopy(await main.window(window.editor.id));
  main.audience.leave(main.audience.clients.at(-1));
  await until(() => !isAlive(orphaned));

  const deleted = await startCopy();
  await window.request('changeSessions', { sessionIds: [sessionId], change: { shelf: 'deleted' } });
  expect(isAlive(deleted)).toBe(false);

  await until(() => !window.sessionId);
  await window.turn('hello');
  const quit = await startCopy();
  await main.close();
  expect(isAlive(quit)).toBe(false);
});
