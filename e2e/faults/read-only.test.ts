import { expect, test } from 'vitest';
import { launch, until } from '../../testing/in-process';

/** SQLite refuses every write from the given commit of a send onwards, until the test relents. */
async function sendWithWritesRefusedAfter(commits: number) {
  const { main, window, agent } = await launch();
  await window.turn('before');
  const { database } = main.parts;
  const transaction = database.transaction.bind(database);
  let left = commits;
  let refusals = 0;
  database.transaction = (durability, work) => {
    if (!database.connection.inTransaction && left-- === 0) main.setReadOnly(true);
    try {
      return transaction(durability, work);
    } catch (error) {
      refusals++;
      throw error;
    }
  };

  await window.send('precious');
  const isDone = () => window.texts('assistant').length === 2 && window.session.status === 'idle';
  await until(
    () => refusals > 1 || (isDone() && main.parts.controllers.find(window.sessionId)?.isIdle),
  );
  if (refusals === 0) return false;

  const recorded = main.rows(`SELECT 1 FROM operations WHERE phase IN ('dispatching', 'accepted')`);
  expect(agent.texts.length).toBeLessThanOrEqual(recorded.length);
  const { saveProblem, refusal } = window.editor.state.getState();
  if (window.text) expect(saveProblem ?? refusal).toBe('The data folder is read-only.');

  main.setReadOnly(false);
  await window.quiet();
  await window.turn();
  for (const failed of window.operations('failed')) {
    expect(failed.failure.message).toContain('The data folder is read-only.');
    await window.act(failed, 'retry', { profile: window.editor.content.profile });
    await window.quiet();
  }
  expect(agent.texts).toEqual(['before', 'precious']);
  expect(window.texts('user')).toEqual(['before', 'precious']);
  expect(window.texts('assistant')).toEqual(['echo: before', 'echo: precious']);
  expect(window.operations('queued', 'starting', 'dispatching', 'unknown')).toEqual([]);
  await main.close();
  return true;
}

test('a folder that turns read-only at any point of a send delays it, and no more', async () => {
  let commits = 0;
  while (await sendWithWritesRefusedAfter(commits)) commits++;
  expect(commits).toBeGreaterThan(5);
}, 120_000);
