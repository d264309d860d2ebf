import { choiceIn, type Move, type Profile } from '#contract/profile';
import type { Grant } from '#contract/session';
import type { Catalog } from './catalog';

/** Stores what outlasts a message: options that the agent changed, and "always allow" grants. */
export class SessionChoices {
  constructor(private readonly catalog: Catalog) {}

  /** Records that an agent running with `profile` has itself changed the option `key` to the value `now`. */
  noteMove(sessionId: string, profile: Profile, key: string, now: string): void {
    const { agent } = profile;
    if (!agent) return;
    const { moves } = this.catalog.get(sessionId);
    const earlier = moves.find((move) => move.agent === agent && move.key === key);
    const left = new Set([
      choiceIn(profile, key),
      ...(earlier ? [...earlier.left, earlier.now] : []),
    ]);
    left.delete(now);
    const others = moves.filter((move) => move !== earlier);
    this.catalog.setMoves(sessionId, [...others, { agent, key, left: [...left], now }]);
  }

  recordChoice(sessionId: string, key: string, value: string | null): void {
    const { moves } = this.catalog.get(sessionId);
    const overrides = (move: Move): boolean => move.key === key && move.left.includes(value);
    if (!moves.some(overrides)) return;
    const left = (move: Move): Move['left'] => move.left.filter((one) => one !== value);
    this.catalog.setMoves(
      sessionId,
      moves.map((move) => (overrides(move) ? { ...move, left: left(move) } : move)),
    );
  }

  isGranted(sessionId: string, { id }: Grant): boolean {
    return this.catalog.get(sessionId).grants.some((grant) => grant.id === id);
  }

  grant(sessionId: string, grant: Grant): void {
    this.catalog.setGrants(sessionId, [...this.#grantsBut(sessionId, grant.id), grant]);
  }

  revoke(sessionId: string, grantId: string): void {
    this.catalog.setGrants(sessionId, this.#grantsBut(sessionId, grantId));
  }

  #grantsBut(sessionId: string, grantId: string): Grant[] {
    return this.catalog.get(sessionId).grants.filter(({ id }) => id !== grantId);
  }
}
