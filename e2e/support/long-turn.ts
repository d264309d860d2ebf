// A turn of sixty calls, as Claude Code's tools take them.
import { commitAll, sh } from '../../testing/folders';

export const longAnswer = `A pear is now ripe **on** day 30, in all four orchards. The rule is in src/rule0.ts:2.

| Check | Result |
|---|---|
| Types | passed |
| Lint | 1 warning, not mine |`;

/** Writes the project, and returns the calls. */
export function prepareLongTurn(scratch, { read, edit, shell }) {
  const names = Array.from({ length: 44 }, (_, at) => `src/${at < 4 ? 'rule' : 'tree'}${at}.ts`);
  const files = names.map((name) =>
    scratch.write(`orchard/${name}`, 'export const isRipe = (days: number) =>\n  days > 30;\n'),
  );
  sh(scratch, commitAll);
  const reads = files.map((file) => read(file));
  return [
    ...reads.slice(0, 24),
    ...['days', 'isRipe', '30', 'export', 'number'].map((word) =>
      shell(`grep -rl ${word} src | wc -l`),
    ),
    ...files.slice(0, 4).map((file) => edit(file, 'days > 30', 'days >= 30')),
    shell('echo "src/tree9.ts: unused export"; exit 1'),
    ...reads.slice(24),
    ...['status --short', 'diff --stat', 'log --oneline', 'branch', 'diff --check'].map((args) =>
      shell(`git ${args}`),
    ),
    shell(
      'for test in $(seq 9); do echo "ok $test - ripe on day 30"; done; until [ -e ../tested ]; do sleep 0.1; done',
    ),
  ];
}
