import { randomUUID } from 'node:crypto';
import { previewOf } from '#contract/draft';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { Session } from '#contract/session';
import type { AgentSession } from '#contract/transfer';
import type { AgentConsultant } from '../../controller/agent-consultant';
import type { HostFolder } from '../../hosts/host';
import {
  listOwnSessions,
  replayOwnSession,
  type ReplayedTurn,
} from '../../runtimes/acp/agent-archive';
import type { AgentDirectory } from '../../runtimes/agent-directory';
import type { SessionFolders } from '../../sessions/session-folders';
import type { JournalEntry } from '../../transcript/projection';
import { TurnOutput } from '../../transcript/turn-output';
import type { UndoParts } from '../../undo/undo-parts';
import type { Append } from './session-assembler';
import type { TransferParts } from './transfer-parts';

export interface BringInParts extends TransferParts, Pick<UndoParts, 'turns' | 'continuities'> {
  readonly agents: AgentDirectory;
  readonly consultant: AgentConsultant;
}

export async function listAgentSessions(
  { folders, consultant, continuities }: BringInParts,
  { workspaceId, agentId }: Payload<'listAgentSessions'>,
): Promise<AgentSession[]> {
  const folder = projectFolder(folders, workspaceId);
  const own = await consultant.consult(agentId, folder, (agent) =>
    listOwnSessions(agent, folder.cwd),
  );
  return own.filter(({ id }) => !continuities.sessionContinuing(id));
}

/** Copies a session from the agent's own history. The next message continues that same agent session. */
export function bringIn(
  parts: BringInParts,
  request: Payload<'bringInAgentSession'>,
): Promise<Session> {
  const { catalog, journal, turns, continuities, agents, locks } = parts;
  const { workspaceId, agentId, agentSessionId } = request;

  return locks.hold(agentSessionId, async () => {
    const known = continuities.sessionContinuing(agentSessionId);
    if (known) return catalog.get(known);
    const folder = projectFolder(parts.folders, workspaceId);
    const replayed = await parts.consultant.consult(agentId, folder, (agent) =>
      replayOwnSession(agent, folder.cwd, agentSessionId),
    );
    const id = randomUUID();
    const title = request.title || previewOf({ text: replayed[0]?.text ?? '', attachments: [] });

    const fill = async (append: Append): Promise<void> => {
      for (const turn of replayed) {
        const key = { sessionId: id, id: randomUUID() };
        turns.addFinished(key, journal.lastSequence(id) + 1, agentId);
        await append(entriesOf(turn, key.id), key.id);
      }
      catalog.setProfile(id, { ...agents.defaults(), agent: agentId });
      continuities.set(id, { agentId, agentSessionId, since: 0, seen: journal.lastSequence(id) });
    };
    return locks.hold(id, () => parts.assembler.assemble({ id, workspaceId, title }, fill));
  });
}

/** Replayed output goes through `TurnOutput`, so that it has the same size limits as live output. */
function entriesOf({ text, updates }: ReplayedTurn, turnId: string): JournalEntry[] {
  const entries: JournalEntry[] = text
    ? [{ type: 'message', text, attachments: [] }, { type: 'receipt' }]
    : [];
  const output = new TurnOutput(turnId, { commit: (batch) => void entries.push(...batch) });
  for (const update of updates) output.add(update);
  return [...entries, ...output.close(false), { type: 'ending', outcome: 'completed', text: '' }];
}

function projectFolder(folders: SessionFolders, workspaceId: string): HostFolder {
  const folder = folders.of({ workspaceId, sessionId: null });
  if (!folder) {
    throw new Refused('invalid', 'First open the project in which those sessions were started.');
  }
  return folder;
}
