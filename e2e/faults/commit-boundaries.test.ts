import { expect, onTestFinished, test, vi } from 'vitest';
import { DraftStore } from '../../src-main/drafts/draft-store';
import { Dispatcher } from '../../src-main/operations/dispatcher';
import { Journal } from '../../src-main/transcript/journal';
import { Main } from '../support/in-process';
import { checkPromises, contentsOf } from './promises';
import { Recording, wordsIn } from './recording';
import { scenarios } from './scenarios';

vi.setConfig({ testTimeout: 120_000 });

/** Returns how many cuts it checked. */
async function cutEverywhere(scenario): Promise<number> {
  const main = new Main();
  const { scratch, agent } = main;
  const recording = new Recording(main);
  const window = await main.window();
  await window.stores.navigation.restoreTargetWritten();
  await scenario({ main, window, scratch, agent, begin: () => recording.begin() });
  await window.wire.drained();

  const whole = contentsOf(main);
  const cuts = await recording.cuts();
  const delivered = cuts
    .at(-1)
    .seen('delivered')
    .flatMap(({ typed }) => typed);
  expect(delivered).toEqual(expect.arrayContaining(agent.texts.flatMap(wordsIn)));
  for (const [index, cut] of cuts.entries()) {
    await checkPromises(scratch, cut, whole).catch((error) => {
      error.message = `After commit ${index} of ${cuts.length - 1}: ${error.message}`;
      throw error;
    });
  }
  return cuts.length;
}

test.for(Object.keys(scenarios))('%s, cut off after each commit', async (name, { annotate }) => {
  const cuts = await cutEverywhere(scenarios[name]);
  expect(cuts).toBeGreaterThan(3);
  await annotate(`${cuts} cuts`);
});

test('the check notices a recovery that offers a dispatched message as not sent', async () => {
  const { recover } = Dispatcher.prototype;
  const broken = vi.spyOn(Dispatcher.prototype, 'recover').mockImplementation(function () {
    this.parts.database.run("UPDATE operations SET phase = 'held' WHERE phase = 'dispatching'");
    recover.call(this);
  });
  onTestFinished(() => broken.mockRestore());
  await expect(cutEverywhere(scenarios.shell)).rejects.toThrow('nothing arrives twice');
});

test('the check notices a save that is acknowledged before it is committed', async () => {
  const { save } = DraftStore.prototype;
  const broken = vi.spyOn(DraftStore.prototype, 'save').mockImplementation(function (request) {
    setImmediate(() => save.call(this, request));
    return { outcome: 'saved', base: { ...request, revision: request.revision + 1 } };
  });
  onTestFinished(() => broken.mockRestore());
  await expect(cutEverywhere(scenarios.discard)).rejects.toThrow('Kept: text');
});

test('the check notices a briefing that holds a dismissed message', async () => {
  const { newestFirst } = Journal.prototype;
  const broken = vi.spyOn(Journal.prototype, 'newestFirst').mockImplementation(function (...range) {
    return newestFirst
      .apply(this, range)
      .map((item) => ({ ...item, body: { ...item.body, confirmed: true } }));
  });
  onTestFinished(() => broken.mockRestore());
  await expect(cutEverywhere(scenarios['follow-up'])).rejects.toThrow('in doubt: SECOND told');
});
