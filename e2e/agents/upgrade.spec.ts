import fs from 'node:fs';
import path from 'node:path';
import { placeRelease, runSql } from '../releases/place-release';
import { expect, test } from './support/real-agent';

test('Claude Code continues a session from before the upgrade, with its history', async ({
  install,
  holdfast,
  scratch,
}) => {
  // The agent's own files hold its history, so they cannot be part of the released folder.
  const agent = install('claude');
  const first = await holdfast.openProject();
  await agent.reply(first, 'Name one tree', 'A quince.');
  first.process.kill('SIGTERM');
  await first.exited();
  const file = path.join(scratch.data, 'holdfast.sqlite');
  const [[{ agentSessionId }]] = runSql(file, ['SELECT agentSessionId FROM continuities']);
  fs.rmSync(file);

  placeRelease(
    scratch,
    [
      `UPDATE sessions SET profile = json_set(profile, '$.agent', 'claude'),
       continuity = json_set(continuity, '$.agentId', 'claude', '$.agentSessionId', ?)
     WHERE title = 'Archived'`,
      agentSessionId,
    ],
    ["UPDATE sessions SET shelf = 'active' WHERE title = 'Archived'"],
  );
  const app = await holdfast.open();
  await app.sessions.filter({ hasText: 'Archived' }).click();
  await expect(app.transcript).toContainText('Put this away');
  await agent.reply(app, 'Name a second tree', 'A medlar.');
  agent.expectHistory('Name a second tree', { user: ['Name one tree'], assistant: ['A quince.'] });
});
