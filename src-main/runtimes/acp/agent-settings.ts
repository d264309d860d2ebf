import { agentModeFor, type AgentModes } from '#contract/agent-modes';
import { withChoice, type PermissionMode, type ResolvedProfile } from '#contract/profile';
import { messageOf } from '#contract/reply';
import type { AgentDirectory } from '../agent-directory';
import type { SessionPort } from '../runtime';
import type { LaunchedAgent } from './launched-agent';
import { openSession, type OpenedSession } from './open-session';
import { SessionOptions, type SessionState } from './session-options';

/** Keeps the options of an agent's session (model, mode, effort) in step with the profile and the pickers. */
export class AgentSettings {
  readonly #options: SessionOptions;
  #sessionId = '';
  #hasRefused = false;
  #changes: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parts: {
      readonly agent: LaunchedAgent;
      readonly agents: Pick<AgentDirectory, 'remember'>;
      readonly port: Pick<SessionPort, 'report' | 'emit'>;
    },
    private profile: ResolvedProfile,
  ) {
    this.#options = new SessionOptions(parts.agent.definition, (moved, to) =>
      this.#noteMove(moved, to),
    );
  }

  /** True if the agent's mode should change, but the agent has refused or cannot change it during a turn. */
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

  /**
   * Handles an option that the agent changed by itself. The agent may enter or leave Plan, but any other
   * change of mode is reverted, because only the user decides how much the agent may do.
   */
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

  /** The mode to put the agent in, or null to leave it. Falls back to the asking mode if not offered. */
  #wantedMode(): string | null {
    const modes = this.#modes;
    if (!modes) return this.profile.mode;
    const wanted = [agentModeFor(this.profile, modes), modes.asking];
    return wanted.find((mode) => this.#options.offers('mode', mode)) ?? null;
  }

  #inOrder(change: () => Promise<void>): Promise<void> {
    const changing = this.#changes.then(change).finally(() => this.#rememberOffer(false));
    // The caller gets the error from `changing`. The next change must not fail because of it.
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

/** Opens a throwaway session to learn which models, modes and other options the agent offers. */
export async function fetchAgentOptions(
  agent: LaunchedAgent,
  cwd: string,
  agents: Pick<AgentDirectory, 'remember'>,
): Promise<void> {
  const { sessionId, state } = await openSession(agent, { cwd, mcpServers: [] }, { resume: null });
  const options = new SessionOptions(agent.definition);
  options.read(state);
  agents.remember(agent.definition.id, (known) => options.offer(known, true));
  if (!agent.capabilities.sessionCapabilities?.delete) return;
  // This fails harmlessly for an agent that stores a session only at its first prompt.
  await agent.request('session/delete', { sessionId }).catch(() => undefined);
}
