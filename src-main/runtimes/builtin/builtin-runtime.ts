import { randomUUID } from 'node:crypto';
import { builtinAgentId, type PermissionMode, type ResolvedProfile } from '#contract/profile';
import type { BlobStore } from '../../attachments/blob-store';
import { HostUnreachableError } from '../../hosts/host';
import type { Providers } from '../../settings/providers';
import type { SettingsFile } from '../../settings/settings-file';
import { chosenMcpServers } from '../../settings/settings-schema';
import type { McpParts } from '../mcp/mcp-server';
import {
  failureOf,
  type Outcome,
  type Prompt,
  type Runtime,
  type RuntimeContext,
  type RuntimeOptions,
  type TurnControl,
} from '../runtime';
import { storedContext, warn, type AgentTurn } from './agent-turn';
import { compact } from './compaction';
import type { SystemContext } from './context';
import { reportContextSize, runLoop } from './loop';
import type { Feature } from './models/dialects';
import { probeLocalServer, openModel, type Model } from './models/model';
import { ModelError } from './models/model-error';
import { compactCommand } from './offer';
import { withSkill } from './skills';
import { currentSystem, profileText, systemChange } from './system-context';
import { titleFor } from './title';
import type { McpTools } from './tools/mcp-tools';
import { ownTools } from './tools/own-tools';
import type { Tool } from './tools/tool';
import { opening, takeSteers, userParts } from './user-messages';

export interface BuiltinParts extends McpParts {
  readonly settings: SettingsFile;
  readonly providers: Providers;
  readonly blobs: BlobStore;
}

interface Readiness {
  readonly profile: ResolvedProfile;
  readonly model: Model;
  readonly system: SystemContext;
}

export async function startBuiltinRuntime(
  context: RuntimeContext,
  parts: BuiltinParts,
): Promise<Runtime> {
  const { scope, profile, signal } = context;
  // Open the model first, so that a bad model setting fails before any MCP server is started.
  const model = await openModel(parts.providers, profile);
  const servers = chosenMcpServers(parts.settings.current, profile);
  const mcp =
    servers.length > 0
      ? new (await import('./tools/mcp-tools')).McpTools(parts, servers, scope, signal)
      : null;
  await mcp?.connect();
  const system = await currentSystem(scope.folder, profile.permissionMode, mcp?.instructions);
  return new BuiltinRuntime(context, parts, mcp, { profile, model, system });
}

class BuiltinRuntime implements Runtime {
  readonly agentSessionId: string;
  readonly hasResumed: boolean;
  readonly isInProcess = true;
  readonly isAlive = true;
  /** There is nothing to wake, because the loop checks for steered messages between steps. */
  readonly steering = { wake: () => undefined };
  readonly #ownTools: readonly Tool[];
  readonly #servers: string;
  /** For each model, the features and tools that its server has rejected. */
  readonly #refused = new Map<string, { features: Set<Feature>; tools: Set<string> }>();

  constructor(
    private readonly context: RuntimeContext,
    private readonly parts: BuiltinParts,
    private readonly mcp: McpTools | null,
    private ready: Readiness,
  ) {
    const { scope, port, resume, profile } = context;
    this.agentSessionId = resume ?? randomUUID();
    this.hasResumed = resume !== null;
    this.#ownTools = ownTools(scope, port, parts.blobs, () =>
      parts.providers.blankedKeyVariables(),
    );
    this.#servers = this.#serversOf(profile);
  }

  get acceptsImages(): boolean {
    return !this.ready.model.refused.has('images');
  }

  followPermissions(mode: PermissionMode): Promise<void> {
    const profile = profileText(this.context.scope.folder.cwd, mode);
    this.ready = { ...this.ready, system: { ...this.ready.system, profile } };
    return Promise.resolve();
  }

  async adopt({ profile }: RuntimeOptions): Promise<boolean> {
    if (profile.agent !== builtinAgentId || this.#serversOf(profile) !== this.#servers) {
      return false;
    }
    const model = await openModel(this.parts.providers, profile);
    for (const feature of this.#refused.get(model.name)?.features ?? []) model.refused.add(feature);
    await this.mcp?.connect();
    const system = await currentSystem(
      this.context.scope.folder,
      profile.permissionMode,
      this.mcp?.instructions,
    );
    this.ready = { profile, model, system };
    return true;
  }

  expand(prompt: Prompt): Promise<Prompt> {
    return withSkill(this.context.scope.folder, prompt);
  }

  async run(prompt: Prompt, control: TurnControl): Promise<Outcome> {
    const { port } = this.context;
    const { model, profile, system } = this.ready;
    const turn = this.#turnOf(control);
    const isCompact = prompt.text.trim() === `/${compactCommand}`;
    try {
      const stored = storedContext(turn);
      const known = stored?.thread === this.agentSessionId ? stored : null;
      const parts = isCompact ? [] : userParts(prompt, model);
      turn.remember(...opening(this.agentSessionId, known, system, parts));
      for (const problem of this.mcp?.takeNewProblems() ?? []) warn(turn, problem);
      await probeLocalServer(model, control.signal);

      if (!isCompact) await runLoop(turn);
      else if (await compact(turn)) reportContextSize(turn);
      else {
        port.emit({ type: 'notice', severity: 'info', text: 'There is nothing to compact yet.' });
      }
      if (!known && !isCompact && !prompt.briefing) this.#suggestTitle(model, prompt.text);
      return { kind: 'completed' };
    } catch (error) {
      const kind = error instanceof HostUnreachableError ? 'disconnected' : 'error';
      return {
        kind,
        ...failureOf(error),
        limit: error instanceof ModelError ? error.limit : undefined,
      };
    } finally {
      // If the server rejected the effort, reset the picker. Choosing that effort again then retries it.
      if (model.refused.delete('effort')) port.report({ moved: 'effort', to: 'default', profile });
      this.#refused.set(model.name, { features: model.refused, tools: turn.refusedTools });
    }
  }

  close(): void {
    this.mcp?.close();
  }

  #turnOf(control: TurnControl): AgentTurn {
    const { port, scope } = this.context;
    const { model } = this.ready;
    const refusedTools = this.#refused.get(model.name)?.tools ?? new Set<string>();
    let told = this.ready.system;
    const turn: AgentTurn = {
      ...control,
      port,
      model,
      refusedTools,
      blobs: this.parts.blobs,
      folder: scope.folder,
      tools: () =>
        [...this.#ownTools, ...(this.mcp?.tools ?? [])].filter(
          ({ definition }) => !refusedTools.has(definition.name),
        ),
      catchUp: () => {
        const change = systemChange(told, this.ready.system);
        told = this.ready.system;
        if (change) turn.remember({ type: 'context-message', message: { role: 'update', change } });
        return takeSteers(turn);
      },
    };
    return turn;
  }

  /** Asks the model for a title. If that fails, the start of the first message stays as the title. */
  #suggestTitle(model: Model, message: string): void {
    if (!message.trim()) return;
    titleFor(model, message, this.context.signal).then(
      (title) => title && this.context.port.report({ title }),
      () => undefined,
    );
  }

  #serversOf(profile: ResolvedProfile): string {
    return JSON.stringify(chosenMcpServers(this.parts.settings.current, profile));
  }
}
