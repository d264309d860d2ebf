import fs from 'node:fs';
import { configurations, type AgentId } from './support/configurations';
import { expect, test } from './support/real-agent';

interface Habits {
  /** What the row of a command that exits with 3 says. Gemini CLI reports no failure. */
  readonly failure: string | null;
  readonly asksBeforeEdits: boolean;
  readonly reportsWhatItRead: boolean;
}

const habits: Record<AgentId, Habits> = {
  claude: { failure: 'exit code 3', asksBeforeEdits: true, reportsWhatItRead: true },
  codex: { failure: 'failed', asksBeforeEdits: true, reportsWhatItRead: true },
  pi: { failure: 'failed', asksBeforeEdits: false, reportsWhatItRead: true },
  opencode: { failure: 'exit code 3', asksBeforeEdits: true, reportsWhatItRead: true },
  qwen: { failure: 'exit code 3', asksBeforeEdits: true, reportsWhatItRead: true },
  gemini: { failure: null, asksBeforeEdits: true, reportsWhatItRead: false },
};

for (const [id, { failure, asksBeforeEdits, reportsWhatItRead }] of Object.entries(habits)) {
  const { name, read, edit } = configurations[id];

  test(`${name} shows what its tools do`, async ({ install, model, holdfast, scratch }) => {
    const agent = install(id as AgentId);
    const app = await holdfast.openProject();
    const file = scratch.write('orchard/trees.txt', 'apple\nquince\nplum\n');
    const openLastRow = async () => {
      // By key, because a click can miss while the transcript scrolls to its end.
      await app.transcript.getByRole('button', { expanded: false }).last().press('Enter');
      return app.transcript.getByRole('button', { expanded: true }).last();
    };

    await test.step('A reply, and nothing that the agent says by itself', async () => {
      await agent.reply(app, 'Name one tree', 'A damson.');
      await expect(app.transcript.getByRole('article')).toHaveText(['Name one tree', 'A damson.']);
    });

    await test.step('A file that was read', async () => {
      await agent.call(app, 'List the trees', read(file));
      await openLastRow();
      await expect(app.transcript).toContainText('trees.txt');
      if (reportsWhatItRead) await expect(app.transcript).toContainText(/apple.*quince.*plum/s);
    });

    await test.step('The diff of an edit', async () => {
      const diff = /trees\.txt.*-quince\+medlar/s;
      model.on('Replace a tree', edit(file, 'quince', 'medlar'));
      await app.send('Replace a tree');
      if (asksBeforeEdits) {
        await expect(app.permission.getByRole('figure')).toContainText(
          /trees\.txt.*apple2-quince2\+medlar33 plum/s,
        );
        expect(fs.readFileSync(file, 'utf8')).toContain('quince');
        await agent.allow(app);
      }
      await agent.finish(app, 'Replace a tree');
      expect(fs.readFileSync(file, 'utf8')).toBe('apple\nmedlar\nplum\n');
      await openLastRow();
      await expect(app.transcript.getByRole('figure').last()).toContainText(diff);
    });

    await test.step('A command and its output', async () => {
      scratch.write('orchard/count.sh', 'echo "$((6 * 7)) $1"; exit 3');
      await agent.run(app, 'Count the fruit', `sh count.sh 'ripe pears'`);
      await agent.finish(app, 'Count the fruit');
      const row = await openLastRow();
      await expect(row).toContainText(`sh count.sh 'ripe pears'`);
      if (failure) await expect(row).toContainText(failure);
      await expect(app.transcript).toContainText('42 ripe pears');
      await expect(app.transcript).not.toContainText('```');
    });
  });
}
