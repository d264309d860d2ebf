import { commitAll, sh } from '../testing/folders';
import { expect, test } from './support/app';
import { longPlan, openCrowdedSession } from './support/frame-tour';

const answers = (agent) => agent.seen('answer').map(({ result }) => result.outcome.optionId);

async function fromPalette(app, words: string) {
  await app.page.keyboard.press('Control+K');
  await app.page.keyboard.type(words);
  await expect(app.dialog.getByRole('option').first()).toContainText(words);
  await app.page.keyboard.press('Enter');
}

test('a task goes from a plan to a commit by keyboard alone', async ({
  holdfast,
  scratch,
  agent,
}) => {
  sh(scratch, `echo pear > fruit; ${commitAll}`);
  sh(scratch, 'git config user.name Tester; git config user.email tester@example.com');
  const plan = { kind: 'switch_mode', rawInput: { plan: longPlan } };
  const story = Array.from({ length: 60 }, (_, at) => `Paragraph ${at}.`).join('\n\n');
  agent.on(
    'plan it',
    { permission: plan },
    { permission: { toolCallId: 'rm', kind: 'execute', title: 'rm fruit' } },
  );
  agent.on('keep the fruit', { say: story }, { untilCancelled: true });
  const app = await holdfast.openProject();
  await app.resize(800, 600);
  const { keyboard } = app.page;
  const items = app.page.getByRole('menuitemradio');

  await test.step('the pickers', async () => {
    await keyboard.press('Control+Shift+P');
    await expect(app.button('Mode: plan')).toBeVisible();
    await keyboard.press('Control+Shift+O');
    await expect(items.first()).toBeFocused();
    await keyboard.press('ArrowDown');
    await expect(items.nth(1)).toBeFocused();
    await keyboard.press('Enter');
    await expect(app.message).toBeFocused();
    await fromPalette(app, 'Effort: high');
    await fromPalette(app, 'Choose the permissions');
    await expect(items.first()).toBeFocused();
    await keyboard.press('Escape');
    await expect(app.message).toBeFocused();
  });

  await test.step('a plan is read and approved, and a command is rejected with a reason', async () => {
    await keyboard.type('plan it\n');
    await expect(app.button('allow once')).toBeEnabled();
    expect(agent.prompts[0].options).toMatchObject({
      mode: 'plan',
      model: 'large',
      thought_level: 'high',
    });
    expect((await app.permission.boundingBox()).height).toBeGreaterThan(450);
    await keyboard.press('Control+Shift+J');
    await keyboard.press('Enter');
    await keyboard.press('Tab');
    await expect(app.button('allow once')).toBeFocused();
    await keyboard.press('Enter');

    await expect(app.permission).toContainText('rm fruit');
    expect((await app.transcript.boundingBox()).height).toBeGreaterThanOrEqual(300);
    await keyboard.press('Control+Shift+R');
    await keyboard.type('keep the fruit\n');
    await expect(app.transcript.getByText('Paragraph 59.')).toBeInViewport();
    expect(answers(agent)).toEqual(['allow_once', 'reject_once']);
  });

  await test.step('Page Up scrolls the conversation, and Esc in the panel stops nothing', async () => {
    await keyboard.press('PageUp');
    await expect(app.button('Go to the end')).toBeVisible();
    await expect(app.message).toBeFocused();

    scratch.write('orchard/fruit', 'plum\n');
    await fromPalette(app, 'Changes: Uncommitted');
    await expect(app.diffs).toBeFocused();
    await keyboard.press('Escape');
    await fromPalette(app, 'View options: Side by side');
    await fromPalette(app, 'Close the panel');
    await expect(app.message).toBeFocused();
    await expect(app.status).toHaveText('Running');
    await keyboard.press('Escape');
    await expect(app.status).toHaveText('Stopped');
  });

  await test.step('another session and back, and the commit', async () => {
    await keyboard.press('Control+N');
    await expect(app.transcript).toBeHidden();
    await keyboard.type('second\n');
    await expect(app.sessions).toHaveCount(2);
    await keyboard.press('Control+2');
    await expect(app.page.getByRole('heading', { level: 1 })).toHaveText('plan it');
    await fromPalette(app, 'Commit');
    await expect(app.field('Commit message')).toBeFocused();
    await keyboard.press('Control+A');
    await keyboard.type('Plant plums');
    await keyboard.press('Control+Enter');
    await expect.poll(() => sh(scratch, 'git log -1 --format=%s')).toBe('Plant plums\n');
  });
});

