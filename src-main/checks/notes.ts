// Writes the note that is shown beside Passed or Failed, and the message that asks for a fix.
import { listed } from '#contract/amounts';
import { parse } from 'jsonc-parser';
import type { CheckResult } from '#contract/checks';
import { fenced } from '../base/fenced';
import { plainOutput } from '../base/laid-out';
import { nameOf } from '../base/relative-paths';
import { isCounted, type TurnChangeSet } from '../checkpoints/change-sets';
import { ownOpenings } from '../controller/dispatch/own-prompts';
import type { CheckTarget } from './check-parts';

const fixCaps = { lines: 80, characters: 6000 };

const testFile =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|e2e|testdata)\/|[._-](test|spec)s?\.\w+$|(^|\/)(test[_.-][^/]*|conftest\.py)$|[a-z]Tests?\.\w+$/;
const runnerSettings =
  /^((jest|vitest|playwright|karma)\.conf(ig)?\.\w+|\.mocharc.*|pytest\.ini|tox\.ini|phpunit\.xml)$/;
/** For each task runner, the file that defines its tasks. */
const scriptFiles: readonly (readonly [RegExp, RegExp])[] = [
  [/\b(npm|pnpm|yarn|bun)\b/, /^package\.json$/],
  [/\bmake\b/, /^(GNU)?[Mm]akefile$/],
  [/\bjust\b/, /^[Jj]ustfile$/],
];

/**
 * Warns if the session changed or deleted tests or the check's script, which could explain a pass.
 * Newly added files are not reported.
 */
export async function noteOnPass(
  { command, folder }: CheckTarget,
  turns: readonly TurnChangeSet[],
): Promise<string | null> {
  const entries = turns
    .flatMap((turn) => turn.entries)
    .filter((entry) => isCounted(entry) && !entry.isUndone && entry.to);
  const paths = [...new Set(entries.map(({ path }) => path))];
  if (paths.length === 0) return null;
  const manifest = await folder.host.disk
    .read(folder.cwd, 'package.json', 1024 * 1024)
    .catch(() => null);
  const { scripts = {} } = (parse(String(manifest?.bytes)) ?? {}) as {
    scripts?: Record<string, unknown>;
  };
  const wordsIn = (text: string): string[] =>
    text.split(/[\s'"=;&|()]+/).map((word) => word.replace(/^\.\//, ''));
  const words = wordsIn(command).flatMap((word) => [
    word,
    ...(typeof scripts?.[word] === 'string' ? wordsIn(scripts[word]) : []),
  ]);

  const isScript = (path: string): boolean =>
    words.includes(path) ||
    runnerSettings.test(nameOf(path)) ||
    scriptFiles.some(([program, file]) => program.test(command) && file.test(path));
  const describe = (what: string, some: readonly string[]): string[] => {
    return some.length > 0 ? [`This session changed or deleted ${what}: ${listed(some, 4)}.`] : [];
  };
  const tests = paths.filter((path) => testFile.test(path) && !isScript(path));
  return (
    [
      ...describe('tests', tests),
      ...describe('the check’s own script', paths.filter(isScript)),
    ].join(' ') || null
  );
}

export function noteOnFailure(beforeTurn: CheckResult | undefined): string {
  if (!beforeTurn) return 'The files from before this turn were not checked.';
  return beforeTurn.hasPassed
    ? 'It had passed before this turn.'
    : 'It had already failed before this turn.';
}

export function fixMessage(command: string, output: string): string {
  const end = plainOutput(output)
    .trimEnd()
    .split('\n')
    .slice(-fixCaps.lines)
    .join('\n')
    .slice(-fixCaps.characters);
  return [
    `${ownOpenings.fix} Find the cause and fix it, and do not weaken the tests or the check to make it pass.`,
    `The command:\n${fenced(command, '')}`,
    `The end of its output:\n${fenced(end.toWellFormed() || '(none)', '')}`,
  ].join('\n\n');
}
