// Finds a requested edit in its file, so that the permission card can show line numbers and context.
//
// Invariant: the card never guesses. An edit whose place is not certain stays as the agent sent it, and a
// note says why. The result is only shown: the agent still makes the edit by itself.
import { limits } from '#contract/limits';
import type { FileDiff, ToolCall } from '#contract/transcript';
import { changedPart } from '../../base/changed-part';
import { pathRulesOf } from '../../base/path-rules';
import { decodeText } from '../../base/text-encoding';
import type { HostFolder } from '../../hosts/host';

interface Placed {
  readonly diffs: readonly FileDiff[];
  readonly notes: readonly string[];
}

/** How the agent will apply its edits. */
interface Manner {
  readonly replacesAll: boolean;
  readonly deletesNewline: boolean;
}

/** Waiting requests are sent to the page again with each change of a turn's activity, so they stay small. */
const shownCharacters = 400_000;
/** The card cuts a longer line short, which could hide the very change that it asks about. */
const lineCharacters = 2000;

/** Matches the argument with which Claude Code, Qwen Code and OpenCode replace every occurrence. */
const replacesAllArgument = /^ {2}"(replace_all|replaceAll)": true,?$/m;

/** Returns one diff for each file in which the edits were found. Reads no further file after `signal`. */
export async function placeEdits(
  { diffs, input }: ToolCall,
  deletesNewline: boolean,
  { host, cwd }: HostFolder,
  signal: AbortSignal,
): Promise<Placed> {
  const rules = pathRulesOf(cwd);
  const manner = {
    replacesAll: replacesAllArgument.test(input),
    deletesNewline,
  };
  const shown: FileDiff[] = [];
  const notes: string[] = [];
  for (const [path, edits] of Map.groupBy(diffs, (diff) => diff.path)) {
    if (signal.aborted || edits.some(({ skippedLines }) => skippedLines !== undefined)) {
      shown.push(...edits);
      continue;
    }
    // A failed read is not an error for the turn. The note on the card reports it.
    const text = await host.disk.readFile(rules.resolve(cwd, path), limits.editedFileBytes).then(
      (bytes) => bytes && decodeText(bytes)?.text,
      () => undefined,
    );
    const placed = placeInText(path, text, edits, manner);
    shown.push(...placed.diffs);
    notes.push(...placed.notes.map((note) => `${rules.basename(path)}: ${note}`));
  }
  return { diffs: shown, notes };
}

/** `text` is null for a file that does not exist, and undefined for a file that could not be read. */
function placeInText(
  path: string,
  text: string | null | undefined,
  edits: readonly FileDiff[],
  manner: Manner,
): Placed {
  if (text === null) {
    const diffs = edits.map((edit) => (edit.oldText ? edit : { ...edit, skippedLines: 0 }));
    return { diffs, notes: [] };
  }
  const isOverwrite = edits.some(({ oldText }) => oldText === null);
  const asSent = (why: string): Placed => ({
    // Claude Code reports a file that it overwrites as if the file were new.
    diffs: edits.map((edit) => ({ ...edit, oldText: edit.oldText ?? '' })),
    notes: [
      why +
        (isOverwrite ? ' Anything that the file holds now is replaced.' : '') +
        (manner.replacesAll ? ' Every occurrence is replaced.' : ''),
    ],
  });
  if (text === undefined) return asSent('The file is too large, or could not be read as text.');

  // Agents write a fragment with `\n` even for a CRLF file, and keep the file's line ends when they edit.
  const isLineEndExact = isOverwrite || edits.some(({ oldText }) => oldText?.includes('\r'));
  const before = isLineEndExact ? text : text.replaceAll('\r\n', '\n');
  let after = before;
  for (const edit of edits) {
    const result = applied(after, edit, manner);
    if ('problem' in result) return asSent(result.problem);
    after = result.text;
  }
  if (after === before) return asSent('The text of the file stays the same.');

  const part = changedPart(before, after);
  const both = `${part.oldText}\n${part.newText}`;
  const hasLongLine = !isOverwrite && both.split('\n').some((line) => line.length > lineCharacters);
  return both.length > shownCharacters || hasLongLine
    ? asSent('The lines around this change are too long to show.')
    : { diffs: [{ path, ...part }], notes: [] };
}

function applied(
  text: string,
  { oldText, newText }: FileDiff,
  { replacesAll, deletesNewline }: Manner,
): { text: string } | { problem: string } {
  // Decoding has removed the file's byte order mark, but an agent that sends the whole file may keep it.
  const [old, fresh = ''] = [oldText, newText].map((one) => one?.replace(/^\uFEFF/, ''));
  if (old === undefined || old === text) return { text: fresh };

  // Codex ends each line of a fragment with a newline, even the last line of a file that has none.
  const isAtOpenEnd = !replacesAll && !text.endsWith('\n') && `${text}\n`.endsWith(old);
  const searched = isAtOpenEnd ? `${text}\n` : text;
  const first = old === '' ? -1 : searched.indexOf(old);
  if (first < 0) return { problem: 'The text to replace was not found in the file.' };
  if (!replacesAll && searched.includes(old, first + 1)) {
    return { problem: 'The text to replace occurs more than once, so its line is not known.' };
  }

  const takesNewline =
    deletesNewline && fresh === '' && !old.endsWith('\n') && searched.includes(`${old}\n`);
  const pieces = searched.split(takesNewline ? `${old}\n` : old);
  if ((pieces.length - 1) * fresh.length > limits.editedFileBytes) {
    return { problem: 'The change is too large to show in its place.' };
  }
  const result = pieces.join(fresh);
  return { text: isAtOpenEnd ? result.replace(/\n$/, '') : result };
}
