import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type { Scratch } from '../../testing/scratch';

const release = path.join(import.meta.dirname, 'v4');
const require = createRequire(import.meta.url);

export const pinned = (name: string): string => fs.readFileSync(path.join(release, name), 'utf8');

/** What the release answered about its data, with the project where `placeRelease` puts it. */
export function answersFor(scratch: Scratch) {
  const answers = JSON.parse(pinned('answers.json'));
  answers.workspaces.find((workspace) => workspace.path).path = scratch.project;
  return answers;
}

/** Puts the released data folder into a scratch one, then runs `statements` on its database. */
export function placeRelease(scratch: Scratch, ...statements: [string, ...unknown[]][]) {
  fs.cpSync(path.join(release, 'data'), scratch.data, { recursive: true });
  scratch.write('orchard/trees.txt', 'quince\nmedlar\n');

  // Git keeps neither an empty directory nor a directory's mode.
  const file = path.join(scratch.data, 'holdfast.sqlite');
  const [directories] = runSql(file, ['SELECT name FROM directories']);
  const identities = directories.map(({ name }) => {
    const folder = scratch.folder(`data/conversations/${name}`);
    fs.chmodSync(folder, 0o700);
    const { dev, ino } = fs.statSync(folder, { bigint: true });
    return [
      'UPDATE directories SET device = ?, inode = ? WHERE name = ?',
      `${dev}`,
      `${ino}`,
      name,
    ];
  });
  const project = ['UPDATE workspaces SET path = ? WHERE path IS NOT NULL', scratch.project];
  runSql(file, project, ...identities, ...statements);
}

/** On Electron's Node, because the Node that runs Playwright may be too old for better-sqlite3. */
export function runSql(file: string, ...statements) {
  const script = `
    const [library, file, statements] = process.argv.slice(1);
    const connection = new (require(library))(file);
    const rows = JSON.parse(statements).map(([sql, ...values]) => {
      const statement = connection.prepare(sql);
      return statement.reader ? statement.all(...values) : statement.run(...values);
    });
    connection.close();
    console.log(JSON.stringify(rows));`;
  const args = ['-e', script, require.resolve('better-sqlite3'), file, JSON.stringify(statements)];
  const env = { ELECTRON_RUN_AS_NODE: '1' };
  return JSON.parse(execFileSync(require('electron'), args, { env, encoding: 'utf8' }));
}
