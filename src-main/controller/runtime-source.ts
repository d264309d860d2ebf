import type { Log } from '../base/log';
import type { ProcessLedger } from '../hosts/processes/process-ledger';
import type { AgentStarter } from '../runtimes/agent-starter';
import type { SessionFact } from '../runtimes/runtime';
import { startShellRuntime } from '../runtimes/shell/shell-runtime';
import type { Catalog } from '../sessions/catalog';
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
  readonly log: Log;
}

/** Makes a session's runtimes, each with processes of its own. */
export class RuntimeSource {
  constructor(private readonly parts: RuntimeSourceParts) {}

  /** For the profile's agent, and with none for the shell. */
  candidate(sessionId: string, { folder, profile }: Acquisition): Candidate {
    const { ledger, earlyStart, starter, providers } = this.parts;
    const spare = earlyStart.take(folder, profile.agent);
    const scope = spare?.scope ?? ledger.createScope(folder);
    ledger.assign(scope, sessionId);
    return {
      live: new LiveRuntime(scope, (fact) => this.#store(sessionId, fact)),
      start: (context) =>
        profile.agent
          ? starter.start(context, spare?.launched)
          : startShellRuntime(context, providers),
    };
  }

  #store(sessionId: string, fact: SessionFact): void {
    try {
      this.parts.catalog.applyFact(sessionId, fact);
    } catch (error) {
      this.parts.log('Could not store a title or usage', error);
    }
  }
}
