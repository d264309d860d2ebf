import { RemediableError } from '#contract/operation';
import * as acp from '@agentclientprotocol/sdk';
import { randomUUID } from 'node:crypto';
import type { RuntimeContext } from '../runtime';
import type { LaunchedAgent } from './launched-agent';
import type { SessionState } from './session-options';
import { bannerOf } from './updates';

const notFound = -32002;
const methodNotFound = -32601;

/**
 * Matches "no such session" errors. codex-acp 2.13, pi-acp 0.0.34 and Gemini CLI 0.72 use generic error codes
 * for this case, so only the text identifies it.
 */
const noSuchSession =
  /no rollout found|(unknown|no such) session|invalid session identifier|no previous sessions found|\b(session|conversation|thread)\b.{0,80}\b(not found|does not exist)/i;

export interface OpenedSession {
  readonly sessionId: string;
  readonly state: SessionState;
  readonly hasResumed: boolean;
  /** A greeting that the agent will send as if it were a reply. */
  readonly banner?: string;
}

/** Resumes or loads the agent's earlier session, and creates a new session only if that is gone. */
export async function openSession(
  agent: LaunchedAgent,
  opening: Pick<acp.NewSessionRequest, 'cwd' | 'mcpServers'>,
  { resume, forkAt }: Pick<RuntimeContext, 'resume' | 'forkAt'>,
  isReadOnly = false,
): Promise<OpenedSession> {
  const _meta = agent.definition.known?.sessionMeta?.(isReadOnly);
  const sessionId =
    resume && forkAt ? await fork(agent, { ...opening, sessionId: resume }, forkAt) : resume;
  const state = sessionId && (await reopen(agent, { ...opening, sessionId, _meta }));
  if (state) return { sessionId, state, hasResumed: true };

  const created = await agent.request<acp.NewSessionResponse>('session/new', { ...opening, _meta });
  return {
    sessionId: created.sessionId,
    state: created,
    hasResumed: false,
    banner: bannerOf(created),
  };
}

/**
 * Copies a session up to a message and returns the copy's id, or null if the agent cannot. This uses a
 * JetBrains extension that agents may drop, and an agent that ignored it would copy the whole session. So
 * first check that the agent refuses a made-up message id.
 */
async function fork(
  agent: LaunchedAgent,
  request: acp.LoadSessionRequest,
  at: string,
): Promise<string | null> {
  const forkAt = async (messageId: string): Promise<string | null> => {
    const _meta = { jetbrains: { air: { fork: { version: 1, messageId } } } };
    try {
      return (await agent.request<acp.NewSessionResponse>('session/fork', { ...request, _meta }))
        .sessionId;
    } catch (error) {
      if (error instanceof Error && error.cause instanceof acp.RequestError) return null;
      throw error;
    }
  };
  const honoursIt = agent.quirks.forksAtMessage && (await forkAt(randomUUID())) === null;
  return honoursIt ? forkAt(at) : null;
}

/** Returns null if the agent says that the session does not exist, or that it cannot reopen sessions. */
async function reopen(
  agent: LaunchedAgent,
  request: acp.LoadSessionRequest,
): Promise<SessionState | null> {
  const { sessionCapabilities, loadSession } = agent.capabilities;
  const methods = [
    ...(sessionCapabilities?.resume ? ['session/resume'] : []),
    ...(loadSession ? ['session/load'] : []),
  ];

  let obstacle: Error | undefined;
  for (const method of methods) {
    try {
      return (await agent.request<SessionState | null>(method, request)) ?? {};
    } catch (error) {
      if (!(error instanceof Error && error.cause instanceof acp.RequestError)) throw error;
      const isGone =
        [notFound, methodNotFound].includes(error.cause.code) || noSuchSession.test(error.message);
      if (!isGone) obstacle ??= error;
    }
  }
  if (!obstacle) return null;
  throw new RemediableError(
    `${agent.definition.name} could not resume its session, which may well still exist. ${obstacle.message}`,
    { kind: 'start-afresh' },
  );
}
