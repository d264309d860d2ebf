// What the user does in the window, in the evening and in the morning.
import { expect, type View } from '../support/app';
import type { Shown } from './evidence';
import { messageOf, type PlannedSession, type Task } from './plan';

const agentNames = { claude: 'Claude Code', codex: 'Codex', builtin: /Built-in/ };

/** A row's second line has the branch, which keeps the session's name whatever the title becomes. */
const linkTo = (view: View, name: string) =>
  view.sessions.locator('..').filter({ hasText: name }).getByRole('link');

export async function queueMessages(view: View, session: PlannedSession, steps: readonly Task[]) {
  await view.pick('Agent', agentNames[session.agent]);
  for (const [index, step] of steps.entries()) {
    await view.send(messageOf(session.name, step));
    await expect(view.status).toHaveText('Running');
    await expect(view.queue.getByRole('listitem')).toHaveCount(index + 1);
  }
  await view.button('New session').click();
  await expect(view.queue).toBeHidden();
}

export async function readRow(view: View, name: string): Promise<string> {
  return (await linkTo(view, name).getAttribute('aria-description')) ?? '';
}

export async function openSession(view: View, name: string) {
  await linkTo(view, name).click();
  await expect(view.transcript).toContainText(name);
}

export async function readSession(view: View): Promise<Omit<Shown, 'row'>> {
  const textOf = async (locator) => (await locator.allTextContents()).join('');
  const cards = await view.changes.evaluateAll((groups) =>
    groups.map((group) => [...group.querySelectorAll('li')].map((row) => row.innerText)),
  );
  return {
    status: await textOf(view.status),
    check: await textOf(view.page.getByRole('status', { name: 'Check', exact: true })),
    transcript: await textOf(view.transcript),
    queue: await textOf(view.queue),
    cards: cards.map((rows) => rows.map((row) => row.trim().split(/\s/)[0])),
  };
}

/** The highlighted step changes when a fetch ends, so a step may be a button or in the menu. */
async function takeStep(view: View, step: string) {
  const button = (name: string) => view.panel.getByRole('button', { name, exact: true });
  const briefly = { timeout: 3000 };
  await expect(async () => {
    if (await view.page.getByRole('menu').isVisible()) await view.page.keyboard.press('Escape');
    if (await button(step).isVisible()) return button(step).click(briefly);
    await button('Other steps').click(briefly);
    await view.page.getByRole('menu').getByText(step, { exact: true }).click(briefly);
  }).toPass({ timeout: 60_000 });
}

async function confirmStep(view: View, step: string) {
  await takeStep(view, step);
  await view.dialog.getByRole('button', { name: step, exact: true }).click();
  await expect(view.dialog).toBeHidden();
}

/** Commits the session's work, brings in what main has gained, and merges the branch. */
export async function land(view: View, name: string) {
  const standing = view.panel.getByRole('status', { name: 'Where the branch stands' });
  await openSession(view, name);
  if (!(await view.panel.isVisible())) await view.button('Changes').click();
  await expect(standing).toContainText('uncommitted');
  await confirmStep(view, 'Commit');
  await expect(standing).toHaveText(/^1 commit( · \d+ behind \S+)?$/);
  await expect(view.status).toHaveText('Idle');
  await takeStep(view, 'Update branch');
  await expect(standing).toHaveText(/^\d+ commits$/);
  await expect(view.status).toHaveText('Idle');
  await confirmStep(view, 'Merge');
  await expect(standing).toHaveText('Merged into main');
}
