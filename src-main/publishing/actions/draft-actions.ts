import { randomUUID } from 'node:crypto';
import type { Publish } from '#contract/events';
import type { DraftAction } from '#contract/landing';
import { Refused } from '#contract/reply';
import type { Payload } from '#contract/requests';
import { describeError } from '../../database/storage-failure';
import type { Exit, HostFolder } from '../../hosts/host';
import type { ProcessLedger } from '../../hosts/processes/process-ledger';
import { runProgram } from '../../runtimes/shell/run-command';
import {
  explainFailure,
  titleAfter,
  whatIsLeft,
  type Script,
  type ScriptExit,
  type Step,
  type TerminalStep,
} from '../../runtimes/shell/script';
import type { FolderOwner } from '../../sessions/session-folders';
import type { Providers } from '../../settings/providers';
import { runGitAction, type ActionParts } from './git-actions';

interface DraftActionParts extends ActionParts {
  readonly ledger: ProcessLedger;
  readonly providers: Providers;
  readonly publish: Publish;
  readonly runInTerminal: (owner: FolderOwner, step: TerminalStep) => Promise<Exit>;
  readonly onEnded: (owner: FolderOwner) => void;
}

interface Order {
  readonly id: string;
  readonly workspaceId: string;
  readonly folder: HostFolder;
  readonly line: string;
  readonly script: Script;
}

interface Run extends Order {
  readonly stop: AbortController;
  view: DraftAction;
  exit?: ScriptExit;
  ended?: Promise<void>;
}

const keptCharacters = 100_000;
const outputEveryMs = 100;

/**
 * Runs the git actions that are started from a project's draft, one for each project at a time. They are
 * kept only in memory, so a crash never repeats one.
 */
export class DraftActions {
  readonly #runs = new Map<string, Run>();
  readonly #requestIds = new Set<string>();

  constructor(private readonly parts: DraftActionParts) {}

  hasRun(requestId: string): boolean {
    return this.#requestIds.has(requestId);
  }

  isRunning(workspaceId: string): boolean {
    return this.viewOf(workspaceId)?.status === 'in_progress';
  }

  viewOf(workspaceId: string): DraftAction | null {
    return this.#runs.get(workspaceId)?.view ?? null;
  }

  start(order: Order): void {
    const { id, workspaceId, line, script } = order;
    const view = {
      id,
      workspaceId,
      line,
      title: script.title?.doing ?? line,
      output: '',
      status: 'in_progress',
      failure: null,
    } as const;
    const run: Run = { ...order, stop: new AbortController(), view };
    this.#requestIds.add(id);
    this.#runs.set(workspaceId, run);
    this.#announce(workspaceId);
    run.ended = this.#run(run);
  }

  change({ workspaceId, actionId, terminalId }: Payload<'changeDraftAction'>): void {
    const run = this.#runs.get(workspaceId);
    if (run?.id !== actionId) throw new Refused('not_running', 'That action has already gone.');
    if (this.isRunning(workspaceId)) return run.stop.abort();
    if (terminalId) {
      const script = { ...whatIsLeft(run.script, run.exit?.isOfPush), terminalId };
      return this.start({ ...run, id: randomUUID(), script });
    }
    this.#runs.delete(workspaceId);
    this.#announce(workspaceId);
  }

  async close(): Promise<void> {
    for (const run of this.#runs.values()) run.stop.abort();
    for (const run of this.#runs.values()) await run.ended;
  }

  async #run(run: Run): Promise<void> {
    const { workspaceId, folder, script, stop } = run;
    const show = (change: Partial<DraftAction>): void =>
      void (run.view = { ...run.view, ...change });
    try {
      const exit = (run.exit = await this.parts.folderLocks.alone(folder, () =>
        this.#runSteps(run),
      ));
      const isDone = exit.code === 0 || exit.isAtConflict;
      const hasFailed = !isDone && !stop.signal.aborted;
      const status = isDone ? 'completed' : hasFailed ? 'failed' : 'interrupted';
      const failure = hasFailed
        ? explainFailure(whatIsLeft(script, exit.isOfPush), run.view.output)
        : null;
      show({ status, failure, title: titleAfter(script, exit) ?? run.view.title });
    } catch (error) {
      show({ status: 'failed', failure: { text: describeError(error), needsPrompt: false } });
    }
    this.#announce(workspaceId);
    this.parts.onEnded({ workspaceId, sessionId: null });
  }

  async #runSteps(run: Run): Promise<ScriptExit> {
    const { ledger, providers, runInTerminal } = this.parts;
    const { workspaceId, folder, script, line } = run;
    const { signal } = run.stop;
    const owner = { workspaceId, sessionId: null };
    const scope = ledger.createScope(folder);
    let timer: ReturnType<typeof setTimeout> | undefined;
    const onOutput = (text: string): void => {
      run.view = { ...run.view, output: (run.view.output + text).slice(-keptCharacters) };
      timer ??= setTimeout(() => ((timer = undefined), this.#announce(workspaceId)), outputEveryMs);
    };
    const runStep = async (step: Step): Promise<Exit> => {
      const env = { ...providers.blankedKeyVariables(), ...step.env };
      return (await runProgram(scope, { ...step, env }, onOutput, signal)).exited;
    };

    signal.addEventListener('abort', () => void scope.reapAll());
    try {
      return await runGitAction(this.parts, owner, folder, script, {
        signal,
        run: runStep,
        runInTerminal: (step, terminalId) =>
          runInTerminal(owner, { terminalId, step, line, signal }),
      });
    } finally {
      clearTimeout(timer);
      await scope.reapAll();
    }
  }

  #announce(workspaceId: string): void {
    this.parts.publish({ type: 'draft-action', workspaceId, action: this.viewOf(workspaceId) });
  }
}
