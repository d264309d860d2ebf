import { expect, onTestFinished, test, vi } from 'vitest';
import { limits } from '#contract/limits';
import { launchBuiltin } from '../../testing/builtin';
import { launch, until } from '../../testing/in-process';
import { isAlive } from '../../testing/scratch';

const slowly = { timeout: 150_000, interval: 50 };
vi.setConfig({ testTimeout: 180_000 });

/** Prints 1 GB, says so, and goes on printing. */
const command = 'yes "a line of a log" | head -c 1073741824; echo $$ > tool.pid; exec yes more';

async function stopAfterGigabyte({ window, scratch }, message: string, annotate) {
  const before = process.memoryUsage.rss();
  let peak = before;
  const sampling = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 10);
  onTestFinished(() => clearInterval(sampling));

  await window.send(message);
  const pid = await vi.waitUntil(() => scratch.pidIn('tool.pid'), slowly);
  await until(() => Object.values(window.activity.tails).some((tail) => tail.includes('more')));
  await window.stop();
  expect(window.session.status).toBe('stopped');
  expect(isAlive(pid)).toBe(false);

  const { output } = window.items.find((item) => 'output' in item);
  expect(Buffer.byteLength(output)).toBeLessThanOrEqual(limits.toolOutputBytes);
  expect(output.slice(0, 16)).toBe('a line of a log\n');
  expect(/\[… 1,\d{3},\d{3},\d{3} characters cut …\]/.test(output)).toBe(true);
  const megabytes = Math.round((peak - before) / 2 ** 20);
  await annotate(`Memory grew by ${megabytes} MB`);
  expect(megabytes).toBeLessThan(400);
}

test('a ! command that has printed 1 GB holds little memory, and stops', async ({ annotate }) => {
  await stopAfterGigabyte(await launch(), `!${command}`, annotate);
});

test('so does the built-in agent’s shell tool', async ({ annotate }) => {
  const { server, ...launched } = await launchBuiltin();
  server.reply({ call: 'shell', input: { command, timeoutSeconds: 600 } });
  await stopAfterGigabyte(launched, 'go', annotate);

  await launched.window.turn('and now?');
  expect(server.said('tool')[0].length).toBeLessThan(100_000);
});

test('an agent whose line never ends is ended, and the session goes on', async () => {
  const { window, agent } = await launch();
  agent.on('go', { say: 'Here: ' }, { flood: 'z'.repeat(100_000), as: 'line' });
  await window.turn('go');
  expect(window.items.at(-1)).toMatchObject({ type: 'ending', outcome: 'failed' });
  expect(agent.seen('megabyte').length).toBeLessThan(40);

  await window.turn('and now?');
  expect(window.texts('assistant').at(-1)).toBe('echo: and now?');
  expect(isAlive(agent.prompts[0].pid)).toBe(false);
});

test('an agent that floods with questions has a hundred shown, and stops', async () => {
  const { window, agent } = await launch();
  const params = { sessionId: 's', mode: 'url', elicitationId: 'e', url: 'about:blank' };
  const questions = Array.from({ length: 500 }, (_, id) => {
    const method = 'elicitation/create';
    return {
      raw: JSON.stringify({ jsonrpc: '2.0', id, method, params: { ...params, message: 'Well?' } }),
    };
  });
  agent.on('go', ...questions, { say: 'That is all.' }, { untilCancelled: true });
  await window.send('go');
  await until(() => window.texts('assistant').length > 0);
  expect(window.activity.asks.length).toBe(100);

  await window.stop();
  expect(window.session.status).toBe('stopped');
  await expect.poll(() => agent.seen('stray').length).toBe(500);
});
