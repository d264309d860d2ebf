import fs from 'node:fs';
import path from 'node:path';
import type { App } from '../../support/app';
import { isAlive, type Scratch } from '../../../testing/scratch';
import { expect, test, type RealAgent } from './real-agent';

/**
 * Stops a new session's agent in each situation, and checks that it stays warm and remembers.
 * Returns its pids, and the turns that it must still know after a resume.
 */
export async function stopInEachSituation(agent: RealAgent, app: App, scratch: Scratch) {
  const { allow, forgetsStoppedReply } = agent.configuration;

  // In the first turn, so that helpers which the agent starts late are at stake too.
  await agent.stream(app, 'Describe the orchard', 'It lies on a hill.');
  const pids = await agent.pids();
  const history = { user: forgetsStoppedReply ? [] : ['Describe the orchard'], assistant: [] };
  const expectWarm = async (message: string, reply: string) => {
    await agent.reply(app, message, reply);
    expect(pids.filter(isAlive)).toEqual(pids);
    expect(await agent.pids()).toEqual(pids);
    agent.expectHistory(message, history);
    history.user.push(message);
    history.assistant.push(reply);
  };

  await test.step('Stop while streaming', async () => {
    await agent.stop(app, 'while streaming');
    await expectWarm('Name one tree', 'A quince.');
  });

  await test.step('Stop in a stubborn tool', async () => {
    const tool = await agent.runStubbornTool(app, 'Water the trees', 'water');
    await agent.stop(app, 'in a stubborn tool');
    expect(tool.filter(isAlive)).toEqual([]);
    history.user.push('Water the trees');
    await expectWarm('Name a second tree', 'A medlar.');
    await expect(app.page.getByRole('list', { name: 'Background processes' })).toBeHidden();
  });

  if (allow) {
    await test.step('Stop at a permission', async () => {
      scratch.write('orchard/fell.sh', 'touch felled');
      await agent.propose(app, 'Fell the oak', `sh fell.sh 'old oak' --now`);
      await agent.stop(app, 'at a permission');
      await expect(app.permission).toBeHidden();
      history.user.push('Fell the oak');
      await expectWarm('Name a third tree', 'A damson.');
      expect(fs.existsSync(path.join(scratch.project, 'felled'))).toBe(false);
    });
  }

  return { pids, history };
}
