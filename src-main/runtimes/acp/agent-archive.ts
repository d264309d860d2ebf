import type * as acp from '@agentclientprotocol/sdk';
import { Refused } from '#contract/reply';
import type { AgentSession } from '#contract/transfer';
import type { Update } from '../runtime';
import type { LaunchedAgent } from './launched-agent';
import { textOf } from './tool-calls';
import { translate } from './updates';

const mostSessions = 500;

export interface ReplayedTurn {
  text: string;
  readonly updates: Update[];
}

/** Lists the sessions that the agent itself has stored for a directory. */
export async function listOwnSessions(agent: LaunchedAgent, cwd: string): Promise<AgentSession[]> {
  if (!agent.capabilities.sessionCapabilities?.list || !agent.capabilities.loadSession) {
    throw new Refused(
      'unavailable',
      `${agent.definition.name} cannot list and replay its own sessions.`,
    );
  }
  const sessions: acp.SessionInfo[] = [];
  let cursor: string | null | undefined;
  do {
    const page = await agent.request<acp.ListSessionsResponse>('session/list', { cwd, cursor });
    sessions.push(...page.sessions);
    cursor = page.sessions.length > 0 ? page.nextCursor : null;
  } while (cursor && sessions.length < mostSessions);

  return sessions
    .filter((listed) => listed.cwd === cwd)
    .map(({ sessionId, title, updatedAt }) => ({
      id: sessionId,
      title: title?.slice(0, 200) ?? '',
      updatedAt: Date.parse(updatedAt ?? '') || null,
    }));
}

export async function replayOwnSession(
  agent: LaunchedAgent,
  cwd: string,
  sessionId: string,
): Promise<ReplayedTurn[]> {
  const turns: ReplayedTurn[] = [];
  agent.listener = { ...agent.listener, onUpdate: ({ update }) => replay(turns, update, agent) };
  await agent.request('session/load', { sessionId, cwd, mcpServers: [] });
  return turns;
}

function replay(turns: ReplayedTurn[], update: acp.SessionUpdate, { quirks }: LaunchedAgent): void {
  const text = update.sessionUpdate === 'user_message_chunk' ? textOf(update.content) : '';
  const updates = translate(update, quirks);
  const last = turns.at(-1);
  if (last && !(text && last.updates.length > 0)) {
    last.text += text;
    last.updates.push(...updates);
  } else if (text || updates.length > 0) {
    turns.push({ text, updates });
  }
}
