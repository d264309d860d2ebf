import { redirectingVariables } from '../../git/environment';
import { describeExit, lostConnection, type Exit } from '../../hosts/host';
import type { Providers } from '../../settings/providers';
import {
  failureOf,
  type Outcome,
  type Prompt,
  type Runtime,
  type RuntimeContext,
  type TurnControl,
} from '../runtime';
import { runProgram } from './run-command';
import {
  checkFilesUnchanged,
  explainFailure,
  type RunInTerminal,
  type Script,
  type Step,
} from './script';

const toolId = 'shell';
const explainedCharacters = 8000;

/** Runs `!command` messages, git actions and set-ups. On Stop, the controller ends their processes. */
export function startShellRuntime(
  context: RuntimeContext,
  providers: Providers,
  runInTerminal: RunInTerminal,
): Promise<Runtime> {
  return Promise.resolve({
    agentSessionId: '',
    hasResumed: false,
    acceptsImages: false,
    isAlive: true,
    adopt: () => Promise.resolve(true),
    run: (prompt, turn) => new ShellTurn(context, providers, runInTerminal, prompt, turn).run(),
    close: () => undefined,
  });
}

class ShellTurn {
  #isOpen = false;
  #lastOutput = '';

  constructor(
    private readonly context: RuntimeContext,
    private readonly providers: Providers,
    private readonly runInTerminal: RunInTerminal,
    private readonly prompt: Prompt,
    private readonly turn: TurnControl,
  ) {}

  async run(): Promise<Outcome> {
    const { port, scope } = this.context;
    const { origin } = this.turn;
    let exit: Exit;
    try {
      exit = await (origin.kind === 'git'
        ? this.#runScript(origin.script)
        : this.#runStep(await scope.folder.host.shellCommand(this.prompt.text)));
    } catch (error) {
      return { kind: this.#isOpen ? 'died' : 'error', ...failureOf(error) };
    }

    const { code, disconnected } = exit;
    if (disconnected) return { kind: 'disconnected', message: lostConnection };
    const status = code === 0 ? 'completed' : 'failed';
    port.emit({ type: 'shell', toolId, patch: { status, exitCode: code } });
    if (origin.kind === 'set-up' && code !== 0) {
      const message = `The worktree’s set-up ${describeExit(exit)}.`;
      return { kind: 'error', message };
    }
    if (origin.kind === 'git' && code !== 0 && !this.turn.signal.aborted) {
      const { text, needsPrompt } = explainFailure(origin.script, this.#lastOutput);
      const offer = needsPrompt && { needsTerminal: origin.operationId };
      port.emit({ type: 'notice', severity: 'error', text, ...offer });
    }
    return { kind: 'completed' };
  }

  async #runScript(script: Script): Promise<Exit> {
    const { branch, steps, afterSuccess, afterFailure, terminalId } = script;
    const { folder } = this.context.scope;
    const { checkReadyOn } = await import('../../git/branch');
    await checkReadyOn(folder, branch);
    await checkFilesUnchanged(folder, script);
    const run = (given: Step): Promise<Exit> => {
      const step = { ...given, excludedEnv: redirectingVariables };
      if (!terminalId || given !== steps.at(-1)) return this.#runStep(step);
      this.#open();
      this.context.port.emit({
        type: 'tool-output',
        toolId,
        text: 'The output is in the terminal.\n',
      });
      return this.runInTerminal({
        terminalId,
        step,
        line: this.prompt.text,
        signal: this.turn.signal,
      });
    };

    let exit: Exit = { code: 0, signal: null };
    for (const step of steps) {
      if (this.turn.signal.aborted) return { code: null, signal: 'SIGTERM' };
      exit = await run(step);
      if (exit.code !== 0) break;
    }
    const tidying = exit.code === 0 ? afterSuccess : afterFailure;
    if (tidying && !exit.disconnected && !this.turn.signal.aborted) await run(tidying);
    return exit;
  }

  async #runStep(step: Step): Promise<Exit> {
    const { scope, port } = this.context;
    const env = { ...this.providers.blankedKeyVariables(), ...step.env };
    const onOutput = (text: string): void => {
      this.#open();
      this.#lastOutput = (this.#lastOutput + text).slice(-explainedCharacters);
      port.emit({ type: 'tool-output', toolId, text });
    };
    const { exited } = await runProgram(scope, { ...step, env }, onOutput, this.turn.signal);
    this.#open();
    return exited;
  }

  #open(): void {
    if (this.#isOpen) return;
    this.#isOpen = true;
    const line = this.prompt.text;
    const patch = { title: line, input: line, kind: 'execute', status: 'in_progress' } as const;
    this.context.port.emit({ type: 'shell', toolId, opens: true, patch });
  }
}
