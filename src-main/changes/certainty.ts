import { posix, win32 } from 'node:path';
import { changingKinds, type ToolCall } from '#contract/transcript';
import { withAncestors } from '../base/relative-paths';
import type { TurnEffect, TurnRef } from '../checkpoints/change-log';
import type { Journal } from '../transcript/journal';

/** Gives the reason why a change to a path may not be a turn's own, or null if it certainly is. */
export function doubtsAbout(
  journal: Journal,
  turn: TurnRef,
  { files, isLate, hasHeadMoved, hasLostUnstored, overlaps }: TurnEffect,
  cwd: string,
): (path: string) => string | null {
  if (isLate) return () => 'Uncertain: it may have been changed after the turn was cut off';
  if (hasHeadMoved) return () => 'Uncertain: HEAD moved during the turn';

  const own = deedsOf(journal, turn, cwd);
  const others = overlaps.map((other) => deedsOf(journal, other, other.cwd));
  const created = new Set(files.flatMap(({ path, to }) => (to ? [] : path)));
  return (path) => {
    const file = absolute(cwd, path);
    if (hasLostUnstored && created.has(path) && !own.names(file)) {
      return 'Uncertain: something that is not covered is gone, and may have been moved here';
    }
    if (others.length > 0) {
      const isOnlyOwn = own.names(file) && !others.some(({ names }) => names(file));
      return isOnlyOwn ? null : 'Uncertain: another turn was at work in this folder too';
    }
    return own.ranCommand || own.names(file)
      ? null
      : 'Uncertain: the turn ran no command, and no edit named it';
  };
}

function deedsOf(journal: Journal, { sessionId, turnId }: TurnRef, cwd: string) {
  const calls = journal
    .itemsOfTurn(sessionId, turnId)
    .flatMap(({ body }) => ('output' in body && mayHaveRun(body) ? body : []));
  const named = new Set(
    calls
      .filter(({ kind, status }) => changingKinds.includes(kind) && status !== 'failed')
      .flatMap(({ paths, diffs }) => [...paths, ...diffs.map(({ path }) => path)])
      .map((path) => absolute(cwd, path)),
  );
  return {
    ranCommand: calls.some(({ type, kind }) => type === 'shell' || kind === 'execute'),
    names: (file: string): boolean => withAncestors(file).some((path) => named.has(path)),
  };
}

function mayHaveRun({ status, permission }: ToolCall): boolean {
  return status !== 'interrupted' && permission !== 'rejected' && permission !== 'waiting';
}

function absolute(cwd: string, path: string): string {
  return posix.isAbsolute(cwd)
    ? posix.resolve(cwd, path)
    : win32.resolve(cwd, path).replaceAll('\\', '/');
}
