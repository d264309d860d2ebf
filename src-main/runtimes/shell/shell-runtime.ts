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
  explainFailure,
  titleAfter,
  whatIsLeft,
  type GitRunner,
  type Script,
  type ScriptExit,
  type Step,
} from './script';

const toolId = 'shell';
const explainedCharacters = 8000;

/** Runs `!command` messages, git actions and set-ups. On Stop, the controller ends their processes. */
export function startShellRuntime(
  context: RuntimeContext,
  providers: Providers,
  gitRunner: GitRunner,
): Promise<Runtime> {
  return Promise.resolve({
    agentSessionId: '',
    hasResumed: false,
    acceptsImages: false,
    isAlive: true,
    adopt: () => Promise.resolve(true),
    run: (prompt, turn) => new ShellTurn(context, providers, gitRunner, prompt, turn).run(),
    close: () => undefined,
  });
}

class ShellTurn {
  #isOpen = false;
  #lastOutput = '';

  constructor(
    private readonly context: RuntimeContext,
    private readonly providers: Providers,
    private readonly gitRunner: GitRunner,
    private readonly prompt: Prompt,
    private readonly turn: TurnControl,
  ) {}

  async run(): Promise<Outcome> {
    const { port, scope } = this.context;
    const { origin } = this.turn;
    let exit: ScriptExit;
    try {
      exit = await (origin.kind === 'git'
        ? this.#runScript(origin.script)
        : this.#runStep(await scope.folder.host.shellCommand(this.prompt.text)));
    } catch (error) {
      return { kind: this.#isOpen ? 'died' : 'error', ...failureOf(error) };
    }

    const { code, disconnected } = exit;
    if (disconnected) return { kind: 'disconnected', message: lostConnection };
    const script = origin.kind === 'git' ? origin.script : null;
    const isDone = code === 0 || exit.isAtConflict;
    const title = script && titleAfter(script, exit);
    const patch = {
      status: isDone ? 'completed' : 'failed',
      exitCode: code,
      ...(title && { title }),
    } as const;
    port.emit({ type: 'shell', toolId, patch });
    if (origin.kind === 'set-up' && code !== 0) {
      const message = `The worktree’s set-up ${describeExit(exit)}.`;
      return { kind: 'error', message };
    }
    if (origin.kind === 'git' && !isDone && !this.turn.signal.aborted) {
      const { text, needsPrompt } = explainFailure(
        whatIsLeft(origin.script, exit.isOfPush),
        this.#lastOutput,
      );
      const offer = needsPrompt && { needsTerminal: origin.operationId };
      port.emit({ type: 'notice', severity: 'error', text, ...offer });
    }
    return { kind: 'completed' };
  }

  #runScript(script: Script): Promise<ScriptExit> {
    const { scope, port } = this.context;
    const { signal } = this.turn;
    return this.gitRunner.runAction(scope.folder, script, {
      signal,
      run: (step) => this.#runStep(step),
      runInTerminal: (step, terminalId) => {
        this.#open();
        port.emit({ type: 'tool-output', toolId, text: 'The output is in the terminal.\n' });
        return this.gitRunner.runInTerminal({ terminalId, step, line: this.prompt.text, signal });
      },
    });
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
    const { origin } = this.turn;
    const action = origin.kind === 'git' && {
      isGitAction: true,
      title: origin.script.title?.doing ?? line,
    };
    const patch = {
      title: line,
      input: line,
      kind: 'execute',
      status: 'in_progress',
      ...action,
    } as const;
    this.context.port.emit({ type: 'shell', toolId, opens: true, patch });
  }
}
