import { changingKinds, type ItemBody } from '#contract/transcript';

const commandCharacters = 2000;

/** What a search of all sessions finds in an item: messages, commands, and the names of changed files. */
export function searchedText(body: ItemBody): string {
  if (body.type === 'user' || body.type === 'assistant') return body.text;
  if (body.type === 'changes') return body.files.map(({ path }) => path).join('\n');
  if (body.type !== 'tool') return '';
  if (body.kind === 'execute') return (body.input || body.title).slice(0, commandCharacters);
  const paths = new Set([...body.paths, ...body.diffs.map(({ path }) => path)]);
  return changingKinds.includes(body.kind) ? [...paths].join('\n') : '';
}

/** A withdrawn item has to leave the index, and a reply begins empty. */
export function isSearched(body: ItemBody): boolean {
  return body.type === 'withdrawn' || body.type === 'assistant' || searchedText(body) !== '';
}
