import { agentModeFor } from '#contract/asking';
import { withChoice, type PermissionMode, type ResolvedProfile } from '#contract/profile';
import type { PermissionOption } from '#contract/session';
import type { AgentDirectory } from '../agent-directory';
import type { SessionPort } from '../runtime';
import type { LaunchedAgent } from './launched-agent';
import { openSession, type OpenedSession } from './open-session';
import { SessionOptions, type SessionState } from './session-options';

interface SettingsParts {
  readonly agent: LaunchedAgent;
  readonly agents: Pick<AgentDirectory, 'offerOf' | 'remember'>;
  readonly port: Pick<SessionPort, 'report'>;
}

/** Keeps the options of an agent's session in step with a profile, and the pickers with them. */
export class AgentSettings {
  readonly #options: SessionOptions;
  #sessionId = '';
  #changes: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parts: SettingsParts,
    private profile: ResolvedProfile,
  ) {
    this.#options = new SessionOptions(parts.agent.definition.name, (moved, to) =>
      this.#noteMove(moved, to),
    );
  }

  /** The mode that the agent is in, if its profile now asks for another. */
  get pinnedMode(): string | null {
    const { mode } = this.#options;
    const mustWait = this.parts.agent.definition.asking?.followsMidTurn === false;
    return mustWait && (this.#wantedMode() ?? mode) !== mode ? mode : null;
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

  /** Claude Code enters this mode at “allow all edits”, and goes on reporting the old one unless it is set too. */
  async followAnswer({ kind, name }: PermissionOption): Promise<void> {
    const mode = 'acceptEdits';
    const hasMoved = kind === 'allow_always' && name.startsWith('Yes, allow all edits');
    if (!hasMoved || !this.#options.offers('mode', mode)) return;
    this.#noteMove('mode', mode);
    await this.#inOrder(() => this.#options.set('mode', mode, this.#request));
  }

  apply(profile: ResolvedProfile): Promise<void> {
    this.profile = profile;
    return this.#inOrder(() =>
      this.#options.apply({ ...profile, mode: this.#wantedMode() }, this.#request),
    );
  }

  async followPermissions(permissionMode: PermissionMode): Promise<void> {
    this.profile = { ...this.profile, permissionMode };
    if (!this.parts.agent.definition.asking?.followsMidTurn) return;
    await this.#inOrder(() => this.#options.set('mode', this.#wantedMode(), this.#request));
  }

  #noteMove(moved: string, to: string): void {
    if (!this.#sessionId) return;
    this.parts.port.report({ moved, to, profile: this.profile });
    this.profile = withChoice(this.profile, moved, to);
  }

  /** Null leaves the agent's mode as it is. */
  #wantedMode(): string | null {
    const { id, asking } = this.parts.agent.definition;
    if (this.profile.mode || !asking?.inModes.length) return this.profile.mode;
    const initial = this.parts.agents.offerOf(id)?.mode.initial ?? null;
    const mode = agentModeFor(this.profile, asking, initial);
    return this.#options.offers('mode', mode) ? mode : null;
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
  const options = new SessionOptions(agent.definition.name);
  options.read(state);
  agents.remember(agent.definition.id, (known) => options.offer(known, true));
  if (!agent.capabilities.sessionCapabilities?.delete) return;
  // An agent that stores a session only at its first prompt has nothing to delete, and says so.
  await agent.request('session/delete', { sessionId }).catch(() => undefined);
}
