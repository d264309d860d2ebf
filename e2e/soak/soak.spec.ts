import { expect, test } from '../support/app';
import { ModelServer } from '../../testing/model-server';
import { serve } from '../../testing/page-server';
import { Random } from '../../testing/random';
import { isAlive } from '../../testing/scratch';
import { Agents } from './agents';
import { Aims, aimsAtWork, aimsAtWrites } from './aims';
import { CallLog } from './calls';
import { createFeatures } from './features';
import { Judge } from './judge';
import { Repository } from './repository';
import { Subject } from './subject';
import { User } from './user';
import { Acknowledgements } from './witness';

const seed = Number(process.env.SOAK_SEED ?? 1);
const kills = Number(process.env.SOAK_KILLS ?? 8);
/** No new round begins after this time. */
const deadline = Date.now() + Number(process.env.SOAK_MINUTES ?? Infinity) * 60_000;

/** The first rounds have every victim and every aim, so that the shortest run has them all. */
const firstRounds = [
  ['app', 'chance'],
  ['page', 'check'],
  ['agent', 'wakeUp'],
  ['app', 'undo'],
  ['app', 'save'],
  ['app', 'update'],
  ['app', 'merge'],
  ['page', 'files'],
];

/** The random actions of a short run might leave these out. */
const firstActions = [
  'send',
  'useTerminal',
  'useEditor',
  'sendLater',
  'runCheck',
  'preview',
  'askAside',
];

/** The guardian's promise. */
const graceMs = 2000;

const tallies = {
  messages: 'SELECT phase AS name, count(*) AS count FROM operations GROUP BY 1',
  restorations: `SELECT coalesce(entry ->> 'kind', type) AS name, count(*) AS count FROM journal
    WHERE type IN ('restored', 'rewind', 'rewind-undone') GROUP BY 1`,
  steering: `SELECT 'messages' AS name, count(*) - count(DISTINCT sessionId || turnId) AS count
    FROM transcript WHERE body ->> 'type' = 'user' AND turnId IS NOT NULL`,
  worktrees: 'SELECT state AS name, count(*) AS count FROM worktrees GROUP BY 1',
};

function killIfAlive(pid: number | undefined): boolean {
  if (!pid || !isAlive(pid)) return false;
  return process.kill(pid, 'SIGKILL');
}

