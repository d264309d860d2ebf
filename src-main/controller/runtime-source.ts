import type { Log } from '../base/log';
import type { ProcessLedger } from '../hosts/processes/process-ledger';
import type { AgentDirectory } from '../runtimes/agent-directory';
import type { AgentStarter } from '../runtimes/agent-starter';
import type { SessionFact } from '../runtimes/runtime';
import { startShellRuntime } from '../runtimes/shell/shell-runtime';
import type { Catalog } from '../sessions/catalog';
import type { SessionChoices } from '../sessions/session-choices';
import type { Providers } from '../settings/providers';
import type { EarlyStart } from './early-start';
import { LiveRuntime } from './live-runtime';
import type { Acquisition, Candidate } from './runtime-slot';

interface RuntimeSourceParts {
  readonly ledger: ProcessLedger;
  readonly earlyStart: EarlyStart;
  readonly starter: AgentStarter;
  readonly providers: Providers;
  readonly catalog: Catalog;
  readonly choices: SessionChoices;
  readonly agents: AgentDirectory;
  readonly log: Log;
}

/** Makes a session's runtimes, each with processes of its own. */
export class RuntimeSource {
  constructor(private readonly parts: RuntimeSourceParts) {}

  /** For the profile's agent, and with none for the shell. */
  candidate(
    sessionId: string,
    { folder, profile, signInMethod }: Acquisition,
    subagentsChanged: () => void,
  ): Candidate {
    const { ledger, earlyStart, starter, providers } = this.parts;
    // One that was started earlier lacks a key that has just been typed.
    const spare = signInMethod ? undefined : earlyStart.take(folder, profile.agent);
    const scope = spare?.scope ?? ledger.createScope(folder);
    ledger.assign(scope, sessionId);
    return {
      live: new LiveRuntime(scope, {
        report: (fact) => this.#store(sessionId, profile.agent, fact),
        subagentsChanged,
      }),
      start: (context) =>
        profile.agent
          ? starter.start(context, spare?.launched)
          : startShellRuntime(context, providers),
    };
  }

  #store(sessionId: string, agentId: string | null, fact: SessionFact): void {
    const { catalog, choices, agents, log } = this.parts;
    try {
      if ('title' in fact) catalog.suggestTitle(sessionId, fact.title);
      else if ('usage' in fact) catalog.setUsage(sessionId, fact.usage);
      else if ('moved' in fact) choices.noteMove(sessionId, fact.profile, fact.moved, fact.to);
      else if (agentId) {
        agents.rememberCommands(agentId, catalog.get(sessionId).workspaceId, fact.commands);
      }
    } catch (error) {
      log('Could not store what an agent reported', error);
    }
  }
}
