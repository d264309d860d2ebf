import { isBlank, isShellCommand, type Draft } from '#contract/draft';
import { builtinAgentId, resolveProfile } from '#contract/profile';
import { standaloneWorkspaceId } from '#contract/session';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import { coalesced } from '../base/coalesced';
import type { Log } from '../base/log';
import { areNested } from '../checkpoints/folder-locks';
import type { HostFolder } from '../hosts/host';
import type { ProcessLedger } from '../hosts/processes/process-ledger';
import type { ProcessScope } from '../hosts/processes/process-scope';
import type { LaunchedAgent } from '../runtimes/acp/launched-agent';
import type { AgentDirectory } from '../runtimes/agent-directory';
import type { AgentStarter } from '../runtimes/agent-starter';
import type { Catalog } from '../sessions/catalog';
import type { FolderOwner, SessionFolders } from '../sessions/session-folders';
import type { Timing } from './timing';
import type { TurnWatches } from './turn/turn-watch';

/** The delay before an agent starts. A stray key, or a paste sent at once, should start no process. */
const typingMs = 400;

interface EarlyStartParts {
  readonly catalog: Catalog;
  readonly folders: SessionFolders;
  readonly agents: AgentDirectory;
  readonly starter: AgentStarter;
  readonly ledger: ProcessLedger;
  readonly checkpointer: Pick<TurnWatches, 'warmUp'>;
  readonly timing: Timing;
  readonly log: Log;
}

export interface Spare {
  readonly scope: ProcessScope;
  readonly launched: Promise<LaunchedAgent>;
}

interface Waiting extends Spare {
  readonly key: string;
  readonly inode: Promise<number | null>;
  readonly unwanted: AbortController;
  readonly expiry: NodeJS.Timeout;
  /** Returns false once the agent is known to have failed to start or to have died. */
  isSound: () => boolean;
}

/**
 * Starts the agent and the folder's first checkpoint while the user is still typing, so that the first reply
 * comes sooner. No agent session is opened until the message is sent.
 */
export class EarlyStart {
  #waiting: Waiting | undefined;
  /** Chosen in advance, because a chat's agent must start in a directory named after the chat's id. */
  #nextChatId = randomUUID();
  #isClosed = false;
  #endings: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: EarlyStartParts) {}

  /** `readDraft` is called after the delay, and returns null if the session already has an agent. */
  readonly typed = coalesced(typingMs, (readDraft: () => Draft | null) => {
    try {
      const draft = readDraft();
      if (draft && !this.#isClosed) this.#prepare(draft);
    } catch {
      // Ignored here, because sending the message will hit the same error and show it to the user.
    }
  });

  takeChatId(): string {
    const id = this.#nextChatId;
    this.#nextChatId = randomUUID();
    return id;
  }

  /** The folder in which a draft's agent would start. Null if a turn would refuse to run there. */
  folderFor(owner: FolderOwner): HostFolder | null {
    const { folders } = this.parts;
    return (
      folders.ifReady(owner, this.#nextChatId) ??
      (owner.workspaceId === standaloneWorkspaceId ? null : folders.of(owner))
    );
  }

  /**
   * Discards the waiting agent if its directory has been replaced by another of the same name, because the
   * process would still be in the old directory. Call this before `take`.
   */
  async discardIfReplaced(): Promise<void> {
    const waiting = this.#waiting;
    if (!waiting) return;
    const isSame = (await waiting.inode) === (await inodeOf(waiting.scope.folder));
    if (!isSame && this.#waiting === waiting) this.#discard();
  }

  take(folder: HostFolder, agentId: string | null): Spare | undefined {
    const waiting = this.#waiting;
    if (!waiting || !agentId || agentId === builtinAgentId) return undefined;
    if (waiting.key !== this.#keyOf(folder, agentId)) return undefined;
    if (!waiting.isSound() || waiting.scope.lost.aborted) return void this.#discard();
    clearTimeout(waiting.expiry);
    this.#waiting = undefined;
    return waiting;
  }

  /** Ends the waiting agent if its working directory overlaps this folder. */
  async leave(folder: HostFolder): Promise<void> {
    if (this.#waiting && areNested(this.#waiting.scope.folder, folder)) this.#discard();
    await this.#endings;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#discard();
    await this.#endings;
  }

  #prepare({ workspaceId, sessionId, content }: Draft): void {
    const { catalog, folders, agents, starter, ledger, timing, log } = this.parts;
    if (isBlank(content)) return;
    // Typing must not open a connection, or start anything in a folder where a turn would refuse to run.
    const owner = { workspaceId, sessionId };
    const isNewChat = workspaceId === standaloneWorkspaceId && !sessionId;
    const captured = !isNewChat && folders.ifReady(owner, this.#nextChatId);
    if (captured) this.parts.checkpointer.warmUp(owner, captured);
    if (isShellCommand(content.text)) return;

    const own = sessionId ? catalog.get(sessionId) : null;
    const { agent } = resolveProfile(content.profile, own, agents.defaults());
    if (agent === builtinAgentId) {
      return void starter
        .preload(agent)
        .catch((error: unknown) => log('Could not load the built-in agent', error));
    }

    const folder = agent && folders.ifReady(owner, this.#nextChatId);
    if (!agent || !folder) return;
    const key = this.#keyOf(folder, agent);
    if (this.#waiting?.key === key) return void this.#waiting.expiry.refresh();

    this.#discard();
    const scope = ledger.createScope(folder);
    const unwanted = new AbortController();
    const launched = starter.launch(agent, scope, unwanted.signal);
    const expiry = setTimeout(() => this.#discard(), timing.idleMs).unref();
    const waiting: Waiting = {
      key,
      inode: inodeOf(folder),
      scope,
      launched,
      unwanted,
      expiry,
      isSound: () => true,
    };
    launched.then(
      ({ process }) => (waiting.isSound = () => process.isAlive),
      () => (waiting.isSound = () => false),
    );
    this.#waiting = waiting;
  }

  #keyOf({ host, cwd }: HostFolder, agentId: string): string {
    const { command, args, env } = this.parts.agents.definition(agentId);
    return JSON.stringify([host.id, cwd, agentId, command, args, env]);
  }

  #discard(): void {
    if (!this.#waiting) return;
    const { scope, launched, unwanted, expiry } = this.#waiting;
    this.#waiting = undefined;
    clearTimeout(expiry);
    unwanted.abort();

    // Reap twice, because a launch in progress may spawn its process after the first reap.
    const ending = Promise.allSettled([scope.reapAll(), launched])
      .then(() => scope.reapAll())
      .catch((error: unknown) => this.parts.log('Could not end an unused agent', error));
    this.#endings = Promise.all([this.#endings, ending]);
  }
}

/** Null if the folder is remote or missing. */
async function inodeOf({ host, cwd }: HostFolder): Promise<number | null> {
  const facts = host.isLocal ? await fs.stat(cwd).catch(() => null) : null;
  return facts?.ino ?? null;
}