test('the title and the status stay in the header, and what gives way is in its menu', async ({
  holdfast,
  scratch,
  agent,
}) => {
  const app = await openCrowdedSession({ holdfast, scratch, agent });
  const title = app.page.getByRole('heading', { level: 1 });
  await app.button('Changes').click();
  for (const [width, height] of [
    [1280, 820],
    [1000, 700],
    [800, 600],
    [640, 600],
  ]) {
    await app.resize(width, height);
    await expect.poll(async () => (await title.boundingBox()).width).toBeGreaterThanOrEqual(150);
    await expect(app.status).toBeInViewport({ ratio: 1 });
    await expect(app.page.getByRole('status', { name: 'Check' })).toHaveText('Passed');
  }

  await expect(app.button('Terminal')).toBeHidden();
  await app.button('Actions').press('Enter');
  await expect(app.page.getByRole('menuitem').first()).toBeFocused();
  await expect(app.page.getByRole('menu')).toContainText('Context 42%');
  await app.choose('Terminal');
  await expect(app.terminal).toBeHidden();
});

test('Holdfast’s own commands cannot be sent later or queued', async ({ holdfast, agent }) => {
  agent.on('work', { say: 'working' }, { gate: 'done' });
  const app = await holdfast.openProject();
  await app.turn('first');
  for (const text of ['/btw why?', '/undo']) {
    await app.message.fill(text);
    await fromPalette(app, 'Send later');
    await expect(app.page.getByRole('main')).toContainText(`${text.split(' ')[0]} runs at once`);
    await expect(app.dialog).toBeHidden();
    await expect(app.message).toHaveValue(text);
  }

  await app.send('work');
  await app.send('queued');
  await app.queue.getByRole('button', { name: 'Edit' }).click();
  await app.queue.getByRole('textbox').fill('/btw why?');
  await app.queue.getByRole('button', { name: 'Save' }).click();
  await expect(app.queue.getByRole('alert')).toContainText('/btw runs at once');
  await app.queue.getByRole('button', { name: 'Cancel' }).click();
  agent.open('done');
  await expect(app.transcript).toContainText('echo: queued');
});

test('the palette acts on the session that is behind it, also after Ctrl+Tab', async ({
  holdfast,
}) => {
  const app = await holdfast.openProject();
  const { keyboard } = app.page;
  await app.turn('first');
  await keyboard.press('Control+N');
  await expect(app.transcript).toBeHidden();
  await app.turn('second');

  await keyboard.press('Control+K');
  await expect(app.dialog.getByRole('option').first()).toBeVisible();
  await keyboard.press('Control+Tab');
  await expect(app.page.locator('h1')).toHaveText('first');
  await keyboard.type('Permissions: Read only');
  await expect(app.dialog.getByRole('option').first()).toContainText('Permissions: Read only');
  await keyboard.press('Enter');
  await expect(app.button('Permissions: Read only')).toBeVisible();
});

test('in a small window, the terminal gives way to the command that a request asks about', async ({
  holdfast,
  agent,
}) => {
  const rawInput = { command: 'rm fruit' };
  agent.on('tidy', { permission: { toolCallId: 'rm', kind: 'execute', title: 'Tidy', rawInput } });
  const app = await holdfast.openProject();
  await app.resize(800, 600);
  await app.send('tidy');
  await app.page.keyboard.press('Control+Shift+E');
  await expect(app.files.locator('input:focus')).toBeVisible();
  await app.tryTerminal();
  await app.message.fill('A follow-up\nof three\nlines');
  await expect(app.permission.getByText('rm fruit')).toBeInViewport({ ratio: 1 });
});
