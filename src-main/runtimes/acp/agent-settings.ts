import { agentModeFor, type AgentModes } from '#contract/agent-modes';
import { withChoice, type PermissionMode, type ResolvedProfile } from '#contract/profile';
import { messageOf } from '#contract/reply';
import type { AgentDirectory } from '../agent-directory';
import type { SessionPort } from '../runtime';
import type { LaunchedAgent } from './launched-agent';
import { openSession, type OpenedSession } from './open-session';
import { SessionOptions, type SessionState } from './session-options';

interface SettingsParts {
  readonly agent: LaunchedAgent;
  readonly agents: Pick<AgentDirectory, 'remember'>;
  readonly port: Pick<SessionPort, 'report' | 'emit'>;
}

/** Keeps the options of an agent's session in step with a profile, and the pickers with them. */
export class AgentSettings {
  readonly #options: SessionOptions;
  #sessionId = '';
  #hasRefused = false;
  #changes: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parts: SettingsParts,
    private profile: ResolvedProfile,
  ) {
    this.#options = new SessionOptions(parts.agent.definition, (moved, to) =>
      this.#noteMove(moved, to),
    );
  }

  /** Its mode has to change, and cannot in the middle of a turn, or has refused to. */
  get isModePending(): boolean {
    const { mode } = this.#options;
    const isStuck = this.#modes?.followsMidTurn === false || this.#hasRefused;
    return isStuck && (this.#wantedMode() ?? mode) !== mode;
  }

  get permissionMode(): PermissionMode {
    return this.profile.permissionMode;
  }

  open({ sessionId, state, hasResumed }: OpenedSession): void {
    this.#options.read(state);
    this.#sessionId = sessionId;
    this.#rememberOffer(!hasResumed);
  }

  read(state: SessionState): void {
    this.#options.read(state);
    this.#rememberOffer(false);
  }

  noteMode(mode: string): void {
    this.#options.note('mode', mode);
  }

  apply(profile: ResolvedProfile): Promise<void> {
    this.profile = profile;
    return this.#inOrder(() =>
      this.#options.apply({ ...profile, mode: this.#wantedMode() }, this.#request),
    );
  }

  async followPermissions(permissionMode: PermissionMode): Promise<void> {
    this.profile = { ...this.profile, permissionMode };
    await this.#restoreMode();
  }

  get #modes(): AgentModes | null {
    return this.parts.agent.definition.known?.modes ?? null;
  }

  async #restoreMode(): Promise<void> {
    if (!this.#modes?.followsMidTurn) return;
    try {
      await this.#inOrder(() => this.#options.set('mode', this.#wantedMode(), this.#request));
      this.#hasRefused = false;
    } catch (error) {
      this.#hasRefused = true;
      throw error;
    }
  }

  /** An agent may enter or leave Plan by itself. Only the user changes how much it may do. */
  #noteMove(moved: string, now: string): void {
    if (!this.#sessionId) return;
    const modes = moved === 'mode' ? this.#modes : null;
    const to = modes && !modes.others.includes(now) ? modes.asking : now;
    this.parts.port.report({ moved, to, profile: this.profile });
    this.profile = withChoice(this.profile, moved, to);
    if (!modes) return;
    this.#restoreMode().catch((error: unknown) => {
      const text = `The agent has changed its own mode to “${now}”, and could not be changed back. ${messageOf(error)}`;
      this.parts.port.emit({ type: 'notice', severity: 'warning', text });
    });
  }

  /** Null leaves the agent's mode as it is. An own mode that it does not offer gives way to the asking one. */
  #wantedMode(): string | null {
    const modes = this.#modes;
    if (!modes) return this.profile.mode;
    const wanted = [agentModeFor(this.profile, modes), modes.asking];
    return wanted.find((mode) => this.#options.offers('mode', mode)) ?? null;
  }

  #inOrder(change: () => Promise<void>): Promise<void> {
    const changing = this.#changes.then(change).finally(() => this.#rememberOffer(false));
    // Its caller hears of a failure, which must not fail the next change too.
    this.#changes = changing.catch(() => undefined);
    return changing;
  }

  readonly #request = (method: string, parameters: object): Promise<SessionState | null> =>
    this.parts.agent.request(method, { sessionId: this.#sessionId, ...parameters });

  #rememberOffer(isNewSession: boolean): void {
    const { agents, agent } = this.parts;
    agents.remember(agent.definition.id, (known) => this.#options.offer(known, isNewSession));
  }
}

/** Opens a session only to see what the agent offers in a new one. */
export async function learnOffer(
  agent: LaunchedAgent,
  cwd: string,
  agents: Pick<AgentDirectory, 'remember'>,
): Promise<void> {
  const { sessionId, state } = await openSession(agent, { cwd, mcpServers: [] }, { resume: null });
  const options = new SessionOptions(agent.definition);
  options.read(state);
  agents.remember(agent.definition.id, (known) => options.offer(known, true));
  if (!agent.capabilities.sessionCapabilities?.delete) return;
  // An agent that stores a session only at its first prompt has nothing to delete, and says so.
  await agent.request('session/delete', { sessionId }).catch(() => undefined);
}
