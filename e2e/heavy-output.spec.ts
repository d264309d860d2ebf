import fs from 'node:fs';
import { expect, test, type App } from './support/app';

const floodMegabytes = Number(process.env.FLOOD_MEGABYTES ?? 20);
const slowly = { timeout: 60_000 + floodMegabytes * 1000 };
test.describe.configure({ timeout: 3 * slowly.timeout });

const peakMegabytesOf = (pid: number) =>
  Math.round(/VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024);

/** Call it while the app is quiet: an inspector can lose its answer from a busy process. */
async function watchMemory(app: App) {
  const pagePid = await app.inMain(({ webContents }) =>
    webContents.getAllWebContents()[0].getOSProcessId(),
  );
  return () => {
    const peak = { main: peakMegabytesOf(app.process.pid), page: peakMegabytesOf(pagePid) };
    console.log(`Peak memory in MB: ${JSON.stringify(peak)}`);
    expect(Math.max(peak.main, peak.page)).toBeLessThan(700);
  };
}

for (const as of ['words', 'tools']) {
  test(`an agent that floods with ${as} leaves memory bounded, and stops`, async ({
    holdfast,
    agent,
  }) => {
    agent.on('go', { flood: 'more and more words\n\n'.repeat(500), as });
    const app = await holdfast.openProject();
    const expectBounded = await watchMemory(app);
    await app.send('go');
    await expect.poll(() => agent.seen('megabyte').length, slowly).toBeGreaterThan(floodMegabytes);
    await app.button('Stop').click();
    await expect(app.status).toHaveText('Stopped');
    await app.turn('and now?');
    expectBounded();
  });
}

test('twenty sessions stream while the user types in another, and nothing is lost', async ({
  holdfast,
  agent,
}) => {
  const names = Array.from({ length: 20 }, (_, index) => `session ${index + 1}.`);
  const chunks = (name: string) => Array.from({ length: 40 }, (_, at) => `${name}${at} `);
  for (const name of names) {
    const steps = chunks(name).flatMap((say) => [{ say }, { pause: 25 }]);
    agent.on(name, { gate: 'all' }, ...steps, { stream: '~', everyMs: 25, until: 'typed' });
  }
  const app = await holdfast.openProject();
  for (const name of names) {
    await app.send(name);
    await expect(app.status).toHaveText(/Starting|Running/);
    await app.page.keyboard.press('Control+N');
    await expect(app.transcript).toHaveCount(0);
  }
  await expect.poll(() => agent.texts.length, slowly).toBe(20);

  agent.open('all');
  const typed = 'The quick brown fox jumps over the lazy dog, and is never lost. '.repeat(3);
  await app.page.keyboard.type(typed, { delay: 5 });
  agent.open('typed');
  await expect(app.message).toHaveValue(typed);

  const read = () =>
    app.page.evaluate(async () => {
      const { opened, pages } = (await window.holdfast.start()).value;
      const replies = {};
      for (const { id, title, status } of pages.flatMap(({ sessions }) => sessions)) {
        const side = { sessionId: id, position: 0, side: 'after' };
        const { items } = (await window.holdfast.readTranscript(side)).value;
        replies[title] = [status, ...items.slice(1).map(({ body }) => body.text)];
      }
      return { draft: opened.draft.content.text, replies };
    });
  await expect.poll(() => agent.seen('streamed').length, slowly).toBe(20);
  const replies = agent.seen('streamed').map(({ pid, chunks: count }) => {
    const { text } = agent.prompts.find((prompt) => prompt.pid === pid);
    return [text, ['idle', chunks(text).join('') + '~'.repeat(count)]];
  });
  await expect.poll(read).toEqual({ draft: typed, replies: Object.fromEntries(replies) });
});
