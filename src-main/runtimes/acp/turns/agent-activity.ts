import { EventEmitter, once } from 'node:events';
import { isOpen, type ToolStatus } from '#contract/transcript';

/**
 * Tracks whether an agent's main thread is working. ACP version 1 shows that only while a prompt is
 * unanswered. Claude Code and Codex also report their state. For any other agent, work that no prompt
 * asked for is inferred: it lasts until no call is open and the agent has been quiet for a while.
 */
export class AgentActivity {
  /** Emits `change` when the agent, or one of its subagents, may have started or stopped working. */
  readonly changes = new EventEmitter().setMaxListeners(0);
  #openPrompts = 0;
  #isReportedWorking = false;
  #inferred: { readonly openCalls: Set<unknown>; readonly quiet: NodeJS.Timeout } | undefined;

  constructor(private readonly quietMs: number) {}

  get isWorking(): boolean {
    return this.hasOpenPrompt || this.#isReportedWorking || this.#inferred !== undefined;
  }

  get hasOpenPrompt(): boolean {
    return this.#openPrompts > 0;
  }

  async whilePrompting<Value>(answer: Promise<Value>): Promise<Value> {
    this.#openPrompts++;
    try {
      return await answer;
    } finally {
      this.#openPrompts--;
      this.changes.emit('change');
    }
  }

  report(isWorking: boolean): void {
    this.#isReportedWorking = isWorking;
    this.stopInferring();
  }

  startInferring(): void {
    const onQuiet = (): void => {
      if (this.#inferred?.openCalls.size === 0) this.stopInferring();
    };
    this.#inferred ??= { openCalls: new Set(), quiet: setTimeout(onQuiet, this.quietMs).unref() };
  }

  stopInferring(): void {
    clearTimeout(this.#inferred?.quiet);
    this.#inferred = undefined;
    this.changes.emit('change');
  }

  noteOutput(): void {
    this.#inferred?.quiet.refresh();
  }

  /** `call` identifies a tool call, or a request that waits for the user. */
  noteCall(call: unknown, status: ToolStatus): void {
    if (isOpen(status)) this.#inferred?.openCalls.add(call);
    else this.#inferred?.openCalls.delete(call);
    this.noteOutput();
  }

  /** Resolves at the next change, or when the signal aborts. */
  nextChange(signal: AbortSignal): Promise<unknown> {
    return once(this.changes, 'change', { signal }).catch(() => undefined);
  }
}
