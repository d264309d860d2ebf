import { randomUUID } from 'node:crypto';
import { messageOf } from '#contract/reply';
import type { PermissionOption } from '#contract/session';
import type { ToolCall } from '#contract/transcript';
import { HostUnreachableError, MissingFolderError } from '../../hosts/host';
import type { AgentTurn } from './agent-turn';
import { notBegun, unknownOutcome, type Call, type Context, type ToolResult } from './context';

const options: readonly PermissionOption[] = [
  { id: 'allow', name: 'Allow', kind: 'allow_once' },
  { id: 'reject', name: 'Reject', kind: 'reject_once' },
];

const always: PermissionOption = {
  id: 'always',
  name: 'Always in this session',
  kind: 'allow_always',
};

const notRun: ToolResult = { status: 'interrupted', text: notBegun };

/** Runs a step's tool calls one at a time, so that a test run sees the edit that came before it. */
export class ToolQueue {
  readonly #toolIds = new Map<string, string>();
  #last: Promise<void> = Promise.resolve();
  #state: 'empty' | 'working' | 'halted' = 'empty';

  constructor(
    private readonly turn: AgentTurn,
    private readonly context: Pick<Context, 'files' | 'attached'>,
  ) {}

  /** `withEarlyCalls` repeats calls. A call runs once, but its second copy may carry a signature to store. */
  add(arrived: Omit<Call, 'toolId'>): void {
    const known = this.#toolIds.get(arrived.callId);
    const call = { ...arrived, toolId: known ?? randomUUID() };
    if (!known || call.metadata) {
      this.turn.remember({ type: 'call', call, outcome: notBegun });
    }
    if (known) return;

    this.#toolIds.set(call.callId, call.toolId);
    const patch = { title: call.name, input: call.input, permission: 'waiting' } as const;
    this.turn.port.emit({ type: 'tool', toolId: call.toolId, opens: true, patch });
    if (this.#state === 'empty') this.#state = 'working';
    this.#last = this.#last.then(() => this.#settle(call));
    // Avoids an unhandled rejection. `settled` throws the error once the stream has ended.
    this.#last.catch(() => undefined);
  }

  /** Waits for all calls. Returns true if there are results to send back to the model. */
  async settled(): Promise<boolean> {
    await this.#last;
    return this.#state === 'working';
  }

  async #settle(call: Call): Promise<void> {
    const { turn } = this;
    const { toolId } = call;
    let fatal: Error | undefined;
    const result = await this.#run(call).catch((error: unknown): ToolResult => {
      // The tool may still be running on the unreachable host, so its outcome stays unknown.
      if (error instanceof HostUnreachableError) throw error;
      // End the turn. Otherwise the model would try other tools, and one of them might recreate the missing
      // folder.
      if (error instanceof MissingFolderError) fatal = error;
      return { status: 'failed', text: messageOf(error) };
    });
    // After a Stop the tool may have been cut off half way, whatever it reports, so its outcome stays
    // unknown.
    if (turn.signal.aborted && result.status !== 'interrupted') return;

    turn.remember({ type: 'result', toolId, result });
    if (result.file) this.context.files[result.file.path] = result.file.sha256;
    if (result.status === 'interrupted') this.#state = 'halted';
    const { status, text: output, isShown } = result;
    turn.port.emit({ type: 'tool', toolId, patch: isShown ? { status } : { status, output } });
    if (fatal) throw fatal;
  }

  async #run({ toolId, name, input }: Call): Promise<ToolResult> {
    const { tools, port, signal } = this.turn;
    if (signal.aborted || this.#state === 'halted') return notRun;
    const tool = tools().find(({ definition }) => definition.name === name);
    if (!tool) throw new Error(`There is no tool “${name}”.`);

    const show = (patch: Partial<ToolCall>): void => port.emit({ type: 'tool', toolId, patch });
    const plan = await tool.plan(parseArguments(input), {
      signal,
      files: this.context.files,
      show,
    });
    if (plan.isHarmless || (await this.#looksAtAttached(plan.shown))) {
      show(plan.shown);
    } else {
      const { shown: patch, grant } = plan;
      const offered = grant ? [...options, always] : options;
      const request = { toolId, patch, grant, options: offered, asksToLookOutside: true };
      const answer = await port.ask({ kind: 'permission', ...request });
      if (signal.aborted || !answer) return notRun;
      if (answer.kind !== 'option' || answer.optionId === 'reject') {
        throw new Error('Permission was refused, so this was not run.');
      }
    }
    show({ status: 'in_progress', permission: 'granted' });
    this.turn.remember({
      type: 'result',
      toolId,
      result: { status: 'unknown', text: unknownOutcome },
    });
    return plan.run((text) => port.emit({ type: 'tool-output', toolId, text }));
  }

  async #looksAtAttached({ kind, paths: [path] = [] }: Partial<ToolCall>): Promise<boolean> {
    if (!path || (kind !== 'read' && kind !== 'search')) return false;
    const named = this.context.attached?.filter((attached) => path.startsWith(attached)) ?? [];
    const places = await Promise.all(
      named.map((one) => this.turn.folder.host.disk.placeIn(one, path)),
    );
    return places.some((place) => place !== null);
  }
}

function parseArguments(input: string): unknown {
  try {
    return JSON.parse(input.trim() || '{}');
  } catch (error) {
    throw new Error(`The arguments are not valid JSON: ${messageOf(error)}`, { cause: error });
  }
}
