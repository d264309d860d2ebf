import { expect, onTestFinished, test, vi } from 'vitest';
import { UnfinishedUndos } from '../../src-main/checkpoints/unfinished-undos';
import { DraftStore } from '../../src-main/drafts/draft-store';
import { Dispatcher } from '../../src-main/operations/dispatcher';
import { Journal } from '../../src-main/transcript/journal';
import { placeRelease } from '../releases/place-release';
import { placeV5 } from '../releases/place-v5';
import { Main, scratchForTest } from '../../testing/in-process';
import { fileScenarios } from './file-scenarios';
import { expectSound } from './fuzz';
import { landingScenarios } from './landing-scenarios';
import { checkPromises, contentsOf } from './promises';
import { Recording, wordsIn } from './recording';
import { scenarios } from './scenarios';
import { toolScenarios } from './tool-scenarios';

vi.setConfig({ testTimeout: 600_000 });

/** Returns how many cuts it checked. */
async function cutEverywhere(scenario): Promise<number> {
  const main = new Main();
  const { scratch, agent } = main;
  const recording = new Recording(main);
  const window = await main.window();
  await window.stores.navigation.restoreTargetWritten();
  const checkFiles = await scenario({
    main,
    window,
    scratch,
    agent,
    begin: () => recording.begin(),
  });
  await window.wire.drained();

  const whole = contentsOf(main);
  const cuts = await recording.cuts();
  const delivered = cuts
    .at(-1)
    .seen('delivered')
    .flatMap(({ typed }) => typed);
  expect(delivered).toEqual(expect.arrayContaining(agent.texts.flatMap(wordsIn)));
  for (const [index, cut] of cuts.entries()) {
    for (const moment of checkFiles && cut.changesFiles()
      ? ['after', 'before the next']
      : ['after']) {
      cut.restore(moment);
      await checkPromises(scratch, cut, whole, checkFiles).catch((error) => {
        error.message = `Commit ${index} of ${cuts.length - 1}, ${moment}: ${error.message}`;
        throw error;
      });
    }
  }
  return cuts.length;
}

const all = { ...scenarios, ...fileScenarios, ...toolScenarios, ...landingScenarios };

test.for(Object.keys(all))('%s, cut off after each commit', async (name, { annotate }) => {
  const cuts = await cutEverywhere(all[name]);
  expect(cuts).toBeGreaterThan(2);
  await annotate(`${cuts} cuts`);
});

const releases = { 4: placeRelease, 5: placeV5 };

test.for([4, 5])(
  'the upgrade from version %i, cut off after each commit',
  async (version, { annotate }) => {
    const scratch = scratchForTest();
    releases[version](scratch);
    const found = (main) => {
      const { sessions, drafts } = contentsOf(main);
      return {
        drafts: drafts.map(({ content }) => content),
        changeSets: main.rows('SELECT id, kind, storeId, changes FROM change_sets ORDER BY number'),
        sessions: sessions.map(({ title, status, items, operations }) => ({
          title,
          status,
          items: items.map(({ body }) => body),
          operations: operations.map(({ phase, message }) => ({ phase, message })),
        })),
      };
    };
    const main = new Main(scratch);
    const recording = new Recording(main);
    recording.begin(0);
    await (await main.window(null)).quiet();
    const whole = found(main);
    expect(whole.sessions.length).toBeGreaterThan(5);

    const cuts = await recording.cuts();
    for (const cut of cuts) {
      cut.restore('after');
      const again = new Main(scratch);
      expect(found(again)).toEqual(whole);
      await expectSound(again);
      await again.close();
    }
    await annotate(`${cuts.length} cuts`);
  },
);

test('the check notices an undo that writes before its plan is stored', async () => {
  const broken = vi.spyOn(UnfinishedUndos.prototype, 'add').mockReturnValue('not stored');
  onTestFinished(() => broken.mockRestore());
  await expect(cutEverywhere(fileScenarios.undo)).rejects.toThrow('Undoable');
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
