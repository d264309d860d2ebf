// Every page and dialog of the app, for the accessibility test and for the screenshots.
import fs from 'node:fs';
import { expect } from './app';
import { asideTour } from './aside-tour';
import { awkwardReply } from './awkward-reply';
import { png } from '../../testing/png';
import { checksTour } from './checks-tour';
import { filesTour } from './files-tour';
import { frameTour } from './frame-tour';
import { landingTour } from './landing-tour';
import { reviewTour } from './review-tour';
import { attributionTour, undoTour } from './undo-tour';
import { previewTour } from './preview-tour';
import { terminalTour } from './terminal-tour';
import { unattendedTour } from './unattended-tour';
import { worktreeTour } from './worktree-tour';
import { prepareSampleTask, sampleRequest } from './sample-task';
import { conversation, header, jsonLines } from '../../testing/session-files';

async function dialogAfter(app, opening, visit, name) {
  await opening;
  await expect(app.dialog).toBeVisible();
  await visit(app, name);
  await app.page.keyboard.press('Escape');
  await expect(app.dialog).toBeHidden();
}

/** Each takes the test's fixtures, and calls `visit(app, name)` in each state that it reaches. */
export const tours = {
  'a terminal': terminalTour,
  'a preview': previewTour,
  'a crowded frame': frameTour,
  'files and conflicts': filesTour,
  landing: landingTour,
  checks: checksTour,
  'a question aside': asideTour,
  'work left alone': unattendedTour,
  async 'first launch'({ holdfast, scratch, server }, visit) {
    scratch.write('data/settings.json', '{}');
    const app = await holdfast.open();
    const { keyboard } = app.page;
    await expect(app.page.getByText('No agent was found')).toBeVisible();
    await visit(app, 'first-launch');
    await app.button('Install an agent').click();
    await expect(app.page.getByRole('menu')).toBeVisible();
    await visit(app, 'install-menu');
    await app.choose(/^Codex/);
    await expect(app.page.getByText('Codex is not installed')).toBeVisible();
    await expect(app.transcript).toBeHidden();
    await app.button(/^Permissions: /).click();
    await expect(app.page.getByRole('menuitemradio', { name: /^Codex’s sandbox/ })).toBeVisible();
    await visit(app, 'install-offer');
    await keyboard.press('Escape');

    await app.button('Use a local model').click();
    await app.field('Address').fill(server.url);
    await app.button('Connect').click();
    await expect(app.field('Context window')).toHaveAttribute('placeholder', '64000 tokens');
    await visit(app, 'connect-a-model');
    await app.button('Use this model').click();
    await expect(app.dialog).toBeHidden();

    await keyboard.press('Control+,');
    for (const [tab, opens] of [
      ['General'],
      ['Agents'],
      ['Providers', 'Edit'],
      ['MCP servers', 'Add a server'],
    ]) {
      await app.page.getByRole('tab', { name: tab }).click();
      if (opens) await app.button(opens).click();
      await expect(app.page.getByRole('tabpanel', { name: tab })).not.toBeEmpty();
      await visit(app, `settings-${tab.split(' ')[0].toLowerCase()}`);
    }
    await keyboard.press('Escape');
    await dialogAfter(app, keyboard.press('Control+/'), visit, 'shortcuts');
    await dialogAfter(app, keyboard.press('Control+O'), visit, 'open-project');
  },

  async 'a task'({ holdfast, scratch, server }, visit) {
    prepareSampleTask(scratch, server);
    const app = await holdfast.openProject();
    const attached = [
      scratch.write('screen.png', png(120, 80)),
      scratch.write('notes.txt', 'Day 30.'),
    ];
    await app.page.locator('input[type=file]').setInputFiles(attached);
    await app.message.fill('See @rip');
    await expect(app.page.getByRole('option')).toBeVisible();
    await visit(app, 'draft');
    await app.message.fill(sampleRequest);
    await dialogAfter(
      app,
      app.attachments.last().getByRole('button').first().click(),
      visit,
      'attachment',
    );
    await dialogAfter(app, app.button('Discard draft').click(), visit, 'discard');

    await app.message.press('Enter');
    await expect(app.permission).toContainText('days >= 30');
    await app.send('Then add a test for day 29.');
    await expect(app.queue).toBeVisible();
    await visit(app, 'permission');
    server.reply({
      call: 'question',
      input: { question: 'Where should it go?', choices: ['test.sh', 'A new file'] },
    });
    for (const asked of ['Edit a file', 'sh test.sh', 'orchard: count']) {
      await expect(app.permission).toContainText(asked);
      await app.button('Allow').click();
    }
    await expect(app.page.getByText('A new file', { exact: true })).toBeVisible();
    await visit(app, 'question');

    await app.button('Stop').click();
    await app.button(/^Worked for/).click();
    await app.button(/^sh test.sh/).click();
    await expect(app.button('Resume turn')).toBeVisible();
    await visit(app, 'stopped');
    await app.page.keyboard.press('Control+F');
    await app.field('Find in this session').fill('green');
    await expect(app.page.getByRole('search')).toContainText(' of ');
    await visit(app, 'find');
  },

  async 'a plan'({ holdfast, agent }, visit) {
    const steps = [
      'Count the days',
      'Compare with `30`',
      'Add a test for day 29',
      'Run `sh test.sh`',
    ];
    const plan = `## Ripeness\n\nA pear is ripe **on** day 30.\n\n${steps.map((step) => `1. ${step}`).join('\n')}`;
    agent.plan({ steering: 'push' });
    agent.on(
      'Plan it',
      { say: 'Looking.' },
      { gate: 'steered' },
      { permission: { kind: 'switch_mode', rawInput: { plan } } },
    );
    const app = await holdfast.openProject();
    await app.pick('Mode', 'plan');
    await app.pick('Permissions', /^Allow all/);
    await app.send('Plan it');
    await app.send('Mind day 29');
    await app.button('Steer').click();
    await expect(app.transcript).toContainText('Steered into the turn');
    agent.open('steered');
    await app.button('Reject with a reason').click();
    await visit(app, 'plan');
  },

  'an undo': undoTour,
  'whose change it is': attributionTour,
  'a review': reviewTour,
  worktrees: worktreeTour,

  async 'a rich reply'({ holdfast, agent }, visit) {
    agent.on('When are they ripe?', { say: awkwardReply });
    const app = await holdfast.openProject();
    await app.send('When are they ripe?');
    await expect(app.transcript.getByRole('img', { name: /^A diagram/ })).toBeVisible();
    await visit(app, 'rich-reply');
  },

  async trouble({ holdfast, scratch, agent }, visit) {
    const entries = ['completed', 'in_progress', 'pending'].map((status, index) => ({
      content: `Step ${index + 1}`,
      status,
      priority: 'high',
    }));
    const tool = {
      sessionUpdate: 'tool_call',
      toolCallId: 'a',
      title: 'npm run build',
      kind: 'execute',
    };
    agent.on(
      'Build it',
      { update: { sessionUpdate: 'plan', entries } },
      { update: tool },
      { untilCancelled: true },
    );
    agent.on('Are you there?', { untilCancelled: true });
    const first = await holdfast.openProject();
    await first.send('!sleep 600 & echo started');
    await expect(first.button('Stop process')).toBeVisible();
    await first.send('Build it');
    await expect(first.transcript).toContainText('npm run build');
    await first.send('Then deploy it');
    await expect(first.queue).toBeVisible();
    await visit(first, 'running');
    await first.kill();

    const second = await holdfast.open();
    await expect(second.button('Continue')).toBeVisible();
    await visit(second, 'interrupted');
    await second.button('New session').click();
    await expect(second.transcript).toBeHidden();
    await second.send('Are you there?');
    await expect.poll(() => agent.texts).toContain('Are you there?');
    await second.kill();

    const app = await holdfast.open();
    await expect(app.button('Send again')).toBeVisible();
    fs.renameSync(scratch.project, `${scratch.project}-moved`);
    scratch.write('data/settings.json', '{ "theme": dark }');
    await app.send('Try again');
    await expect(app.button('Locate…')).toBeVisible();
    await expect(app.page.getByText('settings.json, line 1')).toBeVisible();
    await visit(app, 'failed');
    await dialogAfter(app, app.button('Locate…').click(), visit, 'locate');
  },

  async 'the library'({ holdfast, scratch, agent }, visit) {
    agent.plan({
      continuity: 'load',
      sessions: [{ sessionId: 'a', cwd: scratch.project, title: 'Prune the roses' }],
    });
    const kept = header({ title: 'Harvest plan' });
    scratch.write('files/a.jsonl', jsonLines(kept, ...conversation(4), '{"torn'));
    scratch.write('files/b.jsonl', jsonLines(kept));
    scratch.write(
      'files/c.jsonl',
      jsonLines(header({ title: 'Second thoughts', parentId: kept.id }), ...conversation(2)),
    );
    scratch.write('files/d.jsonl', 'nonsense');
    const app = await holdfast.openProject();
    await app.chooseInDialog(`${scratch.root}/files`);
    await app.chooseInMenuBar('File', 'Import sessions…');
    await dialogAfter(app, expect(app.dialog).toContainText('2 refused'), visit, 'import');
    await app.chooseInMenuBar('File', 'Bring in an agent’s own session…');
    await app.button('List sessions').click();
    await dialogAfter(app, expect(app.dialog).toContainText('roses'), visit, 'bring-in');

    const search = app.page.getByRole('searchbox');
    await search.fill('message 2');
    await app.sessions.filter({ hasText: /Second thoughts.*Message 2/ }).click();
    await expect(app.transcript).toBeVisible();
    await visit(app, 'search');
    await search.clear();
    await dialogAfter(app, app.page.keyboard.press('Control+K'), visit, 'palette');
    await dialogAfter(app, app.sessions.first().press('F2'), visit, 'rename');
    await app.sessions.first().press('Space');
    await app.sessions.first().click({ button: 'right' });
    await expect(app.page.getByRole('menu')).toBeVisible();
    await visit(app, 'selection');
    await app.choose('Archive');
    await app.button('Archive and import').click();
    await app.choose('Archived sessions');
    await expect(app.sessions).toHaveAccessibleDescription('Archived');
    await visit(app, 'archive');
  },
};
