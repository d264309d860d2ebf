import type { Navigation } from './navigation';

const rememberedPages = 100;

/** Remembers visited pages, for Back, Forward and Ctrl+Tab. */
export class History {
  #visited: string[] = [];
  #index = -1;
  /** Draft ids, most recently shown first. */
  #recent: string[] = [];
  /** Freezes the order of recent pages while Ctrl is held for Ctrl+Tab. */
  #cycle: { readonly order: readonly string[]; index: number } | null = null;

  constructor(private readonly navigation: Navigation) {
    navigation.state.subscribe(({ page }) => page && this.#note(page.id));
  }

  step(by: 1 | -1): void {
    const draftId = this.#visited[this.#index + by];
    if (!draftId) return;
    this.#index += by;
    void this.navigation.open({ draftId });
  }

  cycle(by: 1 | -1): void {
    const cycle = (this.#cycle ??= { order: this.#recent, index: 0 });
    const { length } = cycle.order;
    cycle.index = (cycle.index + by + length) % length;
    const draftId = cycle.order[cycle.index];
    if (draftId) void this.navigation.open({ draftId });
  }

  endCycle(): void {
    const { order = [], index = 0 } = this.#cycle ?? {};
    const chosen = order[index];
    if (chosen) this.#recent = [...new Set([chosen, ...order])];
    this.#cycle = null;
  }

  #note(draftId: string): void {
    this.#recent = [...new Set([draftId, ...this.#recent])].slice(0, rememberedPages);
    if (this.#visited[this.#index] === draftId) return;
    this.#visited = [...this.#visited.slice(0, this.#index + 1), draftId].slice(-rememberedPages);
    this.#index = this.#visited.length - 1;
  }
}
