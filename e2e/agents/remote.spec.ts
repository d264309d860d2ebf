import { isAlive } from '../../testing/scratch';
import { SshServer } from '../../testing/ssh-server';
import { configurations } from './support/configurations';
import { expect, test as base } from './support/real-agent';
import { stopInEachSituation } from './support/stop-steps';

const test = base.extend<{ ssh: SshServer }>({ ssh: SshServer.fixture });

for (const id of ['claude', 'pi'] as const) {
  const title = `${configurations[id].name} over SSH stops warm, and resumes after a cut`;

  test(title, async ({ install, holdfast, scratch, ssh }) => {
    const agent = install(id);
    ssh.addToSettings();
    // With a home of its own, the app can find the agent only through the remote login.
    const app = await holdfast.open([ssh.location(scratch.project)], {
      HOME: scratch.folder('local-home'),
    });
    const { pids, history } = await stopInEachSituation(agent, app, scratch);

    await test.step('A cut in a stubborn tool, and resume', async () => {
      const tool = await agent.runStubbornTool(app, 'Prune the trees', 'prune');
      ssh.cut();
      await expect(app.status).toHaveText('Interrupted');
      await expect(app.sidebar).toContainText('Not connected');
      expect(tool.some(isAlive)).toBe(true);

      ssh.restore();
      await agent.reply(app, 'Name a last tree', 'A mulberry.');
      expect([...pids, ...tool].filter(isAlive)).toEqual([]);
      agent.expectHistory('Name a last tree', history);
      await expect(app.transcript.getByText('A medlar.')).toHaveCount(1);
    });
  });
}
