/**
 * Codex announces a subagent first and reports its state later, at times after the prompt is answered
 * (codex-acp 2.14). A turn waits this long for the state, which never comes for a subagent that stays idle.
 */
const startMs = 5000;

/** The states of an ACP agent's subagents, by the ids of their sessions. */
export class Subagents {
  readonly #states = new Map<string, 'starting' | 'working' | 'idle'>();

  constructor(private readonly onChange: () => void) {}

  get working(): string[] {
    return [...this.#states.keys()].filter((id) => this.#states.get(id) === 'working');
  }

  /** Whether a subagent has been announced during a turn, and its state has not been reported yet. */
  get isAnyStarting(): boolean {
    return this.#states.values().some((state) => state === 'starting');
  }

  noteAnnounced(id: string, isInTurn: boolean): void {
    if (this.#states.has(id)) return;
    this.#states.set(id, isInTurn ? 'starting' : 'idle');
    setTimeout(() => {
      if (this.#states.get(id) === 'starting') this.noteState(id, 'idle');
    }, startMs).unref();
  }

  noteState(id: string, state: 'working' | 'idle'): void {
    this.#states.set(id, state);
    this.onChange();
  }
}
