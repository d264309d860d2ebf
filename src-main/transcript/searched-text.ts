import { changingKinds, type ItemBody } from '#contract/transcript';

const commandCharacters = 2000;

/** The searchable text of an item: a message, a command, or the names of changed files. */
export function searchedText(body: ItemBody): string {
  if (body.type === 'user' || body.type === 'assistant') return body.text;
  if (body.type === 'changes') return body.files.map(({ path }) => path).join('\n');
  if (body.type !== 'tool') return '';
  if (body.kind === 'execute') return (body.input || body.title).slice(0, commandCharacters);
  const paths = new Set([...body.paths, ...body.diffs.map(({ path }) => path)]);
  return changingKinds.includes(body.kind) ? [...paths].join('\n') : '';
}

/** Withdrawn items count because they must leave the index, and replies because they start empty. */
export function isSearched(body: ItemBody): boolean {
  return body.type === 'withdrawn' || body.type === 'assistant' || searchedText(body) !== '';
}
