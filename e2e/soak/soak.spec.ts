import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from '../support/app';
import { Random } from '../support/random';
import { isAlive, type Scratch } from '../support/scratch';
import { Judge } from './judge';
import { Subject } from './subject';
import { User } from './user';

const seed = Number(process.env.SOAK_SEED ?? 1);
const kills = Number(process.env.SOAK_KILLS ?? 6);

const victims = ['app', 'page', 'agent'] as const;

const tool = { sessionUpdate: 'tool_call', toolCallId: 'work', title: 'Work' };
const replies = [
  [{ say: 'At once.' }],
  [{ pause: 300 }, { say: 'After a silence.' }],
  Array.from({ length: 25 }, () => [{ say: 'More **words**. ' }, { pause: 15 }]).flat(),
  [{ update: tool }, { run: 'exec sleep 600' }, { pause: 300 }, { say: 'It is running.' }],
];

/** The agent that was started last, of those that are still this test's own processes. */
function livingAgent(scratch: Scratch): number | undefined {
  const ours = scratch.processes();
  return scratch.agent.seen('start').findLast(({ pid }) => ours.includes(pid))?.pid;
}

function killIfAlive(pid: number | undefined): boolean {
  if (!pid || !isAlive(pid)) return false;
  return process.kill(pid, 'SIGKILL');
}

test(`the promises hold through ${kills} kills (seed ${seed})`, async ({ holdfast, scratch }) => {
  test.setTimeout(120_000 + kills * 30_000);
  // An agent that does not end with its stdin leaves the guardian something to end.
  scratch.agent.plan({ otherwise: replies, lingers: true });
  const schedule = new Random(seed);
  const judge = new Judge(scratch);
  const user = new User(new Random(seed + 1));
  const killed = { app: 0, page: 0, agent: 0 };
  let subject = await Subject.launch(holdfast, judge.acknowledgements, [scratch.project]);

  /** The kill falls among the user's actions, most often within a few milliseconds of one. */
  async function actUntil(kill: () => boolean): Promise<boolean> {
    for (let left = schedule.below(10); left > 0; left--) await user.act(subject);
    await user.act(subject, 'send');
    // On a slow machine, the kills would otherwise all fall while an agent is starting.
    if (schedule.below(2)) await judge.dispatched(subject);
    let hasStruck = false;
    const strike = delay(schedule.share() ** 3 * 600).then(() => ((hasStruck = true), kill()));
    try {
      while (!hasStruck) await user.act(subject);
    } catch (error) {
      if (!hasStruck) throw error;
    }
    return strike;
  }

  const rounds = {
    async app() {
      await actUntil(() => subject.process.kill('SIGKILL'));
      await subject.exited;
      const left = scratch.processes();
      subject = await Subject.launch(holdfast, judge.acknowledgements);
      await judge.nothingRuns(subject);
      await expect
        .poll(() => left.filter(isAlive), { message: 'No process is left', intervals: [50] })
        .toEqual([]);

      const { shown } = await subject.query({
        shown: `SELECT content ->> 'text' AS text FROM drafts
                WHERE id = (SELECT draftId FROM restore_target)`,
      });
      expect(await subject.composer(), 'The last draft is back').toMatchObject(shown[0]);
      return true;
    },
    async page() {
      const pid = await subject.pagePid();
      await actUntil(() => killIfAlive(pid));
      await subject.pageReplaced(pid);
      return true;
    },
    agent: () => actUntil(() => killIfAlive(livingAgent(scratch))),
  };

  for (let done = 0; done < kills;) {
    // The first three are one of each, so that the shortest run has them all.
    // An agent that has lost its session is told the whole transcript, which the judge reads too.
    scratch.agent.plan({ forgetful: schedule.below(3) === 0 });
    const victim = victims[done] ?? schedule.pick(victims);
    if (await rounds[victim]()) {
      killed[victim]++;
      if (++done % 25 === 0) console.log(`${done} kills`, JSON.stringify(judge.counts));
    }
    await judge.settled(subject);
    await judge.check(subject);
  }

  const { operations } = await judge.check(subject);
  const messages = {};
  for (const { phase } of operations) messages[phase] = (messages[phase] ?? 0) + 1;
  console.log({ seed, killed, typedCharacters: user.typed.length, ...judge.counts, messages });
  expect(judge.counts.acknowledgedCharacters).toBeGreaterThan(0);
  expect(judge.counts.deliveries).toBeGreaterThan(0);

  subject.process.kill('SIGTERM');
  await subject.exited;
  await expect.poll(() => scratch.processes(), 'No process outlives the app').toEqual([]);
});
