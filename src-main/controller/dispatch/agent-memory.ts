import { isBlank, isShellCommand } from '#contract/draft';
import { afterMoves, type ResolvedProfile, builtinAgentId } from '#contract/profile';
import type { Database } from '../../database/database';
import type { AgentDirectory } from '../../runtimes/agent-directory';
import type { Runtime, RuntimeContext } from '../../runtimes/runtime';
import type { Catalog } from '../../sessions/catalog';
import type { Continuities, Continuity } from '../../sessions/continuities';
import type { Turns } from '../../sessions/turns';
import type { Journal } from '../../transcript/journal';
import { briefingOf } from './briefing';

interface AgentMemoryParts {
  readonly database: Database;
  readonly catalog: Catalog;
  readonly continuities: Continuities;
  readonly turns: Turns;
  readonly journal: Journal;
  readonly agents: AgentDirectory;
}

type AgentProfile = ResolvedProfile & { readonly agent: string };

/** Tracks how much of a session each agent already knows, and what the agent still has to be told. */
export class AgentMemory {
  constructor(private readonly parts: AgentMemoryParts) {}

  resumption(sessionId: string, agentId: string): Pick<RuntimeContext, 'resume' | 'forkAt'> {
    const { agentSessionId, forkAt } = this.parts.continuities.find(sessionId, agentId) ?? {};
    return { resume: agentSessionId ?? null, forkAt };
  }

  /** Stores a started agent's continuity record, and tells the user if it changed or could not resume. */
  noteStarted(sessionId: string, profile: AgentProfile, runtime: Runtime): void {
    const { database, continuities, journal } = this.parts;
    const { agentSessionId, hasResumed } = runtime;
    database.transaction('synced', () => {
      const text = this.#describeBreak(sessionId, profile.agent, hasResumed);
      if (text) journal.notice(sessionId, 'info', text);
      this.noteProfile(sessionId, profile);
      const known = hasResumed && continuities.find(sessionId, profile.agent);
      const { since, seen } = known || { since: journal.lastSequence(sessionId), seen: 0 };
      continuities.set(sessionId, { agentId: profile.agent, agentSessionId, since, seen });
    });
  }

  /** Updates a queued message's profile with the options that the agent has changed since. */
  currentProfile(sessionId: string, profile: ResolvedProfile): ResolvedProfile {
    return afterMoves(profile, this.parts.catalog.get(sessionId).moves);
  }

  noteProfile(sessionId: string, profile: AgentProfile): void {
    this.parts.catalog.setProfile(sessionId, profile);
  }

  /** Until the agent reports its commands for this workspace, its last reported commands are used. */
  isCommand(sessionId: string, agentId: string, text: string): boolean {
    const { agents, catalog } = this.parts;
    const own = agents.commandsOf(agentId, catalog.get(sessionId).workspaceId);
    const [word] = text.split(/\s/, 1);
    return (own ?? agents.offerOf(agentId)?.commands ?? []).some(({ name }) => word === `/${name}`);
  }

  /** Describes the part of the session that the agent neither took part in nor has been told about. */
  briefing(sessionId: string, agentId: string, isResume: boolean): string | null {
    const { since = 0, seen = 0 } = this.parts.continuities.find(sessionId, agentId) ?? {};
    const forgottenFrom = isResume ? this.#forgottenFrom(sessionId, agentId) : Infinity;
    const after = Math.min(seen, forgottenFrom - 1);
    const missed = this.parts.journal
      .newestFirst(sessionId, after)
      .filter(({ position, turnId, body }) => {
        if (position >= forgottenFrom) return true;
        // Even the agent that ran a turn cannot know that a crash ended it. A resume says so itself.
        if (!isResume && body.type === 'ending' && body.outcome === 'interrupted') return true;
        const turn = turnId ? this.parts.turns.find({ sessionId, id: turnId }) : undefined;
        return turn?.agentId !== agentId || (turn.position ?? 0) <= since;
      });
    return briefingOf(missed, seen === 0);
  }

  /** Makes each agent forget the transcript from `position` on. Call it after the rewind is stored. */
  forgetFrom(sessionId: string, position: number): void {
    const { continuities, turns } = this.parts;
    const kept = continuities.allOf(sessionId).flatMap((now) => {
      const before = turns.continuityBefore(sessionId, now.agentId, position);
      if (before === undefined) return now.seen < position ? now : [];
      if (!before?.seen || before.seen >= position) return [];
      // The built-in agent rebuilds its context from the journal, which already skips rewound turns.
      if (now.agentId === builtinAgentId) return before;
      const forkAt = this.#lastMessageId(sessionId, before);
      return forkAt ? { ...before, forkAt } : [];
    });
    continuities.replaceAll(sessionId, kept);
  }

  /**
   * Finds the reply at which to fork the agent's session. The reply must be the last thing in its turn, or
   * the fork would lose whatever followed it.
   */
  #lastMessageId(sessionId: string, { agentId, since }: Continuity): string | undefined {
    const { journal, turns } = this.parts;
    for (const { turnId, body } of journal.newestFirst(sessionId, since)) {
      if (!turnId || !['user', 'assistant', 'tool', 'task', 'ending'].includes(body.type)) continue;
      if (turns.find({ sessionId, id: turnId })?.agentId !== agentId) continue;
      return body.type === 'assistant' ? body.messageId : undefined;
    }
    return undefined;
  }

  /** The position of the message that a resume refers to, if this agent has dropped it. Otherwise Infinity. */
  #forgottenFrom(sessionId: string, agentId: string): number {
    const { agents, journal } = this.parts;
    const { known } = agents.definitions().find(({ id }) => id === agentId) ?? {};
    if (!known?.quirks.forgetsUnfinishedTurn) return Infinity;
    const message = journal
      .newestFirst(sessionId, 0)
      .find(({ body }) => body.type === 'user' && !isBlank(body) && !isShellCommand(body.text));
    return message?.position ?? Infinity;
  }

  #describeBreak(sessionId: string, agentId: string, hasResumed: boolean): string | null {
    const { catalog, continuities, agents } = this.parts;
    const lastId = catalog.get(sessionId).profile?.agent;
    if (!lastId || !continuities.find(sessionId, lastId)?.seen) return null;

    const name = agents.nameOf(agentId);
    if (lastId === agentId) {
      return hasResumed
        ? null
        : `${name} could not resume its own session, so it is given the transcript so far.`;
    }
    const told = hasResumed ? 'told what it missed' : 'given the transcript so far';
    return `Changed from ${agents.nameOf(lastId)} to ${name}, which is ${told}.`;
  }
}
