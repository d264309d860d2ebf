/** One prompt or command: the marks in the message itself, and those in all that came with it. */
export interface Delivery {
  /** Undefined for a command. */
  readonly agentSessionId?: string;
  readonly typed: string[];
  readonly told: string[];
}

/**
 * The breaches of Once, where no two messages share a mark. A mark is sent once, reaches one session of
 * an agent once in whatever form, and is told to an agent only if its message was `accepted`.
 */
export function breachesOfOnce(
  deliveries: readonly Delivery[],
  accepted: ReadonlySet<string>,
): string[] {
  const breaches: string[] = [];
  const seen = new Set<string>();
  const once = (what: string): void =>
    void (seen.has(what) ? breaches.push(`twice: ${what}`) : seen.add(what));

  for (const { agentSessionId, typed, told } of deliveries) {
    for (const mark of typed) once(`${mark} sent`);
    // A reply may quote its message, so one briefing can hold a mark more than once.
    const retold = [...new Set(told)];
    if (agentSessionId) {
      for (const mark of [...typed, ...retold]) once(`${mark} to ${agentSessionId}`);
    }
    breaches.push(
      ...retold.filter((mark) => !accepted.has(mark)).map((mark) => `in doubt: ${mark} told`),
    );
  }
  return breaches;
}
