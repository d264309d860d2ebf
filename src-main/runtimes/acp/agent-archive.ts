import * as acp from '@agentclientprotocol/sdk';
import { Refused } from '#contract/reply';
import type { AgentSession } from '#contract/transfer';
import type { ProcessScope } from '../../hosts/process-scope';
import type { AgentDefinition } from '../../settings/known-agents';
import type { Update } from '../runtime';
import { acpClient } from './acp-client';
import { AgentProcess } from './agent-process';
import { clientCapabilities } from './requests';
import { textOf } from './tool-calls';
import { translate } from './updates';

const mostSessions = 500;

export interface ReplayedTurn {
  text: string;
  readonly updates: Update[];
}

/** An agent, started only to tell of the sessions that it keeps itself. */
export class AgentArchive {
  static async open(definition: AgentDefinition, scope: ProcessScope): Promise<AgentArchive> {
    const turns: ReplayedTurn[] = [];
    const client = acpClient({ ask: () => Promise.resolve(null) }, ({ update }) =>
      replay(turns, update),
    );
    const process = await AgentProcess.spawn(definition, scope, client);
    const archive = new AgentArchive(process, scope.place.cwd, turns);

    const { agentCapabilities: can } = await archive.#request<acp.InitializeResponse>(
      'initialize',
      {
        protocolVersion: acp.PROTOCOL_VERSION,
        clientCapabilities,
      },
    );
    if (can?.sessionCapabilities?.list && can.loadSession) return archive;
    throw new Refused('unavailable', `${definition.name} cannot list and replay its own sessions.`);
  }

  private constructor(
    private readonly process: AgentProcess,
    private readonly cwd: string,
    private readonly turns: ReplayedTurn[],
  ) {}

  async list(): Promise<AgentSession[]> {
    const sessions: acp.SessionInfo[] = [];
    let cursor: string | null | undefined;
    do {
      const page = await this.#request<acp.ListSessionsResponse>('session/list', {
        cwd: this.cwd,
        cursor,
      });
      sessions.push(...page.sessions);
      cursor = page.sessions.length > 0 ? page.nextCursor : null;
    } while (cursor && sessions.length < mostSessions);

    return sessions
      .filter(({ cwd }) => cwd === this.cwd)
      .map(({ sessionId, title, updatedAt }) => ({
        id: sessionId,
        title: title?.slice(0, 200) ?? '',
        updatedAt: Date.parse(updatedAt ?? '') || null,
      }));
  }

  async load(sessionId: string): Promise<ReplayedTurn[]> {
    await this.#request('session/load', { sessionId, cwd: this.cwd, mcpServers: [] });
    return this.turns;
  }

  #request<Response>(method: string, parameters: object): Promise<Response> {
    return this.process.answer(this.process.connection.agent.request<Response>(method, parameters));
  }
}

function replay(turns: ReplayedTurn[], update: acp.SessionUpdate): void {
  const text = update.sessionUpdate === 'user_message_chunk' ? textOf(update.content) : '';
  const updates = translate(update);
  const last = turns.at(-1);
  if (last && !(text && last.updates.length > 0)) {
    last.text += text;
    last.updates.push(...updates);
  } else if (text || updates.length > 0) {
    turns.push({ text, updates });
  }
}
