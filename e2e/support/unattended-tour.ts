import { expect } from './app';

const meta = (limits) => ({
  update: {
    sessionUpdate: 'usage_update',
    used: 41_000,
    size: 200_000,
    _meta: { '_claude/rateLimit': limits },
  },
});

/** A wake-up, a retry, a usage limit and a timed message, with the signals that Claude Code sends. */
export async function unattendedTour({ holdfast, scratch, agent }, visit) {
  const resetsAt = Math.round(Date.now() / 1000) + 7200;
  const toolResponse = {
    backgroundOutputPath: scratch.write('tests.output', 'ripeness: 1 test failed\n'),
  };
  const limitWords = 'You’ve hit your 5-hour limit';
  const ended = {
    subtype: 'task_notification',
    tool_use_id: 'tests',
    status: 'failed',
    summary: 'failed with exit code 1',
  };
  const wakeUp = [
    { say: 'One test fails. I am looking at the ripeness check.' },
    { claudeMessage: { subtype: 'api_retry', attempt: 3, max_retries: 10, error_status: 529 } },
    { gate: 'limit' },
    meta({
      status: 'rejected',
      resetsAt,
      unifiedWindows: { five_hour: { utilization: 1, resetsAt } },
    }),
    { claudeMessage: { terminal_reason: 'api_error', result: limitWords } },
  ];
  agent.plan({ reportsState: true });
  agent.on(
    'Run the tests in the background, and fix what fails',
    {
      update: {
        sessionUpdate: 'tool_call',
        toolCallId: 'tests',
        kind: 'execute',
        title: 'npm test',
        rawInput: { command: 'npm test' },
        _meta: { claudeCode: { toolResponse } },
      },
    },
    { update: { sessionUpdate: 'tool_call_update', toolCallId: 'tests', status: 'completed' } },
    { say: 'The tests are running.' },
    meta({ status: 'allowed', unifiedWindows: { five_hour: { utilization: 0.64, resetsAt } } }),
    { later: [{ gate: 'over' }, { claudeMessage: ended }, { wake: wakeUp, after: 'over' }] },
  );

  const app = await holdfast.openProject();
  await app.send('Run the tests in the background, and fix what fails');
  await expect(app.transcript).toContainText('The tests are running.');
  await expect(app.status).toHaveText('Idle');
  agent.open('over');
  await expect(app.transcript).toContainText('Overloaded, retry 3 of 10');
  await app.send('Then update the changelog');
  await expect(app.queue).toContainText('changelog');
  await visit(app, 'wake-up');

  agent.open('limit');
  await expect(app.button(/^Resume at /)).toBeVisible();
  await visit(app, 'usage-limit');
  await app.button(/^Resume at /).click();
  await expect(app.queue).toContainText('Resume the turn');
  await visit(app, 'waiting-to-resume');

  await app.message.fill('Summarize what changed');
  await app.button('Send later').click();
  await expect(app.dialog).toBeVisible();
  await visit(app, 'send-later');
}
