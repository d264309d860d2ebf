export type ImportResult = { readonly file: string } & (
  | {
      readonly outcome: 'imported';
      readonly sessionId: string;
      readonly damagedLines: readonly number[];
    }
  /** After a `conflict` the file is valid, and can be imported as a copy. */
  | { readonly outcome: 'refused' | 'conflict'; readonly reason: string }
);

/** A session that an agent keeps itself, such as one begun in its own command-line program. */
export interface AgentSession {
  readonly id: string;
  readonly title: string;
  readonly updatedAt: number | null;
}

export function describeLines(damaged: readonly number[], mostNamed = 20): string {
  const named = damaged
    .slice(0, mostNamed)
    .map((number) => `line ${number}`)
    .join(', ');
  const more = damaged.length > mostNamed ? ` and ${damaged.length - mostNamed} more` : '';
  return `Imported, without what is torn or unreadable in ${named}${more}.`;
}
