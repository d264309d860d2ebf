import { randomUUID } from 'node:crypto';
import { previewOf } from '#contract/draft';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { Session } from '#contract/session';
import type { AgentSession } from '#contract/transfer';
import { unlessAborted } from '../../base/unless-aborted';
import type { SessionParts } from '../../controller/session-parts';
import { listOwnSessions, replayOwnSession } from '../../runtimes/acp/agent-archive';
import type { LaunchedAgent } from '../../runtimes/acp/launched-agent';
import { launchAgent } from '../../runtimes/start-agent';
import type { Entry } from '../../transcript/projection';
import { TurnOutput } from '../../transcript/turn-output';
import { assemble } from './assemble';

/** The sessions that an agent has of its own in a project, less those that Holdfast has. */
export async function listAgentSessions(
  parts: SessionParts,
  request: Payload<'listAgentSessions'>,
): Promise<AgentSession[]> {
  const sessions = await consult(parts, request, listOwnSessions);
  return sessions.filter(({ id }) => !parts.catalog.continuing(id));
}

/** Copies an agent's own session into the library. The next message goes on in that very one. */
export function bringIn(
  parts: SessionParts,
  request: Payload<'bringInAgentSession'>,
): Promise<Session> {
  const { catalog, journal, agents, locks } = parts;
  const { workspaceId, agentId, agentSessionId } = request;

  return locks.hold(agentSessionId, async () => {
    const known = catalog.continuing(agentSessionId);
    if (known) return catalog.get(known);
    const turns = await consult(parts, request, (agent, cwd) =>
      replayOwnSession(agent, cwd, agentSessionId),
    );
    const id = randomUUID();
    const title = request.title || previewOf({ text: turns[0]?.text ?? '', attachments: [] });

    const build = () =>
      assemble(parts, { id, workspaceId, title }, async (append) => {
        for (const { text, updates } of turns) {
          const turnId = randomUUID();
          const entries: Entry[] = text
            ? [{ type: 'message', text, attachments: [] }, { type: 'receipt' }]
            : [];
          // The same limits hold as for output that is live.
          const output = new TurnOutput(turnId, {
            commit: (batch) => void entries.push(...batch),
            tailsChanged: () => undefined,
            failed: (error) => parts.log('Could not read a replayed turn', error),
          });
          for (const update of updates) output.add(update);
          entries.push(...output.close(false), { type: 'ending', outcome: 'completed', text: '' });
          await append(entries, turnId);
        }
        catalog.setProfile(id, { ...agents.defaults(), agent: agentId });
        catalog.setContinuity(id, { agentId, agentSessionId, seen: journal.lastSequence(id) });
      });
    return locks.hold(id, build);
  });
}

/** Starts the agent for one question, and leaves none of its processes. */
async function consult<Answer>(
  parts: SessionParts,
  { workspaceId, agentId }: Payload<'listAgentSessions'>,
  ask: (agent: LaunchedAgent, cwd: string) => Promise<Answer>,
): Promise<Answer> {
  const place = parts.workspaces.placeOf(workspaceId, null);
  if (!place) throw new Refused('invalid', 'Open the project that the sessions were begun in.');
  const definition = parts.agents.definition(agentId);
  const scope = parts.ledger.createScope(place);
  const patience = AbortSignal.timeout(parts.timing.startMs);
  try {
    const launched = launchAgent(parts, agentId, scope, patience);
    return await unlessAborted(
      launched.then((agent) => ask(agent, place.cwd)),
      patience,
    );
  } catch (error) {
    throw patience.aborted
      ? new Refused('unavailable', `${definition.name} did not answer.`)
      : error;
  } finally {
    await scope.reapAll();
  }
}
