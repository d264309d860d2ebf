import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from '../support/app';
import { ModelServer } from '../../testing/model-server';
import { Random } from '../../testing/random';
import { isAlive } from '../../testing/scratch';
import { Agents } from './agents';
import { CallLog } from './calls';
import { soon } from './controls';
import { Judge } from './judge';
import { Repository } from './repository';
import { Subject } from './subject';
import { User } from './user';

const seed = Number(process.env.SOAK_SEED ?? 1);
const kills = Number(process.env.SOAK_KILLS ?? 6);

const victims = ['app', 'page', 'agent'] as const;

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
  test.setTimeout(120_000 + kills * 30_000);
  const server = await ModelServer.start();
  const schedule = new Random(seed);
  const calls = new CallLog(scratch.agent);
  const repository = new Repository(scratch, calls);
  const agents = new Agents(scratch, server, new Random(seed + 2), calls);
  const judge = new Judge(scratch, agents, repository, calls);
  const user = new User(new Random(seed + 1), repository, agents);
  const killed = { app: 0, page: 0, agent: 0, inUndo: 0, withTwoWindows: 0 };
  let longestLingerMs = 0;
  let subject = await Subject.launch(holdfast, judge.acknowledgements, [scratch.project]);

  /** The kill falls among the user's actions, most often within a few milliseconds of one. */
  async function actUntil(kill: () => boolean): Promise<boolean> {
    for (let left = schedule.below(10); left > 0; left--) await user.act(subject);
    const hasTwoWindows = (await subject.pagePids()).length > 1;
    const isAtFiles = schedule.below(3) === 0;
    // A turn that is about to be undone is one during which the user saves a file.
    await user.act(
      subject,
      isAtFiles ? schedule.pick(['editWhileAgentThinks', 'editAtCard']) : 'send',
    );
    // On a slow machine, the kills would otherwise all fall while an agent is starting.
    if (isAtFiles) await judge.settled(subject);
    else if (schedule.below(2)) await judge.dispatched(subject);
    const first = isAtFiles
      ? schedule.pick(['undo', 'undo', 'rewind', 'apply', 'archive'])
      : undefined;
    let hasStruck = false;
    const wait = isAtFiles ? aimAtWrite() : delay(schedule.share() ** 3 * 600);
    const strike = wait.then(() => ((hasStruck = true), kill()));
    try {
      await user.act(subject, first);
      while (!hasStruck) await user.act(subject);
    } catch (error) {
      if (!hasStruck) throw error;
    }
    if (hasTwoWindows && (await strike)) killed.withTwoWindows++;
    return strike;
  }

  /** Files are written in too short a time for a kill to meet it by chance. */
  async function aimAtWrite() {
    const afterMs = schedule.share() * 250;
    await soon(() => subject.writesFiles(), 40);
    await delay(afterMs);
  }

  const rounds = {
    async app() {
      let killedAt = 0;
      await actUntil(() => ((killedAt = performance.now()), subject.process.kill('SIGKILL')));
      await subject.exited;
      await expect
        .poll(() => scratch.processes(), { message: 'No process is left', intervals: [20] })
        .toEqual([]);
      longestLingerMs = Math.max(longestLingerMs, Math.round(performance.now() - killedAt));
      expect(longestLingerMs, 'No process outlives the app for long').toBeLessThan(graceMs);

      subject = await Subject.launch(holdfast, judge.acknowledgements);
      await judge.nothingRuns(subject);
      const { shown } = await subject.query({
        shown: `SELECT content ->> 'text' AS text FROM drafts
                WHERE id = (SELECT draftId FROM restore_target)`,
      });
      expect(await subject.composers(), 'The last draft is back').toContain(shown[0].text);
      return true;
    },
    async page() {
      const pid = await subject.pagePid();
      await actUntil(() => killIfAlive(pid));
      await subject.pagesReplaced(pid);
      return true;
    },
    agent: () => actUntil(() => killIfAlive(agents.livingPid)),
  };

  for (let done = 0; done < kills;) {
    // The first three are one of each, so that the shortest run has them all.
    // An agent that has lost its session is told the whole transcript, which the judge reads too.
    scratch.agent.plan({ forgetful: schedule.below(3) === 0 });
    agents.renewScripts();
    const victim = victims[done] ?? schedule.pick(victims);
    if (await rounds[victim]()) {
      killed[victim]++;
      if (++done % 25 === 0) console.log(`${done} kills`, JSON.stringify(judge.counts));
    }
    await judge.settled(subject);
    const { cutUndos } = await judge.check(subject);
    killed.inUndo += cutUndos.length;
    await user.settleUndos(subject);
  }

  await judge.settled(subject);
  await judge.check(subject);
  repository.checkStores();
  for (const [what, rows] of Object.entries(await subject.query(tallies))) {
    console.log(what, Object.fromEntries(rows.map(({ name, count }) => [name, count])));
  }
  console.log({ seed, killed, longestLingerMs, typedCharacters: user.typed.length });
  console.log({ ...judge.counts, ...agents.counts, ...repository.counts });
  expect(judge.counts.acknowledgedCharacters).toBeGreaterThan(0);
  expect(judge.counts.deliveries).toBeGreaterThan(0);

  subject.process.kill('SIGTERM');
  await subject.exited;
  await expect.poll(() => scratch.processes(), 'No process outlives the app').toEqual([]);
  server.stop();
});
