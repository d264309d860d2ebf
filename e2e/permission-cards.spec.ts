import { expect, test } from './support/app';

const command = (line, more = {}) => ({
  permission: {
    toolCallId: line,
    kind: 'execute',
    title: line,
    rawInput: { command: line, ...more },
  },
  kinds: ['allow_always', 'reject_once', 'allow_once'],
});
const answers = (agent) => agent.seen('answer').map(({ result }) => result.outcome.optionId);

test('the keys answer the card in view, wherever the focus is, and never the next one', async ({
  holdfast,
  agent,
}) => {
  agent.on(
    'go',
    command('npm test', { description: 'Run the tests' }),
    command('rm -r build\nrm -r dist'),
  );
  const app = await holdfast.openProject();
  const { keyboard } = app.page;
  await app.send('go');
  await expect(app.permission).toHaveText('Run the testsnpm testallow oncereject onceallow always');
  const place = await app.button('allow once').boundingBox();
  await keyboard.type('y x Y X');

  await keyboard.press('Control+/');
  await expect(app.dialog).toBeVisible();
  await keyboard.press('Control+Shift+X');
  await keyboard.press('Escape');
  await expect(app.dialog).toBeHidden();

  // A second press, at the very moment at which the next card appears.
  await app.page.evaluate(() => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector('fieldset')?.textContent.includes('rm -r')) return;
      observer.disconnect();
      dispatchEvent(new KeyboardEvent('keydown', { key: 'Y', ctrlKey: true, shiftKey: true }));
    });
    observer.observe(document.body, { subtree: true, childList: true });
  });
  await app.page.getByRole('searchbox').press('Control+Shift+Y');
  await expect(app.permission).toContainText('rm -r build');
  await expect(app.button('allow once')).toBeEnabled();
  expect(await app.button('allow once').boundingBox()).toEqual(place);
  await keyboard.press('Control+Shift+X');

  await expect(app.status).toHaveText('Idle');
  expect(answers(agent)).toEqual(['allow_once', 'reject_once']);
  await expect(app.button(/^rm -r build/)).toContainText('Rejected');
  await expect(app.message).toHaveValue('y x Y X');
});

test('a first message can be in Plan, and its plan is read as Markdown and answered by no key', async ({
  holdfast,
  agent,
}) => {
  const plan = { kind: 'switch_mode', rawInput: { plan: '# Harvest\n\nPick **pears**.' } };
  agent.on('go', { permission: plan }, { moveTo: 'build' });
  const app = await holdfast.openProject();
  await app.pick('Mode', 'plan');
  await app.pick('Permissions', /^Allow all/);
  await app.send('go');
  await expect(app.permission.getByRole('heading', { name: 'Harvest' })).toBeVisible();
  await app.page.keyboard.press('Control+Shift+Y');
  await app.button('allow always').click();
  await expect(app.button('Mode: build')).toBeVisible();
  expect([agent.prompts[0].options.mode, answers(agent)]).toEqual(['plan', ['allow_always']]);

  await app.button('New session').click();
  await expect(app.button('Permissions: Ask')).toBeVisible();
});

test('where an agent cannot be steered, Steer is absent, and Alt+Enter queues and says why', async ({
  holdfast,
  agent,
}) => {
  agent.on('go', { say: 'Working' }, { untilCancelled: true });
  const app = await holdfast.openProject();
  await app.send('go');
  await expect(app.transcript.getByRole('article').last()).toHaveText('Working');
  await app.message.fill('faster');
  await app.message.press('Alt+Enter');
  await expect(app.queue).toContainText('faster');
  await expect(app.page.getByText('cannot take a message during a turn')).toBeVisible();
  await expect(app.button('Steer')).toHaveCount(0);
});
