import type { AgentModes } from '#contract/agent-modes';
import type { KnownAgentId, PermissionMode } from '#contract/profile';
import type { ToolKind } from '#contract/transcript';

/** What an agent does that ACP does not foresee. A quirk applies only to the agents that list it. */
export type Quirk =
  /** It can fork its own session at a message, by another client's extension of ACP. */
  | 'forksAtMessage'
  /** It accepts MCP servers, and then does nothing with them. */
  | 'ignoresMcp'
  /** It fetches steers between its tools, and does not say so in its handshake. */
  | 'pullsSteers'
  /** Until a command has run, it puts the model's description where the output goes. */
  | 'describesInOutput'
  /** It leaves the first word out of some commands' titles, which then name another command. */
  | 'shortensTitles'
  /** It asks to leave plan mode with a call of no particular kind, whose title names the plan's file. */
  | 'namesPlanInTitle'
  /** It reports a change of mode as if it were a piece of a reply. */
  | 'announcesModeInReply'
  /** It lists its efforts again as modes, and two pickers for one setting would undo each other. */
  | 'repeatsEffortsAsModes';

/** An answer on a permission card that is really a choice of permission mode. */
export interface ModeAnswer {
  /** Matches the answer's label. */
  readonly label: RegExp;
  /** Set if the label means a mode only on the cards of these kinds of tool. */
  readonly kinds?: readonly ToolKind[];
  readonly sets: PermissionMode;
  /** It does more than change the mode, so the agent has to get this very answer. */
  readonly isPassedOn?: boolean;
}

/** All that Holdfast knows of one agent. */
export interface KnownAgent {
  readonly id: KnownAgentId;
  readonly name: string;
  /** The names that it gives in its handshake. */
  readonly handshakeNames: readonly string[];
  readonly command: string;
  readonly args: readonly string[];
  /** The npm packages that install it. */
  readonly packages: readonly string[];
  /** Set if `command` is an ACP adapter: the command of the agent itself. */
  readonly adapterFor?: string;
  /** By way to sign in: the variable in which it needs a key. */
  readonly keyVariables?: Readonly<Record<string, string>>;
  /** Null if none of its modes makes it ask. */
  readonly modes: AgentModes | null;
  /** The first that matches counts. */
  readonly modeAnswers?: readonly ModeAnswer[];
  /** What goes into the `_meta` of each request that opens a session. */
  readonly sessionMeta?: (isReadOnly: boolean) => Record<string, unknown>;
  /** Each with the version in which it was last seen. */
  readonly quirks: Readonly<Partial<Record<Quirk, string>>>;
}

export type Quirks = KnownAgent['quirks'];
