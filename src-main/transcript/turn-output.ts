import { crc32 } from 'node:zlib';
import { limits } from '#contract/limits';
import { isOpen, type PlanStep, type ToolCall } from '#contract/transcript';
import { shortened } from '../base/shortened';
import type { Update } from '../runtimes/runtime';
import { toolKey, type JournalEntry } from './projection';
import { ToolOutput, type OutputChange } from './tool-output';

/** Twenty-five updates a second look smooth, and leave the page time to draw. */
const batchMs = 40;
const batchCharacters = 200_000;

/** The most output kept while it cannot be stored, or after a Stop. Any more is dropped. */
const backlogCharacters = 4_000_000;

export interface OutputSink {
  commit(entries: readonly JournalEntry[]): void;
  /** Called when the plan, or the live end of a long tool output, has changed. */
  activityChanged?(): void;
  /** Called when `commit` throws. The entries are retried with the next batch. */
  failed?(error: unknown): void;
}

/** Gathers one turn's output into small batches for the journal. */
export class TurnOutput {
  readonly #tools = new Map<string, ToolOutput>();
  readonly #lastPatches = new Map<string, number>();
  plan: readonly PlanStep[] = [];
  #shownPlan = this.plan;
  #pending: JournalEntry[] = [];
  #pendingCharacters = 0;
  #timer: NodeJS.Timeout | undefined;
  #hadTails = false;
  #isClosed = false;
  #quarantineRoom: number | null = null;

  constructor(
    private readonly turnId: string,
    private readonly sink: OutputSink,
  ) {}

  get tails(): Record<string, string> {
    const long = [...this.#tools].filter(([, output]) => output.liveTail !== '');
    return Object.fromEntries(
      long.map(([id, output]) => [toolKey(this.turnId, id), output.liveTail]),
    );
  }

  hasTool(toolId: string): boolean {
    return this.#tools.has(toolId);
  }

  add(update: Update): void {
    if (this.#quarantineRoom !== null) {
      this.#quarantineRoom -= sizeOf(update);
      if (this.#quarantineRoom > 0) this.#push({ type: 'quarantined', update });
    } else if (update.type === 'tool-output') {
      this.#pushOutput(update.toolId, this.#tool(update.toolId).append(update.text));
    } else if (update.type === 'tool' || update.type === 'shell') {
      const { toolId } = update;
      const { output, ...patch } = withinLimits(update.patch);
      const tool = this.#tool(toolId);
      if (
        update.opens ||
        (Object.keys(patch).length > 0 && !this.#repeats(`tool ${toolId}`, patch))
      ) {
        this.#push({ type: update.type, toolId, patch });
      }
      if (output !== undefined) this.#pushOutput(toolId, tool.replace(output));
      if (patch.status && !isOpen(patch.status)) {
        this.#pushOutput(toolId, tool.finish());
      }
    } else if (update.type === 'task' && this.#repeats(`task ${update.taskId}`, update.patch)) {
      this.#push({ ...update, patch: {} });
    } else {
      if (update.type === 'plan') this.plan = update.steps;
      this.#push(update);
    }

    if (this.#pendingCharacters > batchCharacters) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), batchMs);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    try {
      const reopens = this.#isClosed && this.#pending.some((entry) => 'patch' in entry);
      this.sink.commit(reopens ? [...this.#pending, { type: 'aftermath' }] : this.#pending);
      this.#pending = [];
      this.#pendingCharacters = 0;
    } catch (error) {
      this.sink.failed?.(error);
    }
    const hasTails = Object.keys(this.tails).length > 0;
    if (hasTails || this.#hadTails || this.plan !== this.#shownPlan) this.sink.activityChanged?.();
    [this.#hadTails, this.#shownPlan] = [hasTails, this.plan];
  }

  /** Returns the entries that are not stored yet, so that the transaction that ends the turn can store them. */
  close(quarantineTheRest: boolean): JournalEntry[] {
    for (const [toolId, tool] of this.#tools) this.#pushOutput(toolId, tool.finish());
    this.#isClosed = true;
    if (quarantineTheRest) this.#quarantineRoom = backlogCharacters;
    this.#pendingCharacters = 0;
    return this.#pending.splice(0);
  }

  /** Agents resend "in progress" with each chunk. Repeats are skipped, as a patch rewrites its whole item. */
  #repeats(id: string, patch: object): boolean {
    const checksum = crc32(JSON.stringify(patch));
    const isSame = this.#lastPatches.get(id) === checksum;
    this.#lastPatches.set(id, checksum);
    return isSame && !this.#isClosed && !('text' in patch);
  }

  #tool(toolId: string): ToolOutput {
    const tool = this.#tools.get(toolId) ?? new ToolOutput();
    this.#tools.set(toolId, tool);
    return tool;
  }

  #pushOutput(toolId: string, change: OutputChange | null): void {
    if (!change) return;
    if ('append' in change) this.#push({ type: 'tool-output', toolId, text: change.append });
    else this.#push({ type: 'tool', toolId, patch: { output: change.replace } });
  }

  #push(entry: JournalEntry): void {
    if (this.#pendingCharacters > backlogCharacters) return;
    this.#pendingCharacters += sizeOf(entry);
    const joined = join(this.#pending.at(-1), entry);
    if (joined) this.#pending[this.#pending.length - 1] = joined;
    else this.#pending.push(entry);
  }
}

function sizeOf(entry: JournalEntry): number {
  return 'text' in entry ? entry.text.length : JSON.stringify(entry).length;
}

/** Merges two chunks of the same text into one entry. Returns null if they do not belong together. */
function join(last: JournalEntry | undefined, next: JournalEntry): JournalEntry | null {
  if (last?.type === 'tool-output' && next.type === 'tool-output') {
    return last.toolId === next.toolId ? { ...last, text: last.text + next.text } : null;
  }
  if ((next.type === 'assistant' || next.type === 'thought') && last?.type === next.type) {
    return last.messageId === next.messageId ? { ...last, text: last.text + next.text } : null;
  }
  return null;
}

function withinLimits(patch: Partial<ToolCall>): Partial<ToolCall> {
  const room = limits.toolOutputBytes;
  const { title, input, diffs, description, plan } = patch;
  const isHuge = diffs?.some(
    (diff) => diff.newText.length + (diff.oldText?.length ?? 0) > 2 * room,
  );
  return {
    ...patch,
    ...(title && { title: title.slice(0, 2000) }),
    ...(description && { description: description.slice(0, 2000) }),
    ...(plan && { plan: shortened(plan, room) }),
    ...(input && input.length > room && { input: `${input.slice(0, room)}\n[… cut …]` }),
    ...(isHuge && { diffs: [], output: patch.output ?? '[The change is too large to show.]' }),
  };
}
