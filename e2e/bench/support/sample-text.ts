const nouns = ['parser', 'cache', 'socket', 'router', 'ledger', 'worker', 'schema'];

export const nounOf = (index: number) => nouns[index % nouns.length];

/** A part of a reply, as agents write them. No two are alike, so none is drawn from a cache. */
export function markdownSection(index: number): string {
  const noun = nounOf(index);
  return `## Step ${index}: the ${noun}

The **${noun}** drops a line when \`read${index}()\` returns *early*, so the caller never sees it.

- Check the length before slicing
- Keep the rest for the next call

\`\`\`ts
export async function read${index}(source: Source): Promise<string[]> {
  const lines: string[] = [];
  for await (const chunk of source.open('${noun}', { limit: ${index} })) {
    if (chunk.length === 0) continue; // Nothing came yet.
    lines.push(...chunk.split('\\n'));
  }
  return lines;
}
\`\`\`

`;
}

export function plainText(length: number): string {
  const line = (index: number) => `${index} the ${nounOf(index)} answered after ${index % 97} ms\n`;
  let text = '';
  for (let index = 0; text.length < length; index++) text += line(index);
  return text.slice(0, length);
}
