import { afterMoves, type ResolvedProfile } from '#contract/profile';
import type { Database } from '../database/database';
import type { AgentDirectory } from '../runtimes/agent-directory';
import type { Runtime } from '../runtimes/runtime';
import type { Catalog } from '../sessions/catalog';
import type { Continuities } from '../sessions/continuities';
import type { Turns } from '../sessions/turns';
import type { Journal } from '../transcript/journal';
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

/** What each of a session's agents knows of it, and what it has to be told. */
export class AgentMemory {
  constructor(private readonly parts: AgentMemoryParts) {}

  resumeId(sessionId: string, agentId: string): string | null {
    return this.parts.continuities.find(sessionId, agentId)?.agentSessionId ?? null;
  }

  /** Stores the continuity record as soon as it exists, and tells the user of any break in it. */
  noteStarted(sessionId: string, profile: AgentProfile, runtime: Runtime): void {
    const { database, continuities, journal } = this.parts;
    const { agentSessionId, hasResumed } = runtime;
    database.transaction('synced', () => {
      const text = this.#describeBreak(sessionId, profile.agent, hasResumed);
      if (text) journal.append(sessionId, null, [{ type: 'notice', severity: 'info', text }]);
      this.noteProfile(sessionId, profile);
      if (hasResumed) return;
      const since = journal.lastSequence(sessionId);
      continuities.set(sessionId, { agentId: profile.agent, agentSessionId, since, seen: 0 });
    });
  }

  /** A message may have been queued before the agent left the mode that it names. */
  currentProfile(sessionId: string, profile: ResolvedProfile): ResolvedProfile {
    return afterMoves(profile, this.parts.catalog.get(sessionId).moves);
  }

  noteProfile(sessionId: string, profile: AgentProfile): void {
    this.parts.catalog.setProfile(sessionId, profile);
  }

  /** Until an agent has told its commands in this workspace, those from elsewhere are the best guess. */
  isCommand(sessionId: string, agentId: string, text: string): boolean {
    const { agents, catalog } = this.parts;
    const own = agents.commandsOf(agentId, catalog.get(sessionId).workspaceId);
    const [word] = text.split(/\s/, 1);
    return (own ?? agents.offerOf(agentId)?.commands ?? []).some(({ name }) => word === `/${name}`);
  }

  /** What happened in the session that an agent has neither done itself nor been told of. */
  briefing(sessionId: string, agentId: string): string | null {
    const { since = 0, seen = 0 } = this.parts.continuities.find(sessionId, agentId) ?? {};
    const missed = this.parts.journal.newestFirst(sessionId, seen).filter(({ turnId }) => {
      const turn = turnId ? this.parts.turns.find({ sessionId, id: turnId }) : undefined;
      return turn?.agentId !== agentId || (turn.position ?? 0) <= since;
    });
    return briefingOf(missed, seen === 0);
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
