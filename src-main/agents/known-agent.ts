import type { AgentModes } from '#contract/agent-modes';
import type { KnownAgentId, PermissionMode } from '#contract/profile';
import type { ToolKind } from '#contract/transcript';
import type { Command } from '../hosts/host';

/** Ways in which an agent departs from ACP. A workaround applies only to the agents that list its quirk. */
export type Quirk =
  /** The agent can fork its session at a given message, through JetBrains' extension of ACP. */
  | 'forksAtMessage'
  /** The agent accepts MCP servers but never uses them. */
  | 'ignoresMcp'
  /** The agent asks for steering messages between tool calls, but does not declare that in its handshake. */
  | 'pullsSteers'
  /** Until a command has run, the agent reports the model's description of the command as its output. */
  | 'describesInOutput'
  /** The agent drops the first word from some commands' titles, so the title names a different command. */
  | 'shortensTitles'
  /** The agent asks to leave plan mode with a generic tool call, whose title names the plan's file. */
  | 'namesPlanInTitle'
  /** The agent reports a change of mode as a chunk of the reply. */
  | 'announcesModeInReply'
  /** The agent sends the answer to `/context` twice: as a message, and again as the turn's result. */
  | 'repeatsContextReport'
  /** The agent lists its effort levels as modes too, which would give two pickers for one setting. */
  | 'repeatsEffortsAsModes'
  /** The agent's `terminal_output` is the command's whole output, and not a further piece of it. */
  | 'resendsOutput'
  /** The agent accepts a steer at once, but first finishes its model's response and that response's calls. */
  | 'readsSteersAfterTools'
  /** After `/goal`, the agent starts one step after another by itself until the goal is met or paused. */
  | 'pursuesGoals'
  /** The agent at times never reports that a subagent runs. It offers to cancel only a subagent that does. */
  | 'omitsSubagentStart'
  /** When a model request fails, the agent reports nothing and ends the turn as if it had succeeded. */
  | 'hidesErrors'
  /** When an edit deletes text at the end of a line, the agent deletes the newline too. */
  | 'deletesNewline'
  /** The agent drops a message from its own history if the reply to it fails or is stopped. */
  | 'forgetsUnfinishedTurn';

/** Where the attachments of a slash command go. */
export type AttachmentPlace =
  /** In front of the command, for an agent that looks for a command only in the last block. */
  | 'before'
  /** At the end of the command's own text. Images remain blocks of their own. */
  | 'arguments'
  /** Like `arguments`, but every attachment is stored as a file, and only its path is given. */
  | 'path-arguments'
  /** The command never reaches the model, and attachments would keep it from running or be dropped. */
  | 'nowhere';

/** An answer on a permission card that is really a choice of permission mode. */
export interface ModeAnswer {
  /** Matches the answer's label. */
  readonly label: RegExp;
  /** If set, the label means a permission mode only on cards for these kinds of tool. */
  readonly kinds?: readonly ToolKind[];
  readonly sets: PermissionMode;
  /** The answer does more than change the mode, so the agent must receive it in place of "allow once". */
  readonly isPassedOn?: boolean;
}

export interface KnownAgent {
  readonly id: KnownAgentId;
  readonly name: string;
  readonly handshakeNames: readonly string[];
  readonly command: string;
  readonly args: readonly string[];
  readonly packages: readonly string[];
  /** If `command` is an ACP adapter, the command of the agent that the adapter wraps. */
  readonly adapterFor?: string;
  /** For each sign-in method, the environment variable from which the agent reads its API key. */
  readonly keyVariables?: Readonly<Record<string, string>>;
  /** The environment variable that names the agent's configuration folder, which holds one account. */
  readonly accountVariable?: string;
  /** The last words of a command that the agent runs for itself during a session. It is not a tool. */
  readonly helperCommand?: Command;
  /** Null if the agent has no mode in which it asks for permission. */
  readonly modes: AgentModes | null;
  /** The first entry that matches an answer is used. */
  readonly modeAnswers?: readonly ModeAnswer[];
  /** The first pattern that matches a command's name, without the slash, places its attachments. */
  readonly commandAttachments: readonly (readonly [RegExp, AttachmentPlace])[];
  /** Builds the `_meta` field of each request that opens a session. */
  readonly sessionMeta?: (isReadOnly: boolean) => Record<string, unknown>;
  /** Maps each quirk to the version of the agent in which it was last seen. */
  readonly quirks: Readonly<Partial<Record<Quirk, string>>>;
}

export type Quirks = KnownAgent['quirks'];
