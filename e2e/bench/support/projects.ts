import fs from 'node:fs';
import path from 'node:path';
import { commitAll, sh } from '../../../testing/folders';
import type { Scratch } from '../../../testing/scratch';

/** `BENCH_SCALE=0.1` runs a measure at a tenth of its size, to try out a change to the measure itself. */
export const scaled = (size: number) => Math.ceil(size * Number(process.env.BENCH_SCALE ?? 1));

export const inFigures = (count: number) => count.toLocaleString('en');

/** Writes small files under `src`, a hundred to a folder, and returns their absolute paths. */
export function writeSources(
  { project }: Scratch,
  count: number,
  contentOf = (index: number): string | Uint8Array => `export const fruit${index} = 'pear';\n`,
): string[] {
  return Array.from({ length: count }, (_, index) => {
    const file = `${project}/src/part${Math.floor(index / 100)}/file${index}.ts`;
    if (index % 100 === 0) fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, contentOf(index));
    return file;
  });
}

/** Adds `notes.txt`, and commits the project. Its objects are packed, as a clone's are. */
export function commitWithNotes(scratch: Scratch, lines = 100) {
  const notes = Array.from({ length: lines }, (_, line) => `line ${line}\n`);
  scratch.write('orchard/notes.txt', notes.join(''));
  // Above this size, `git add` writes straight into one pack, which is much faster than loose objects.
  sh(
    scratch,
    `git config --global gc.auto 0
    export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.bigFileThreshold GIT_CONFIG_VALUE_0=1
    ${commitAll}
    unset GIT_CONFIG_COUNT; sleep 1; git status`,
  );
}

/** The agent's step that changes one line of `notes.txt`. */
export const editOfLine = (line: number) => ({
  edit: 'notes.txt',
  from: `line ${line}\n`,
  to: `line ${line}, by the agent\n`,
});
