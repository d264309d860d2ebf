import { isAlive } from '../../testing/scratch';
import { configurations, type AgentId } from './support/configurations';
import { expect, test } from './support/real-agent';
import { stopInEachSituation } from './support/stop-steps';

for (const [id, { name }] of Object.entries(configurations)) {
  test(`${name} stops warm, and resumes after a crash`, async ({ install, holdfast, scratch }) => {
    const agent = install(id as AgentId);
    const app = await holdfast.openProject();
    await expect(app.button(`Agent: ${name}`)).toBeVisible();

    const { pids, history } = await stopInEachSituation(agent, app, scratch);

    await test.step('SIGKILL in a stubborn tool, and resume', async () => {
      const tool = await agent.runStubbornTool(app, 'Prune the trees', 'prune');
      const oldLaunch = [...pids, ...tool, ...scratch.processes()];
      await app.kill();

      const again = await holdfast.open();
      await expect(again.status).toHaveText('Interrupted');
      await agent.reply(again, 'Name a last tree', 'A mulberry.');
      expect(oldLaunch.filter(isAlive)).toEqual([]);
      agent.expectHistory('Name a last tree', history);
      await expect(again.transcript.getByText('A medlar.')).toHaveCount(1);
    });
  });
}
