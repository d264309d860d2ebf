import {
  changingKinds,
  emptyToolCall,
  isOpen,
  type ToolCall,
  type ToolKind,
} from '#contract/transcript';
import type { Update } from '../../runtimes/runtime';

/** An agent's updates are delayed, so a write this close to a call's start or end may be the call's. */
export const edgeMs = 100;

const harmlessKinds: readonly ToolKind[] = ['read', 'search', 'think', 'fetch', 'switch_mode'];

/** A tool call that can write, and when it ran. All times are on this machine's clock. */
export interface Call extends Pick<ToolCall, 'kind' | 'title' | 'input' | 'paths' | 'diffs'> {
  readonly id: string;
  readonly status: ToolCall['status'];
  readonly announcedAt: number;
  /** Null while the call waits for permission, and if the permission was never granted. */
  readonly beganAt: number | null;
  /** The earliest time at which the call can have started. */
  readonly mayHaveBegunAt: number;
  readonly endedAt: number | null;
  /** The call waited for a scan of the folder, so no earlier write can be mistaken for the call's work. */
  readonly isAwaited: boolean;
  /** The call had already ended when the agent first reported it. */
  readonly isLate: boolean;
}

export type StartedCall = Call & { readonly beganAt: number };

/** An edit call is assumed to change only the files that it names, unlike a command. */
export function isEdit({ kind, paths }: Call): boolean {
  return changingKinds.includes(kind) && paths.length > 0;
}

/** Some agents give a command only as its call's title. */
export function commandOf({ kind, input, title }: Pick<Call, 'kind' | 'input' | 'title'>): string {
  return (kind === 'execute' && input) || title;
}

/** Records when each of a turn's tool calls began and ended, excluding any wait for permission. */
export class CallLog {
  readonly #calls = new Map<string, Call>();
  readonly #asking = new Set<string>();
  #dispatchedAt = Date.now();
  /** When the agent last sent any update. A call that is reported late must have begun after this time. */
  #heardAt = Date.now();
  /** When a permission request last unblocked the agent. Calls announced afterwards began afterwards. */
  #answeredAt = 0;

  /** The calls that can write, and have begun. */
  get started(): StartedCall[] {
    return [...this.#calls.values()].filter(
      (call): call is StartedCall => call.beganAt !== null && canWrite(call),
    );
  }

  /** True if no call that can write is running, and no permission request is waiting. */
  get isQuiet(): boolean {
    return this.#asking.size === 0 && this.started.every(({ endedAt }) => endedAt !== null);
  }

  /** Undefined for a call that cannot write. */
  find(id: string): Call | undefined {
    const call = this.#calls.get(id);
    return call && canWrite(call) ? call : undefined;
  }

  noteDispatched(): void {
    this.#dispatchedAt = this.#heardAt = Date.now();
  }

  /** Returns whether a call that can write began or ended. */
  note(update: Update): boolean {
    const [now, heardAt] = [Date.now(), this.#heardAt];
    this.#heardAt = now;
    if (update.type !== 'tool' && update.type !== 'shell') return false;

    const known = this.#calls.get(update.toolId);
    const { kind, title, input, paths, diffs, status } = {
      ...(known ?? emptyToolCall),
      ...update.patch,
    };
    const described = { id: update.toolId, kind, title, input, paths, diffs, status };
    const timing = this.#timingAfter(known, update, now, heardAt);
    const endedAt = isOpen(status) ? null : (known?.endedAt ?? now);
    const call = { ...timing, ...described, endedAt };
    this.#calls.set(call.id, call);
    const hasMoved = call.beganAt !== known?.beganAt || call.endedAt !== known.endedAt;
    return hasMoved && call.beganAt !== null && canWrite(call);
  }

  noteAsking(id: string): void {
    this.#asking.add(id);
    const call = this.#calls.get(id);
    if (call) this.#calls.set(id, { ...call, beganAt: null, endedAt: null });
  }

  noteAnswer(
    id: string,
    { isAllowed, isAwaited }: { isAllowed: boolean; isAwaited: boolean },
  ): void {
    const now = (this.#heardAt = this.#answeredAt = Date.now());
    this.#asking.delete(id);
    for (const call of this.#calls.values()) {
      if (call.id === id && isAllowed) {
        this.#calls.set(id, { ...call, beganAt: now, mayHaveBegunAt: now, isAwaited });
      } else if (call.status === 'pending' && call.beganAt !== null && !call.isAwaited) {
        // Agents announce several calls at once, and most run them one after another.
        this.#calls.set(call.id, { ...call, beganAt: now });
      }
    }
  }

  /** Marks every call that never reported its end as ended. Call it when the turn ends. */
  endAll(): void {
    const now = Date.now();
    for (const call of this.#calls.values()) {
      this.#calls.set(call.id, { ...call, endedAt: call.endedAt ?? now });
    }
  }

  #timingAfter(
    known: Call | undefined,
    { type, patch }: Extract<Update, { patch: Partial<ToolCall> }>,
    now: number,
    heardAt: number,
  ): Pick<Call, 'announcedAt' | 'beganAt' | 'mayHaveBegunAt' | 'isAwaited' | 'isLate'> {
    const shortlyBefore = (time: number): number => Math.max(time - edgeMs, this.#answeredAt);
    const starting = { beganAt: now, mayHaveBegunAt: shortlyBefore(now) };
    if (known?.beganAt === null) {
      // The built-in agent runs a harmless call without asking.
      const runsUnasked = patch.status === 'in_progress' && patch.permission === 'granted';
      return runsUnasked ? { ...known, ...starting } : known;
    }
    if (known) {
      const starts = known.status === 'pending' && patch.status === 'in_progress';
      return starts && !known.isAwaited ? { ...known, beganAt: now } : known;
    }

    const fresh = { ...starting, announcedAt: now, isAwaited: false, isLate: false };
    if (type === 'shell') {
      const beganAt = this.#dispatchedAt;
      return { ...fresh, beganAt, mayHaveBegunAt: beganAt, isAwaited: true };
    }
    if (patch.permission === 'waiting') return { ...fresh, beganAt: null };
    if (isOpen(patch.status ?? 'pending')) return fresh;
    return { ...fresh, mayHaveBegunAt: shortlyBefore(heardAt), isLate: true };
  }
}

function canWrite({ kind }: Call): boolean {
  return !harmlessKinds.includes(kind);
}