test(`the promises hold through ${kills} kills (seed ${seed})`, async ({ holdfast, scratch }) => {
  test.setTimeout(120_000 + kills * 60_000);
  const server = await ModelServer.start();
  const schedule = new Random(seed);
  const calls = new CallLog(scratch.agent);
  const repository = new Repository(scratch, calls);
  const agents = new Agents(scratch, server, new Random(seed + 2), calls);
  using pages = await serve({});
  const acknowledgements = new Acknowledgements(scratch.write('acknowledgements.jsonl', ''));
  const features = createFeatures({
    ...{ scratch, agents, repository, acknowledgements },
    random: new Random(seed + 3),
    previewPort: pages.port,
  });
  const judge = new Judge(scratch, agents, repository, calls, acknowledgements, features);
  const user = new User(new Random(seed + 1), repository, agents, features);
  const aims = new Aims(schedule, user, judge, agents, features);
  const killed = { app: 0, page: 0, agent: 0, withTwoWindows: 0 };
  /** By what was under way: how many kills fell in it. One kill can count more than once. */
  const fell = {};
  const tally = (places) => {
    for (const [place, isIn] of Object.entries(places)) {
      fell[place] = (fell[place] ?? 0) + Number(isIn);
    }
  };
  let longestLingerMs = 0;
  let subject = await Subject.launch(holdfast, acknowledgements.file, [scratch.project]);

  /** `prepareKill` runs after the user's random actions, and returns the kill. */
  async function actUntil(aim: string, prepareKill): Promise<boolean> {
    for (let left = schedule.below(6); left > 0; left--) await user.act(subject);
    const hasTwoWindows = (await subject.pagePids()).length > 1;
    const kill = await prepareKill();
    const hasKilled = await aims[aim](subject, () => {
      const { underWay } = aims;
      const isHit = kill();
      if (isHit) tally(underWay);
      return isHit;
    });
    if (hasTwoWindows && hasKilled) killed.withTwoWindows++;
    return hasKilled;
  }

  const rounds = {
    async app(aim: string) {
      let killedAt = 0;
      await actUntil(aim, () => {
        return () => ((killedAt = performance.now()), subject.process.kill('SIGKILL'));
      });
      await subject.exited;
      const { isGitTrapped } = features.landings;
      tally({
        save: aim === 'save' && repository.temporaryFiles.length > 0,
        update: aim === 'update' && isGitTrapped,
        merge: aim === 'merge' && isGitTrapped,
      });
      await features.terminals.checkEnded(graceMs);
      await expect
        .poll(() => scratch.processes(), { message: 'No process is left', intervals: [20] })
        .toEqual([]);
      longestLingerMs = Math.max(longestLingerMs, Math.round(performance.now() - killedAt));
      expect(longestLingerMs, 'No process outlives the app for long').toBeLessThan(graceMs);

      subject = await Subject.launch(holdfast, acknowledgements.file);
      await judge.nothingRuns(subject);
      const { shown } = await subject.query({
        shown: `SELECT content ->> 'text' AS text FROM drafts
                WHERE id = (SELECT draftId FROM restore_target)`,
      });
      expect(await subject.composers(), 'The last draft is back').toContain(shown[0].text);
      return true;
    },
    async page(aim: string) {
      let pid = 0;
      await actUntil(aim, async () => {
        pid = await subject.pagePid();
        return () => killIfAlive(pid);
      });
      await subject.pagesReplaced(pid);
      return true;
    },
    agent: (aim: string) => actUntil(aim, () => () => killIfAlive(agents.livingPid)),
  };

  /** Four rounds in ten are aimed at a write. */
  const nextRound = () =>
    schedule.below(10) < 4
      ? ['app', schedule.pick(aimsAtWrites)]
      : [schedule.pick(Object.keys(rounds)), schedule.pick(aimsAtWork)];

  for (const action of firstActions) await user.act(subject, action);
  for (let done = 0; done < kills && Date.now() < deadline;) {
    // An agent that has lost its session is told the whole transcript, which the judge reads too.
    scratch.agent.plan({ forgetful: schedule.below(3) === 0 });
    agents.renewScripts();
    const [victim, aim] = firstRounds[done] ?? nextRound();
    if (await rounds[victim](aim)) {
      killed[victim]++;
      if (++done % 10 === 0) console.log(`${done} kills`, JSON.stringify(fell));
    }
    await features.landings.finish(subject, () => judge.settled(subject));
    await judge.settled(subject);
    const { cutUndos } = await judge.check(subject);
    tally({ undo: cutUndos.length > 0 });
    await user.settleUndos(subject);
  }

  await judge.settled(subject);
  await judge.check(subject);
  repository.checkStores();
  for (const [what, rows] of Object.entries(await subject.query(tallies))) {
    console.log(what, Object.fromEntries(rows.map(({ name, count }) => [name, count])));
  }
  console.log({ seed, killed, fell, longestLingerMs, typedCharacters: user.typed.length });
  console.log({ ...judge.counts, ...agents.counts, ...repository.counts });
  console.log(Object.assign({}, ...Object.values(features).map(({ counts }) => counts)));
  expect(judge.counts.acknowledgedCharacters).toBeGreaterThan(0);
  expect(judge.counts.deliveries).toBeGreaterThan(0);

  subject.process.kill('SIGTERM');
  await subject.exited;
  await expect.poll(() => scratch.processes(), 'No process outlives the app').toEqual([]);
  server.stop();
});
