import type { Log } from '../base/log';
import type { ProcessLedger } from '../hosts/processes/process-ledger';
import type { AgentDirectory } from '../runtimes/agent-directory';
import type { AgentStarter } from '../runtimes/agent-starter';
import type { SessionFact } from '../runtimes/runtime';
import type { GitRunner } from '../runtimes/shell/script';
import { startShellRuntime } from '../runtimes/shell/shell-runtime';
import type { Catalog } from '../sessions/catalog';
import type { SessionChoices } from '../sessions/session-choices';
import type { Providers } from '../settings/providers';
import type { EarlyStart } from './early-start';
import { quotesOwnPrompt } from './dispatch/own-prompts';
import { LiveRuntime, type PendingWakeUp } from './live-runtime';
import type { Acquisition, Candidate } from './runtime-slot';

interface RuntimeSourceParts {
  readonly ledger: ProcessLedger;
  readonly earlyStart: EarlyStart;
  readonly starter: AgentStarter;
  readonly providers: Providers;
  readonly catalog: Catalog;
  readonly choices: SessionChoices;
  readonly agents: AgentDirectory;
  readonly onWakeUp: (sessionId: string, wakeUp: PendingWakeUp) => void;
  readonly gitRunnerFor: (sessionId: string) => GitRunner;
  readonly log: Log;
}

/** Creates a session's runtimes, each with its own process scope. */
export class RuntimeSource {
  constructor(private readonly parts: RuntimeSourceParts) {}

  /** Creates a runtime for the profile's agent, or a shell runtime if the profile has no agent. */
  candidate(sessionId: string, { folder, profile, signInMethod }: Acquisition): Candidate {
    const { ledger, earlyStart, starter, providers, gitRunnerFor } = this.parts;
    // An agent that was started early would lack the API key that the user has just typed.
    const spare = signInMethod ? undefined : earlyStart.take(folder, profile.agent);
    const scope = spare?.scope ?? ledger.createScope(folder);
    ledger.assign(scope, sessionId);
    return {
      live: new LiveRuntime(
        scope,
        (fact) => this.#store(sessionId, profile.agent, fact),
        (wakeUp) => this.parts.onWakeUp(sessionId, wakeUp),
      ),
      start: (context) =>
        profile.agent
          ? starter.start(context, spare?.launched)
          : startShellRuntime(context, providers, gitRunnerFor(sessionId)),
    };
  }

  #store(sessionId: string, agentId: string | null, fact: SessionFact): void {
    const { catalog, choices, agents, log } = this.parts;
    try {
      if ('title' in fact) {
        if (!quotesOwnPrompt(fact.title)) catalog.suggestTitle(sessionId, fact.title);
      } else if ('usage' in fact) catalog.setUsage(sessionId, fact.usage);
      else if ('moved' in fact) choices.noteMove(sessionId, fact.profile, fact.moved, fact.to);
      else if (agentId && 'planUsage' in fact) {
        agents.remember(agentId, (known) => ({ ...known, ...fact }));
      } else if (agentId && 'commands' in fact) {
        agents.rememberCommands(agentId, catalog.get(sessionId).workspaceId, fact.commands);
      }
    } catch (error) {
      log('Could not store what an agent reported', error);
    }
  }
}
