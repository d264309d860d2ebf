// Turns of the scripted agent, for measures whose turns can outlast the page's own waits.
import { setTimeout as delay } from 'node:timers/promises';
import type { Holdfast } from './contenders';
import type { PageTools } from './page-tools';
import type { RunningApp } from './running-app';

const patienceMs = 300_000;

let lastMessage = 0;

/** A contender starts with the built-in agent as its default. Settings that name no default have the scripted agent. */
export const useScriptedAgent = ({ scratch }: Holdfast) => scratch.settings({});

/** Asks the page every 25 ms, which costs it less than a look in every frame. Returns the page's time. */
export async function eventually<A>(
  app: RunningApp,
  isShown: (tools: PageTools, argument: A) => unknown,
  argument?: A,
): Promise<number> {
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await delay(25)) {
    if (await app.inPage(isShown, argument)) return app.inPage(({ now }) => now());
  }
  throw new Error(`The page never showed ${isShown}. It says: ${await app.textOf('body')}`);
}

/**
 * Types a message into the focused Composer, sends it, and waits for the end of the turn in which the agent
 * takes these steps. With checkpoints on, a turn is over when its list of changed files is shown.
 */
export async function runTurn(
  app: RunningApp,
  ours: Holdfast,
  steps: object[],
  { hasCheckpoints = true, beforeSend = async () => {} } = {},
) {
  const { agent } = ours.scratch;
  const message = `m${++lastMessage}x`;
  const reply = `Done with ${message}.`;
  agent.plan({ scripts: { [message]: [...steps, { say: reply }] } });
  await app.type(message);
  await app.shows(ours.composer, message);
  await beforeSend();
  const pressedAt = await app.watch(
    ({ next }) => next('keydown'),
    null,
    () => app.press('Return'),
  );
  const endedAt = await eventually(
    app,
    ({ find, textOf }, { transcript, stop, reply, hasCheckpoints }) => {
      const after = textOf(transcript).split(reply)[1];
      if (after === undefined || find(stop)) return false;
      return !hasCheckpoints || /files? changed/.test(after);
    },
    { transcript: ours.transcript, stop: ours.stop, reply, hasCheckpoints },
  );
  return { pressedAt, endedAt };
}
