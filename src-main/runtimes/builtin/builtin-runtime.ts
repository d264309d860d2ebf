import { randomUUID } from 'node:crypto';
import { builtinAgentId, type ResolvedProfile } from '#contract/profile';
import type { BlobStore } from '../../attachments/blob-store';
import { HostUnreachableError } from '../../hosts/host';
import type { Providers } from '../../settings/providers';
import type { SettingsFile } from '../../settings/settings-file';
import { chosenMcpServers } from '../../settings/settings-schema';
import {
  failureOf,
  type Outcome,
  type Prompt,
  type Runtime,
  type RuntimeContext,
  type RuntimeOptions,
  type TurnControl,
} from '../runtime';
import { storedContext, type AgentTurn } from './agent-turn';
import { compact } from './compaction';
import type { SystemContext } from './context';
import { measured, runLoop } from './loop';
import { openModel, type Model } from './model';
import { compactCommand } from './offer';
import { currentSystem, profileText, systemChange } from './system-context';
import { fileTools } from './tools/file-tools';
import type { McpConnection } from './tools/mcp';
import { questionTool } from './tools/question-tool';
import { searchTools } from './tools/search-tools';
import { shellTool } from './tools/shell-tool';
import { opening, takeSteers, userParts } from './user-messages';

export interface BuiltinParts {
  readonly settings: SettingsFile;
  readonly providers: Providers;
  readonly blobs: BlobStore;
  readonly version: string;
}

interface Readiness {
  readonly model: Model;
  readonly system: SystemContext;
}

export async function startBuiltinRuntime(
  context: RuntimeContext,
  parts: BuiltinParts,
): Promise<Runtime> {
  const { scope, port, profile, signal, resume } = context;
  const { providers, settings, blobs } = parts;
  const thread = resume ?? randomUUID();
  const serversOf = (of: ResolvedProfile) => chosenMcpServers(settings.current, of);
  const servers = serversOf(profile);

  // Done before a message is admitted, so that one which cannot run is not taken.
  const prepare = async (wanted: ResolvedProfile): Promise<Readiness> => ({
    model: await openModel(providers, wanted),
    system: await currentSystem(scope.folder, wanted.permissionMode),
  });
  /** The models that have refused an image. */
  const textOnly = new Set<string>();
  let ready = await prepare(profile);

  const connections: McpConnection[] = [];
  for (const [name, server] of servers) {
    const { connectMcp } = await import('./tools/mcp');
    const env = { ...providers.withheldVariables(), ...server.env };
    connections.push(await connectMcp(name, { ...server, env }, scope, parts.version, signal));
  }
  const tools = [
    ...fileTools(scope.folder),
    ...searchTools(scope.folder),
    shellTool(scope, () => providers.withheldVariables()),
    questionTool(port),
    ...connections.flatMap((connection) => connection.tools),
  ];

  async function run(prompt: Prompt, control: TurnControl): Promise<Outcome> {
    let told = ready.system;
    const catchUp = (): boolean => {
      const change = systemChange(told, ready.system);
      told = ready.system;
      if (change) turn.remember({ type: 'context-message', message: { role: 'update', change } });
      return takeSteers(turn);
    };
    const turn: AgentTurn = {
      ...control,
      port,
      tools,
      blobs,
      folder: scope.folder,
      model: ready.model,
      catchUp,
    };
    const isCompact = prompt.text.trim() === `/${compactCommand}`;
    try {
      const stored = storedContext(turn);
      const known = stored?.thread === thread ? stored : null;
      const parts = isCompact ? [] : userParts(prompt, known, turn.model);
      turn.remember(...opening(thread, known, ready.system, parts));

      if (!isCompact) await runLoop(turn);
      else if (await compact(turn)) measured(turn);
      else {
        port.emit({ type: 'notice', severity: 'info', text: 'There is nothing to compact yet.' });
      }
      return { kind: 'completed' };
    } catch (error) {
      const kind = error instanceof HostUnreachableError ? 'disconnected' : 'error';
      return { kind, ...failureOf(error) };
    } finally {
      if (!turn.model.acceptsImages) textOnly.add(turn.model.name);
    }
  }

  return {
    agentSessionId: thread,
    hasResumed: resume !== null,
    isInProcess: true,
    // The loop looks for itself, between steps.
    steering: { wake: () => undefined },
    followPermissions(mode) {
      ready = {
        ...ready,
        system: { ...ready.system, profile: profileText(scope.folder.cwd, mode) },
      };
      return Promise.resolve();
    },
    get acceptsImages() {
      return ready.model.acceptsImages;
    },
    get isAlive() {
      return connections.every((connection) => connection.isOpen());
    },
    async adopt({ profile: wanted }: RuntimeOptions) {
      const hasSameServers = JSON.stringify(serversOf(wanted)) === JSON.stringify(servers);
      if (wanted.agent !== builtinAgentId || !hasSameServers) return false;
      ready = await prepare(wanted);
      if (textOnly.has(ready.model.name)) ready.model.acceptsImages = false;
      return true;
    },
    run,
    close: () => connections.forEach((connection) => connection.close()),
  };
}
