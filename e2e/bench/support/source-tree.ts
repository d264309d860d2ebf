import fs from 'node:fs';
import path from 'node:path';
import { projectRoot } from '../../support/app';
import { commitAll, sh } from '../../../testing/folders';
import type { Scratch } from '../../../testing/scratch';

/** Makes the project a clone that holds so many source files of the installed packages. */
export function cloneSourceTree(scratch: Scratch, count: number): string[] {
  const origin = scratch.folder('origin');
  const names = ['node_modules', 'e2e/agents/programs/node_modules']
    .flatMap((folder) =>
      fs
        .readdirSync(path.join(projectRoot, folder), { recursive: true, withFileTypes: true })
        .sort((a, b) => a.parentPath.localeCompare(b.parentPath)),
    )
    .filter((entry) => entry.isFile() && /\.([cm]?[jt]sx?|json|md|css|[ch])$/.test(entry.name))
    .map((entry) => path.relative(projectRoot, path.join(entry.parentPath, entry.name)))
    .slice(0, count);
  if (names.length < count) throw new Error(`The packages hold only ${names.length} source files.`);
  for (const name of names) fs.cpSync(path.join(projectRoot, name), path.join(origin, name));
  sh(scratch, `git config --global gc.auto 0; ${commitAll}; git repack -adq --window=0`, origin);
  sh(scratch, `git clone -q --no-local ${origin} .; sleep 1; git status`);
  return names;
}
