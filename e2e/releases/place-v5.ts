import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Scratch } from '../../testing/scratch';
import { runSql } from './place-release';

const release = path.join(import.meta.dirname, 'v5');
/** The folder in which the release wrote the fixture. */
const placeholderRoot = '/tmp/holdfast-v5';
const worktreeName = 'orchard-ripen-the-pears-d0d5f3';

/** The journal's times stay as they are, because a trigger forbids changing the journal. */
const timeColumns = {
  attachments: ['updatedAt'],
  checkpoint_stores: ['usedAt'],
  sessions: ['createdAt', 'updatedAt', 'shelvedAt'],
  transcript: ['at', 'changedAt'],
  turn_changes: ['takenAt'],
  turns: ['startedAt', 'endedAt'],
  workspaces: ['createdAt'],
};

export const pinnedV5 = (name: string) =>
  JSON.parse(fs.readFileSync(path.join(release, name), 'utf8'));

/**
 * Unpacks the v5 fixture into a new scratch folder, as if the release had written it there a moment ago.
 * Call it before the app opens the data folder. Returns the sessions' ids by title, and the folders' paths.
 */
export function placeV5(scratch: Scratch) {
  const { writtenAt, sessions } = pinnedV5('manifest.json');
  // -p keeps the files' modes, -o makes the current user their owner, and -m gives them the current time.
  execFileSync('tar', ['-xzpomf', path.join(release, 'folders.tar.gz'), '-C', scratch.root]);

  const worktrees = path.join(scratch.home, '.holdfast', 'worktrees');
  const folders = {
    orchard: scratch.project,
    meadow: path.join(scratch.root, 'meadow'),
    appliedWorktree: path.join(worktrees, worktreeName),
    /** This folder does not exist until its session is unarchived. */
    archivedWorktree: path.join(worktrees, 'orchard-store-the-apples-74b0a6'),
  };

  const relocated = (file: string) =>
    fs.readFileSync(file, 'utf8').replaceAll(placeholderRoot, scratch.root);
  for (const link of [
    path.join(folders.appliedWorktree, '.git'),
    path.join(folders.orchard, '.git', 'worktrees', worktreeName, 'gitdir'),
  ]) {
    fs.writeFileSync(link, relocated(link));
  }
  // This also adds the scripted agent, whose command differs from machine to machine.
  scratch.settings(JSON.parse(relocated(path.join(scratch.data, 'settings.json'))));

  const relocate = (table: string, column: string) => [
    `UPDATE ${table} SET ${column} = replace(${column}, ?, ?)`,
    placeholderRoot,
    scratch.root,
  ];
  const age = Date.now() - writtenAt;
  runSql(
    path.join(scratch.data, 'holdfast.sqlite'),
    relocate('workspaces', 'path'),
    relocate('worktrees', 'path'),
    relocate('worktrees', 'facts'),
    ...Object.entries(timeColumns).flatMap(([table, columns]) =>
      columns.map((name) => [`UPDATE ${table} SET ${name} = ${name} + ? WHERE ${name} > 0`, age]),
    ),
  );
  return { sessions, folders };
}
