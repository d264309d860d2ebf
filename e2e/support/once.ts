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
 * Each time that a rewind has `returned` it to the user, it may go once more.
 */
export function breachesOfOnce(
  deliveries: readonly Delivery[],
  accepted: ReadonlySet<string>,
  returned: readonly string[] = [],
): string[] {
  const breaches: string[] = [];
  const seen = new Map<string, number>();
  const once = (mark: string, how: string): void => {
    const what = `${mark} ${how}`;
    const before = seen.get(what) ?? 0;
    if (before > 0 && before > returned.filter((one) => one === mark).length) {
      breaches.push(`twice: ${what}`);
    }
    seen.set(what, before + 1);
  };

  for (const { agentSessionId, typed, told } of deliveries) {
    for (const mark of typed) once(mark, 'sent');
    // A reply may quote its message, so one briefing can hold a mark more than once.
    const retold = [...new Set(told)];
    if (agentSessionId) {
      for (const mark of [...typed, ...retold]) once(mark, `to ${agentSessionId}`);
    }
    breaches.push(
      ...retold.filter((mark) => !accepted.has(mark)).map((mark) => `in doubt: ${mark} told`),
    );
  }
  return breaches;
}
