import { commitAll, sh } from '../../testing/folders';
import { expect } from './app';

export const longPlan = [
  '# Cap the cost of a turn',
  ...Array.from(
    { length: 14 },
    (_, at) => `${at + 1}. Change \`src/step-${at + 1}.ts\` and test it.`,
  ),
].join('\n');

/** Opens a session in a worktree whose header has everything: usage, a check, a Run command and its port. */
export async function openCrowdedSession({ holdfast, scratch, agent }) {
  const run = { dev: 'python3 -u -m http.server 0 --bind 127.0.0.1' };
  scratch.settings({ projects: { [scratch.project]: { run, check: 'true', worktree: true } } });
  sh(scratch, `echo pear > fruit; ${commitAll}`);
  const title = 'Look into why the nightly harvest report is wrong';
  const usage = {
    sessionUpdate: 'usage_update',
    used: 84_000,
    size: 200_000,
    cost: { amount: 1.42, currency: 'USD' },
  };
  agent.on(title, { update: usage }, { say: 'The report counts each crate twice.' });
  const app = await holdfast.openProject();
  await app.send(title);
  await expect(app.transcript).toContainText('each crate twice');
  await app.send('!echo plum >> fruit');
  await expect(app.changes).toBeVisible();
  await app.button('Run check').click();
  await expect(app.page.getByRole('status', { name: 'Check' })).toHaveText('Passed');
  await app.button('Run').click();
  await expect(app.button(/^Preview localhost/)).toBeVisible();
  return app;
}

/** The header, the Composer and waiting cards, with the terminal and the panel competing for room. */
export async function frameTour(fixtures, visit) {
  const { agent } = fixtures;
  const app = await openCrowdedSession(fixtures);
  await visit(app, 'frame');
  await app.button('Changes').click();
  await expect(app.diffs).toContainText('plum');
  await visit(app, 'frame-panel');
  await app.button('Actions').click();
  await expect(app.page.getByRole('menu')).toBeVisible();
  await visit(app, 'frame-menu');
  await app.page.keyboard.press('Escape');

  const plan = { kind: 'switch_mode', rawInput: { plan: longPlan } };
  const command = {
    toolCallId: 'test',
    kind: 'execute',
    title: 'npm test',
    rawInput: { command: 'npm test' },
  };
  agent.on('Plan the fix', { permission: command }, { permission: plan });
  await app.send('Plan the fix');
  await expect(app.permission).toContainText('npm test');
  await visit(app, 'frame-card');
  await app.permission.getByRole('button').first().click();
  await expect(app.permission).toContainText('Cap the cost');
  await visit(app, 'frame-plan-crowded');
  await app.button('Close the panel').click();
  await app.button('Terminal').click();
  await visit(app, 'frame-plan');
}
