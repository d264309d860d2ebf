import fs from 'node:fs';
import { expect, test } from './support/real-agent';

const task = 'Count the pears';

const delegations = {
  claude: {
    tool: 'Agent',
    input: {
      description: 'Pears',
      prompt: task,
      subagent_type: 'general-purpose',
      run_in_background: true,
    },
  },
  codex: { tool: 'multi_agent_v1::spawn_agent', input: { message: task } },
};

// The transcript draws only the rows in view. Until the gate opens, the subagent's calls must not push the
// other rows out of it.
const count = 'echo pear >> tally; until test -e ../gate; do sleep 0.1; done';

const subagentCalls = {
  claude: { tool: 'Bash', input: { command: count } },
  codex: { tool: 'exec_command', input: { cmd: count } },
};

for (const id of ['claude', 'codex']) {
  test(`a turn lasts while a subagent of ${id} works, and Stop ends the subagent`, async ({
    install,
    model,
    holdfast,
    scratch,
  }) => {
    const agent = install(id, { permissionMode: 'allow' });
    const tally = scratch.write('orchard/tally', '');
    model.on(task, { ...subagentCalls[id], isEndless: true });
    model.on('Delegate it', delegations[id]);

    const app = await holdfast.openProject();
    await app.send('Delegate it');
    await expect(app.transcript).toContainText('Finished: Delegate it');
    await expect.poll(() => fs.statSync(tally).size).toBeGreaterThan(0);
    await expect(app.status).toHaveText('Running');
    model.on('Mind the wasps', { say: 'Noted' });
    await app.message.fill('Mind the wasps');
    await app.message.press('Alt+Enter');
    await expect(app.transcript).toContainText(/Steered into the turn[^]*Noted/);
    scratch.write('gate', '');
    const { size } = fs.statSync(tally);
    await expect.poll(() => fs.statSync(tally).size).toBeGreaterThan(size + 10);
    await expect(app.status).toHaveText('Running');
    await agent.stop(app, 'with only a subagent working');
    await expect(app.changes).toContainText('tally');
    await expect(app.button('Stop process')).toBeHidden();

    // Two whole turns give a subagent that still works the time to show it.
    const progress = () => [fs.statSync(tally).size, model.timesAsked(task)];
    const atStop = progress();
    const pids = await agent.pids();
    await agent.reply(app, 'Name one tree', 'A quince.');
    await agent.call(app, 'Wait a while', agent.configuration.shell('sh -c "sleep 2"'));
    expect(progress()).toEqual(atStop);
    expect(await agent.pids()).toEqual(pids);
  });
}

test('Claude Code does not go on when Stop has ended a command of its in the background', async ({
  install,
  model,
  holdfast,
  scratch,
}) => {
  const agent = install('claude', { permissionMode: 'allow' });
  const input = { command: scratch.stubbornTool(), run_in_background: true };
  model.on('Water the trees', { tool: 'Bash', input, afterwards: { stream: 'Meanwhile' } });
  const app = await holdfast.openProject();
  await app.send('Water the trees');
  await expect(app.transcript).toContainText('Meanwhile word0');
  await agent.stop(app, 'with a command in the background');

  // The command's end wakes it, and the reply that it then begins would never end by itself.
  await expect.poll(() => model.timesAsked('Water the trees')).toBeGreaterThan(2);
  await agent.reply(app, 'Name one tree', 'A quince.');
  await expect(app.status).toHaveText('Idle');
});
