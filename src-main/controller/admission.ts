import { isShellCommand, type Message } from '#contract/draft';
import type { ResolvedProfile } from '#contract/profile';
import { messageParts } from '../attachments/message-parts';
import { unlessAborted } from '../base/unless-aborted';
import type { Prompt, Runtime, RuntimeOptions } from '../runtimes/runtime';
import { briefingFor } from './briefing';
import type { LiveRuntime, Recipient } from './live-runtime';
import type { RuntimeSlot } from './runtime-slot';
import type { SessionParts } from './session-parts';

export interface AdmissionRequest extends RuntimeOptions {
  readonly sessionId: string;
  readonly message: Message;
  readonly slot: RuntimeSlot;
  readonly turn: Recipient;
  /** Aborts at a Stop. An agent that is starting goes on, and is warm for the next message. */
  readonly stopped: AbortSignal;
  /** Aborts when an agent that is starting should be closed too. */
  readonly abandoned: AbortSignal;
}

export interface Admitted {
  readonly live: LiveRuntime;
  readonly runtime: Runtime;
  readonly prompt: Prompt;
  /** Whether the agent will know the whole session once it has this prompt. */
  readonly catchesUp: boolean;
}

/** Everything that has to be true and ready before a message's first byte may leave. */
export async function admit(parts: SessionParts, request: AdmissionRequest): Promise<Admitted> {
  const { catalog, journal, workspaces, agents, blobs } = parts;
  const { sessionId, message, slot, stopped } = request;
  const wait = <Value>(work: Promise<Value>): Promise<Value> => unlessAborted(work, stopped);
  const isShell = isShellCommand(message.text);

  const attachments = await wait(parts.attachments.ready(message.attachments));
  const { note, ...place } = await wait(
    workspaces.enter(catalog.get(sessionId).workspaceId, sessionId),
  );
  if (note) journal.append(sessionId, null, [{ type: 'notice', severity: 'info', text: note }]);
  await wait(parts.cleanHost(place.host));

  parts.settings.refresh();
  const agent = isShell ? null : await wait(agents.choose(request.profile.agent, place.host));
  const profile = { ...request.profile, agent };
  const continuity = catalog.continuityOf(sessionId);

  const tooSlow = new AbortController();
  const giveUp = (): void => tooSlow.abort(new Error('The agent did not start in time.'));
  const timer = request.signInMethod ? undefined : setTimeout(giveUp, parts.timing.startMs);
  const { live, runtime } = await slot
    .acquire({
      place,
      profile,
      signInMethod: request.signInMethod,
      turn: request.turn,
      resume: continuity?.agentId === agent ? continuity.agentSessionId : null,
      signal: AbortSignal.any([request.abandoned, tooSlow.signal]),
      install: (started) => agent && recordAgent(parts, sessionId, { ...profile, agent }, started),
    })
    .finally(() => clearTimeout(timer));
  stopped.throwIfAborted();
  if (agent) catalog.setProfile(sessionId, profile);

  // An agent recognizes its commands only at the very start of a prompt.
  const commands = agent ? (agents.offerOf(agent)?.commands ?? []) : [];
  const isCommand = commands.some(({ name }) => message.text.split(/\s/, 1)[0] === `/${name}`);
  const catchesUp = !isShell && !isCommand;
  const seen = catalog.continuityOf(sessionId)?.seen ?? 0;

  const { acceptsImages } = runtime;
  const prompt = {
    text: message.text,
    parts: await wait(messageParts(attachments, { blobs, host: place.host, acceptsImages })),
    briefing: catchesUp ? briefingFor(journal, sessionId, seen) : null,
  };
  await wait(live.scope.beginTurn());
  return { live, runtime, prompt, catchesUp };
}

/** Stores the continuity record as soon as it exists, and tells the user of any break in it. */
function recordAgent(
  { database, catalog, journal, agents }: SessionParts,
  sessionId: string,
  profile: ResolvedProfile & { agent: string },
  { continuity: agentSessionId }: Runtime,
): void {
  const before = catalog.continuityOf(sessionId);
  if (before?.agentId === profile.agent && before.agentSessionId === agentSessionId) return;

  database.transaction('synced', () => {
    catalog.setContinuity(sessionId, { agentId: profile.agent, agentSessionId, seen: 0 });
    catalog.setProfile(sessionId, profile);
    if (!before?.seen) return;

    const name = agents.nameOf(profile.agent);
    const text =
      before.agentId === profile.agent
        ? `${name} could not resume its own session, so it is given the transcript so far.`
        : `Changed from ${agents.nameOf(before.agentId)} to ${name}, which is given the transcript so far.`;
    journal.append(sessionId, null, [{ type: 'notice', severity: 'info', text }]);
  });
}
