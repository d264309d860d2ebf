import { expect, test } from 'vitest';
import { commitAll, sh } from '../../../testing/folders';
import { until } from '../../../testing/in-process';
import { apply, cardsIn, launchIn, turnAt, turnWithPause } from '../../../testing/undo';

const list = `seq -f 'line %g' 30 > list; echo old > gone; echo 'local*' > .gitignore; ${commitAll}`;

/** What Holdfast put before the user's last message. */
const briefingOf = ({ prompts }) =>
  prompts
    .at(-1)
    .prompt.flatMap(({ text }) => (text.startsWith('<context>') ? text : []))
    .join('');

test('the agent is told once what others changed during its last turn and after it', async () => {
  const launched = await launchIn(list);
  const { scratch, window, agent } = launched;
  await turnWithPause(launched, [{ command: 'touch own' }], () =>
    sh(scratch, 'echo during > notes'),
  );
  sh(scratch, "sed -i 's/^line 25$/user/' list; rm gone");
  await window.turn('next');

  for (const part of ['notes (created)', '+during', 'gone (deleted)', '-line 25\n+user']) {
    expect(briefingOf(agent)).toContain(part);
  }
  expect(briefingOf(agent)).not.toContain('own');
  await window.turn('and next');
  expect(briefingOf(agent)).toBe('');
});

test('secrets, ignored files and long diffs are named without their contents', async () => {
  const { scratch, window, agent } = await launchIn(list);
  await window.turn('first');
  sh(scratch, 'echo hunter2 | tee .env local.json > deploy.pem; seq 900000 909000 > long');
  await window.turn('next');
  for (const name of ['.env', 'local.json', 'deploy.pem', 'long']) {
    expect(briefingOf(agent)).toContain(`${name} (created)`);
  }
  expect(briefingOf(agent)).not.toMatch(/hunter2|900000/);
});

test('the agent hears of an undo once', async () => {
  const { window, agent } = await launchIn(list);
  agent.on('go', { command: 'touch made' });
  await window.turn('go');
  await apply(window, turnAt(window, 'undo'));
  await window.turn('next');
  await window.turn('and next');
  const told = agent.prompts.map((prompt) => /undid .*\\nmade/.test(JSON.stringify(prompt)));
  expect(told).toEqual([false, true, false]);
});

test('when a turn takes back the user’s lines, Keep mine restores them and leaves its other work', async () => {
  const { scratch, window, agent, read } = await launchIn(list);
  const remembered = read('list');
  await window.turn('first');
  sh(scratch, "sed -i 's/^line 25$/user/; /^line 10$/a inserted' list");
  const mine = read('list');
  agent.on('go', { edit: 'list', from: null, to: remembered.replace('line 2\n', 'agent\n') });
  await window.turn('go');
  expect(cardsIn(window)).toMatchObject([{ takenBack: ['list'] }]);

  window.stores.undoing.keepMine(cardsIn(window)[0].turnId);
  await until(() => !cardsIn(window)[0].takenBack);
  expect(read('list')).toBe(mine.replace('line 2\n', 'agent\n'));
});

test('a turn that builds on the user’s lines, or takes back another turn’s, is not marked', async () => {
  const { scratch, window, agent } = await launchIn(list);
  await window.turn('first');
  sh(scratch, "sed -i 's/^line 25$/user/' list");
  await window.turn("!sed -i 's/^line 5$/shell/' list");
  agent.on('go', { command: "sed -i 's/^user$/user, improved/; s/^shell$/line 5/' list" });
  await window.turn('go');
  expect(cardsIn(window).map(({ takenBack }) => takenBack)).toEqual([undefined, undefined]);
});
