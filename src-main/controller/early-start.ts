import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { isBlank, isShellCommand, type Draft } from '#contract/draft';
import { builtinAgentId, resolveProfile } from '#contract/profile';
import { standaloneWorkspaceId } from '#contract/session';
import { coalesced } from '../base/coalesced';
import type { Place } from '../hosts/host';
import type { ProcessScope } from '../hosts/processes/process-scope';
import type { LaunchedAgent } from '../runtimes/acp/launched-agent';
import { launchAgent, preloadAgent } from '../runtimes/start-agent';
import type { SessionParts } from './session-parts';

/** A paste that is sent at once gains nothing, and a stray key should start no process. */
const typingMs = 400;

type Parts = Omit<SessionParts, 'earlyStart'>;

export interface Spare {
  readonly scope: ProcessScope;
  readonly launched: Promise<LaunchedAgent>;
}

interface Waiting extends Spare {
  readonly key: string;
  readonly unwanted: AbortController;
  readonly expiry: NodeJS.Timeout;
  /** False once it is known to have failed or died. */
  isSound: () => boolean;
}

/** Starts the agent while the user types. It gets no session until the message is sent. */
export class EarlyStart {
  #waiting: Waiting | undefined;
  /** Chosen ahead, because an agent has to start in its chat's own directory. */
  #nextChatId = randomUUID();
  #isClosed = false;
  #endings: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: Parts) {}

  /** `readDraft` gives the draft as it is later, or null if its session has an agent already. */
  readonly typed = coalesced(typingMs, (readDraft: () => Draft | null) => {
    try {
      const draft = readDraft();
      if (draft && !this.#isClosed) this.#prepare(draft);
    } catch {
      // Whatever is wrong, sending the message will say.
    }
  });

  takeChatId(): string {
    const id = this.#nextChatId;
    this.#nextChatId = randomUUID();
    return id;
  }

  take(place: Place, agentId: string | null): Spare | undefined {
    const waiting = this.#waiting;
    if (!waiting || !agentId || agentId === builtinAgentId) return undefined;
    if (waiting.key !== this.#keyOf(place, agentId)) return undefined;
    if (!waiting.isSound() || waiting.scope.lost.aborted) return void this.#discard();
    clearTimeout(waiting.expiry);
    this.#waiting = undefined;
    return waiting;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#discard();
    await this.#endings;
  }

  #prepare({ workspaceId, sessionId, content }: Draft): void {
    const { catalog, agents, ledger, timing, log } = this.parts;
    if (isBlank(content) || isShellCommand(content.text)) return;
    const lastUsed = sessionId ? catalog.get(sessionId).profile : null;
    const { agent } = resolveProfile(content.profile, lastUsed, agents.defaults());
    if (agent === builtinAgentId) {
      return void preloadAgent(this.parts, agent).catch((error: unknown) =>
        log('Could not load the built-in agent', error),
      );
    }

    const place = agent && this.#placeOf(workspaceId, sessionId);
    if (!agent || !place) return;
    const key = this.#keyOf(place, agent);
    if (this.#waiting?.key === key) return void this.#waiting.expiry.refresh();

    this.#discard();
    const scope = ledger.createScope(place);
    const unwanted = new AbortController();
    const launched = launchAgent(this.parts, agent, scope, unwanted.signal);
    const expiry = setTimeout(() => this.#discard(), timing.idleMs).unref();
    const waiting: Waiting = { key, scope, launched, unwanted, expiry, isSound: () => true };
    launched.then(
      ({ process }) => (waiting.isSound = () => process.isAlive),
      () => (waiting.isSound = () => false),
    );
    this.#waiting = waiting;
  }

  /** Typing never opens a connection, and never starts anything where a turn would refuse to. */
  #placeOf(workspaceId: string, sessionId: string | null): Place | null {
    const { workspaces, hosts } = this.parts;
    if (workspaceId !== standaloneWorkspaceId) {
      const place = workspaces.placeOf(workspaceId, null);
      return place && hosts.reachable().includes(place.host) ? place : null;
    }
    const chatId = sessionId ?? this.#nextChatId;
    if (!sessionId) workspaces.directories.makeAhead(chatId);
    return workspaces.directories.isReady(chatId) ? workspaces.placeOf(workspaceId, chatId) : null;
  }

  /** A process stays in its directory when another takes that name, so the inode counts too. */
  #keyOf({ host, cwd }: Place, agentId: string): string {
    const isLocal = host === this.parts.hosts.local;
    const inode = isLocal && statSync(cwd, { throwIfNoEntry: false })?.ino;
    return JSON.stringify([host.id, cwd, inode, this.parts.agents.definition(agentId)]);
  }

  #discard(): void {
    if (!this.#waiting) return;
    const { scope, launched, unwanted, expiry } = this.#waiting;
    this.#waiting = undefined;
    clearTimeout(expiry);
    unwanted.abort();

    // Its process may be spawned only after the first look.
    const ending = Promise.allSettled([scope.reapAll(), launched])
      .then(() => scope.reapAll())
      .catch((error: unknown) => this.parts.log('Could not end an unused agent', error));
    this.#endings = Promise.all([this.#endings, ending]);
  }
}
