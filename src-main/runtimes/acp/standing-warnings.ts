/**
 * Recognizes a warning that an agent repeats at every turn, as Codex does for a model that it does
 * not know. A warning that returns after a turn without it is shown again.
 */
export class StandingWarnings {
  #lastTurn = new Set<string>();
  #thisTurn = new Set<string>();

  beginTurn(): void {
    [this.#lastTurn, this.#thisTurn] = [this.#thisTurn, new Set()];
  }

  /** Notes the warning, and returns whether the user has yet to see it. */
  isNews(text: string): boolean {
    const isKnown = this.#lastTurn.has(text) || this.#thisTurn.has(text);
    this.#thisTurn.add(text);
    return !isKnown;
  }
}
