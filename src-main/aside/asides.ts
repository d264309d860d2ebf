// Answers questions about a session without disturbing it. A read-only copy of the agent gets the transcript
// and the question, in an empty folder. Invariant: nothing here writes to the session. The copy's processes
// end with its answer, or earlier if the question is dismissed or its window, its session or the app closes.
import { resolveProfile } from '#contract/profile';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import type { AgentConsultant } from '../controller/agent-consultant';
import { briefingOf } from '../controller/dispatch/briefing';
import type { AgentDirectory } from '../runtimes/agent-directory';
import type { Catalog } from '../sessions/catalog';
import type { Journal } from '../transcript/journal';
import type { WorkspaceStore } from '../workspaces/workspace-store';

interface AsideParts {
  readonly agents: AgentDirectory;
  readonly catalog: Catalog;
  readonly consultant: AgentConsultant;
  readonly journal: Journal;
  readonly workspaces: WorkspaceStore;
}

interface OpenAside {
  readonly id: string;
  readonly sessionId: string;
  readonly unwanted: AbortController;
  readonly answering: Promise<string>;
}

const task = [
  'The user has a question on the side about the session above, in which another agent may still be working.',
  'Answer briefly from the transcript, and say so if the answer is not in it.',
  'Do not go on with the session’s task. Use no tools: the project’s files are not here.',
].join(' ');

export class Asides {
  readonly #open = new Set<OpenAside>();
  #isClosed = false;

  constructor(private readonly parts: AsideParts) {}

  /** `askerGone` aborts when the window that asked has closed. */
  async ask(request: Payload<'askAside'>, askerGone: AbortSignal): Promise<string> {
    if (this.#isClosed) throw new Refused('unavailable', 'Holdfast is quitting.');
    const unwanted = new AbortController();
    const signal = AbortSignal.any([unwanted.signal, askerGone]);
    const answering = this.#answer(request, signal);
    const aside = { id: request.asideId, sessionId: request.sessionId, unwanted, answering };
    this.#open.add(aside);
    try {
      return await answering;
    } catch (error) {
      throw signal.aborted ? new Refused('not_running', 'The question was dismissed.') : error;
    } finally {
      this.#open.delete(aside);
    }
  }

  dismiss(asideId: string): Promise<void> {
    return this.#end(({ id }) => id === asideId);
  }

  dismissIn(sessionId: string): Promise<void> {
    return this.#end((aside) => aside.sessionId === sessionId);
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.#end(() => true);
  }

  async #answer(
    { sessionId, profile, question }: Payload<'askAside'>,
    signal: AbortSignal,
  ): Promise<string> {
    const { agents, catalog, consultant, journal, workspaces } = this.parts;
    const session = catalog.get(sessionId);
    const host = workspaces.hostOf(session.workspaceId);
    const prompt = {
      briefing: briefingOf(journal.newestFirst(sessionId, 0), true),
      text: `${task}\n\nThe question: ${question}`,
    };
    const chosen = resolveProfile(profile, session, agents.defaults(host));
    const readOnly = await consultant.readOnlyProfile(chosen, host, 'answer a question aside');
    const answer = (await consultant.ask(readOnly, host, prompt, signal)).trim();
    if (!answer) throw new Refused('unavailable', 'The agent gave no answer.');
    return answer;
  }

  async #end(isAffected: (aside: OpenAside) => boolean): Promise<void> {
    const affected = [...this.#open].filter(isAffected);
    for (const { unwanted } of affected) unwanted.abort();
    await Promise.allSettled(affected.map(({ answering }) => answering));
  }
}
