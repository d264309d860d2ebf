import { emptyMessage, isBlank, isShellCommand, type Message } from '#contract/draft';
import { builtinAgentId, type ResolvedProfile } from '#contract/profile';
import type { AttachmentPlace } from '../../agents/known-agent';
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
import { resumeText } from './briefing';
import { promptWithAttachments } from './command-prompt';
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

/** Prepares everything that a message needs before it is sent: attachments, folder, runtime and briefing. */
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

    // A new worktree's first checkpoint can open the turn too, unless an attached file was copied in since.
    const isAsMade = ready.every(({ content }) => content.kind !== 'link');
    // This comes before the briefing, because it may wait for an undo that the briefing must mention.
    await watch.open(folder, agentId, isAsMade ? made : undefined);

    const isCommand = (): boolean =>
      agentId !== null && memory.isCommand(sessionId, agentId, message.text);
    if (runtime.commandsKnown && /^\/[^\s/]+(\s|$)/.test(message.text) && !isCommand()) {
      await wait(runtime.commandsKnown);
    }
    // A briefing would hide a slash command from the agent, or be dropped, so it waits for the next message.
    const catchesUp = agentId !== null && !isCommand();
    const place =
      agentId && !catchesUp && attachments.length > 0
        ? this.#placeAttachments(sessionId, agentId, message.text)
        : undefined;

    const briefings = catchesUp
      ? [
          await keeper.ownBriefing(
            sessionId,
            memory.briefing(sessionId, agentId, isBlank(message)),
          ),
          await watch.describeOthersChanges(),
        ]
      : [];

    const text =
      commandLine ??
      (isBlank(message) ? resumeText(this.parts.journal.lastEnding(sessionId)) : message.text);
    const target = { blobs, host, acceptsImages: runtime.acceptsImages };
    const written = {
      ...(await wait(promptWithAttachments(text, attachments, target, place))),
      briefing: briefings.join('') || null,
    };
    const prompt = runtime.expand ? await wait(runtime.expand(written)) : written;
    await wait(live.scope.beginTurn());
    return { live, runtime, agentId, prompt, catchesUp };
  }

  /** Builds the prompt that steers a message into a running turn. Null if the turn cannot take it. */
  async admitSteer(sessionId: string, message: Message, turn: Worker): Promise<Prompt | null> {
    if (this.obstacleToSteering(sessionId, message, turn)) return null;
    const { blobs, attachments, keeper } = this.parts;
    const { folder } = turn.live.scope;
    const target = { blobs, host: folder.host, acceptsImages: turn.runtime.acceptsImages };
    const ready = await attachments.ready(message.attachments);
    const parts = await messageParts(await keeper.ownAttachments(sessionId, folder, ready), target);
    const prompt = { text: message.text, parts, briefing: null };
    return turn.runtime.expand?.(prompt) ?? prompt;
  }

  /** Tells the user why a message must wait for the turn to end. Null if it can be steered. */
  obstacleToSteering(
    sessionId: string,
    { text }: Message,
    { runtime, agentId }: Worker,
  ): string | null {
    if (!agentId) return 'A shell command cannot be steered.';
    if (!runtime.steering) {
      return `${this.parts.agents.nameOf(agentId)} cannot take a message during a turn.`;
    }
    const isCommand = isShellCommand(text) || this.parts.memory.isCommand(sessionId, agentId, text);
    return isCommand ? 'A command runs only as a turn of its own.' : null;
  }

  /** The agent mode that a profile resolves to, allowing for mode changes that the agent has made since. */
  modeOf(sessionId: string, profile: ResolvedProfile): string | null {
    return this.parts.memory.currentProfile(sessionId, profile).mode;
  }

  /** Finds where a slash command's attachments go, and tells the user if the command cannot take them. */
  #placeAttachments(sessionId: string, agentId: string, text: string): AttachmentPlace | undefined {
    const { agents, journal } = this.parts;
    const [name = ''] = text.slice(1).split(/\s/, 1);
    // The built-in agent's skills count as ordinary messages, which leaves only /compact.
    const place =
      agentId === builtinAgentId
        ? 'nowhere'
        : agents
            .definition(agentId)
            .known?.commandAttachments.find(([names]) => names.test(name))?.[1];
    if (place === 'nowhere') {
      journal.notice(
        sessionId,
        'info',
        `/${name} takes no attachments, so it is sent without them.`,
      );
    }
    return place;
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
