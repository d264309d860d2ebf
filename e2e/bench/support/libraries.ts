import { markdownSection, nounOf } from './sample-text';

export const projectCount = 10;

/** The number of messages in each session. */
export const libraries = {
  small: Array<number>(50).fill(4),
  large: Array<number>(20_000).fill(4),
  lengths: [100, 10_000, 4],
};

export type LibraryName = keyof typeof libraries;

export const sessionId = (index: number) =>
  `00000000-0000-4000-8000-${String(index).padStart(12, '0')}`;

/** The last words of a session, and of no other. */
export const endOf = (index: number) => `That concludes case-${index}-closed.`;

/** The newest sessions of the first project, which head the sidebar. */
export const topSessions = [0, 1, 2, 3, 4].map((rank) => rank * projectCount);

export function sampleSession(index: number, length: number) {
  const createdAt = Date.UTC(2025, 0) - index * 60_000;
  const bodies = Array.from({ length }, (_, at) => {
    // Counted from the end, so that a long session's last screen is like a short one's.
    const number = index + length - at;
    const question = `Why does the ${nounOf(number)} drop a line?`;
    const ending = at === length - 1 ? endOf(index) : '';
    return at % 2 === 0
      ? ({ type: 'user', text: question, attachments: [], confirmed: true } as const)
      : ({ type: 'assistant', text: markdownSection(number) + ending } as const);
  });
  return { title: `Mend the ${nounOf(index)} ${index}`, createdAt, updatedAt: createdAt, bodies };
}
