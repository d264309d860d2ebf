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

const subagentCalls = {
  claude: { tool: 'Bash', input: { command: 'echo pear >> tally' } },
  codex: { tool: 'exec_command', input: { cmd: 'echo pear >> tally' } },
};

// Claude Code's turn lasts as long as its subagents do, so it leaves none to be listed.
const cases = [
  ['claude', 'Stop'],
  ['codex', 'Stop'],
  ['codex', 'Stop process'],
];

for (const [id, way] of cases) {
  test(`${way} ends a subagent that ${id} runs in the background`, async ({
    install,
    model,
    holdfast,
    scratch,
  }) => {
    const agent = install(id, { permissionMode: 'allow' });
    const tally = scratch.write('orchard/tally', '');
    model.on(task, { ...subagentCalls[id], isEndless: true });
    const afterwards = way === 'Stop' ? { stream: 'Meanwhile' } : undefined;
    model.on('Delegate it', { ...delegations[id], afterwards });

    const app = await holdfast.openProject();
    await app.send('Delegate it');
    await expect.poll(() => fs.statSync(tally).size).toBeGreaterThan(10);
    await expect(app.status).toHaveText(way === 'Stop' ? 'Running' : 'Idle');
    await app.button(way).click();
    await expect(app.status).toHaveText(way === 'Stop' ? 'Stopped' : 'Idle');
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

test('Claude Code changes no file when a background command wakes it after its turn', async ({
  install,
  model,
  holdfast,
  scratch,
}) => {
  const agent = install('claude', { permissionMode: 'allow' });
  const inBackground = (command) => ({ tool: 'Bash', input: { command, run_in_background: true } });
  scratch.write('home/.claude/settings.json', '{ "permissions": { "allow": ["Write"] } }');
  const app = await holdfast.openProject();
  await agent.call(app, 'Serve it', inBackground('echo $$ > ../server.pid; exec sleep 600'));
  await agent.call(app, 'Test it', inBackground('until test -e ../over; do sleep 0.1; done'));

  const input = { file_path: `${scratch.project}/unasked`, content: 'pear\n'.repeat(100) };
  model.on('Test it', { tool: 'Write', input, isEndless: true, isSlow: true });
  fs.writeFileSync(`${scratch.root}/over`, '');
  await expect(app.transcript).toContainText('again by itself');
  await agent.reply(app, 'Name one tree', 'A quince.');
  expect(fs.readdirSync(scratch.project)).toEqual([]);
  expect(scratch.processes()).toContain(Number(fs.readFileSync(`${scratch.root}/server.pid`)));
});
