import { emptyMessage, isShellCommand, type Message } from '#contract/draft';
import type { ResolvedProfile } from '#contract/profile';
import type { AttachmentStore } from '../../attachments/attachment-store';
import type { BlobStore } from '../../attachments/blob-store';
import { messageParts } from '../../attachments/message-parts';
import { unlessAborted } from '../../base/unless-aborted';
import type { HostFolder } from '../../hosts/host';
import type { AgentDirectory } from '../../runtimes/agent-directory';
import type { Prompt, RuntimeOptions } from '../../runtimes/runtime';
import { commandLineOf, type TurnOrigin } from '../../runtimes/turn-origin';
import type { SessionFolders } from '../../sessions/session-folders';
import type { SettingsFile } from '../../settings/settings-file';
import type { Journal } from '../../transcript/journal';
import type { AgentMemory } from './agent-memory';
import type { EarlyStart } from '../early-start';
import type { ReadyRuntime } from '../runtime-slot';
import type { Timing } from '../timing';
import type { StartingTurn, Worker } from '../turn/turn-request';
import type { FolderProvider } from './folder-provider';

interface AdmissionRequest extends RuntimeOptions {
  readonly sessionId: string;
  readonly origin: TurnOrigin;
}

export interface Admitted extends Omit<Worker, 'run'> {
  readonly prompt: Prompt;
  /** True if the agent will know the whole session once it has this prompt. */
  readonly catchesUp: boolean;
}

interface AdmissionParts {
  readonly attachments: AttachmentStore;
  readonly blobs: BlobStore;
  readonly earlyStart: EarlyStart;
  readonly folders: SessionFolders;
  readonly keeper: FolderProvider;
  readonly journal: Journal;
  readonly settings: SettingsFile;
  readonly agents: AgentDirectory;
  readonly memory: AgentMemory;
  readonly timing: Timing;
}

/** Everything that has to be true and ready before a message's first byte may leave. */
export class Admission {
  constructor(private readonly parts: AdmissionParts) {}

  async admit(frozen: AdmissionRequest, turn: StartingTurn): Promise<Admitted> {
    const { agents, blobs, keeper, memory, settings } = this.parts;
    const request = { ...frozen, profile: memory.currentProfile(frozen.sessionId, frozen.profile) };
    const { sessionId, origin } = request;
    const { stopped, watch } = turn;
    const message = 'message' in origin ? origin.message : emptyMessage;
    const commandLine = commandLineOf(origin);
    const wait = <Value>(work: Promise<Value>): Promise<Value> => unlessAborted(work, stopped);

    const ready = await wait(this.parts.attachments.ready(message.attachments));
    const made = await wait(keeper.provide(sessionId, stopped));
    const folder = await wait(this.#enterFolder(sessionId));
    const { host } = folder;
    const attachments = await wait(keeper.ownAttachments(sessionId, folder, ready));

    settings.refresh();
    const agentId =
      commandLine !== null ? null : await wait(agents.choose(request.profile.agent, host));
    await wait(this.parts.earlyStart.discardIfReplaced());
    const { live, runtime } = await this.#acquire(request, turn, folder, agentId);
    stopped.throwIfAborted();
    if (agentId) memory.noteProfile(sessionId, { ...request.profile, agent: agentId });

    // Nothing has happened in a worktree that was just made, unless an attached file was copied there.
    const isAsMade = ready.every(({ content }) => content.kind !== 'link');
    // Before the briefing, which has to tell of an undo that this waited for.
    await watch.open(folder, agentId, isAsMade ? made : undefined);

    // An agent recognizes its commands only at the very start of a prompt.
    const catchesUp = agentId !== null && !memory.isCommand(sessionId, agentId, message.text);

    const briefings = catchesUp
      ? [
          await keeper.ownBriefing(sessionId, memory.briefing(sessionId, agentId)),
          await watch.describeOthersChanges(),
        ]
      : [];

    const { acceptsImages } = runtime;
    const prompt = {
      text: commandLine ?? message.text,
      parts: await wait(messageParts(attachments, { blobs, host, acceptsImages })),
      briefing: briefings.join('') || null,
    };
    await wait(live.scope.beginTurn());
    return { live, runtime, agentId, prompt, catchesUp };
  }

  /** The prompt that carries a message into a turn that is running. Null if it cannot go there. */
  async admitSteer(sessionId: string, message: Message, turn: Worker): Promise<Prompt | null> {
    if (this.obstacleToSteering(sessionId, message, turn)) return null;
    const { blobs, attachments, keeper } = this.parts;
    const { folder } = turn.live.scope;
    const target = { blobs, host: folder.host, acceptsImages: turn.runtime.acceptsImages };
    const ready = await attachments.ready(message.attachments);
    const parts = await messageParts(await keeper.ownAttachments(sessionId, folder, ready), target);
    return { text: message.text, parts, briefing: null };
  }

  /** Why a message has to wait for the end of a turn, in words for the user. */
  obstacleToSteering(
    sessionId: string,
    { text }: Message,
    { runtime, agentId }: Worker,
  ): string | null {
    if (!agentId) return 'A shell command cannot be steered.';
    if (!runtime.steering) {
      return `${this.parts.agents.nameOf(agentId)} takes no message in the middle of a turn.`;
    }
    const isCommand = isShellCommand(text) || this.parts.memory.isCommand(sessionId, agentId, text);
    return isCommand ? 'A command runs only as a turn of its own.' : null;
  }

  /** The agent's mode that a profile stands for, now that the agent may have moved on from it. */
  modeOf(sessionId: string, profile: ResolvedProfile): string | null {
    return this.parts.memory.currentProfile(sessionId, profile).mode;
  }

  async #enterFolder(sessionId: string): Promise<HostFolder> {
    const { folder, isRemade } = await this.parts.folders.enter(sessionId);
    if (isRemade) {
      const text = 'This chat’s folder was missing, so it has a new, empty one.';
      this.parts.journal.notice(sessionId, 'info', text);
    }
    return folder;
  }

  #acquire(
    request: AdmissionRequest,
    { slot, recipient, abandoned }: StartingTurn,
    folder: HostFolder,
    agent: string | null,
  ): Promise<ReadyRuntime> {
    const { memory, timing } = this.parts;
    const { sessionId, signInMethod, startsAfresh } = request;
    const tooSlow = new AbortController();
    const giveUp = (): void => tooSlow.abort(new Error('The agent did not start in time.'));
    const timer = signInMethod ? undefined : setTimeout(giveUp, timing.startMs);

    return slot
      .acquire({
        folder,
        signInMethod,
        startsAfresh,
        turn: recipient,
        profile: { ...request.profile, agent },
        ...(agent && !startsAfresh ? memory.resumption(sessionId, agent) : { resume: null }),
        signal: AbortSignal.any([abandoned, tooSlow.signal]),
        install: (runtime) =>
          agent && memory.noteStarted(sessionId, { ...request.profile, agent }, runtime),
      })
      .finally(() => clearTimeout(timer));
  }
}
