// Version 5 decided at each undo whether a turn had certainly made a change. Version 6 stores any doubt with
// each entry, so the migration applies version 5's rules once.
import type Sqlite from 'better-sqlite3';
import { withAncestors } from '../base/relative-paths';

export interface V5Entry {
  readonly path: string;
  readonly from: object | null;
  readonly to: object | null;
  readonly isUndone: boolean;
  readonly hasOverwritten?: boolean;
}

interface V5Turn {
  readonly sessionId: string;
  readonly turnId: string;
}

export interface V5Effect {
  readonly tree: string;
  readonly files: readonly V5Entry[];
  readonly folders: readonly object[];
  readonly hasHeadMoved: boolean;
  readonly hasLostUnstored: boolean;
  readonly isLate: boolean;
  readonly overlaps: readonly V5Turn[];
}

interface V5Call {
  readonly type: string;
  readonly kind: string;
  readonly status: string;
  readonly permission?: string;
  readonly paths: readonly string[];
  readonly diffs: readonly { readonly path: string }[];
}

export function doubtsOf(
  connection: Sqlite.Database,
  turn: V5Turn,
  { isLate, hasHeadMoved, hasLostUnstored, overlaps }: V5Effect,
): (entry: V5Entry) => string | undefined {
  if (isLate) return () => 'Changed during the turn or after it was cut off';
  if (hasHeadMoved) return () => 'Changed while HEAD moved';

  const own = toolActivityOf(connection, turn);
  const others = overlaps.map((other) => toolActivityOf(connection, other));
  return ({ path, from, to, isUndone }) => {
    const isCreated = !(isUndone ? from : to);
    if (hasLostUnstored && isCreated && !own.names(path)) {
      return 'May be the only copy of something that checkpoints leave out, moved here';
    }
    if (others.length > 0) {
      const isOnlyOwn = own.names(path) && !others.some(({ names }) => names(path));
      return isOnlyOwn ? undefined : 'Changed while another session was working here too';
    }
    return own.ranCommand || own.names(path)
      ? undefined
      : 'Changed during the turn, by none of its edits';
  };
}

function toolActivityOf(connection: Sqlite.Database, { sessionId, turnId }: V5Turn) {
  const calls = connection
    .prepare<[string, string], string>(
      `SELECT body FROM transcript
       WHERE sessionId = ? AND key GLOB ? || '/tool/*' AND body ->> 'type' IN ('tool', 'shell')`,
    )
    .pluck()
    .all(sessionId, turnId)
    .map((body) => JSON.parse(body) as V5Call)
    .filter(
      ({ status, permission = 'granted' }) => status !== 'interrupted' && permission === 'granted',
    );
  const named = calls
    .filter(({ kind, status }) => ['edit', 'delete', 'move'].includes(kind) && status !== 'failed')
    .flatMap(({ paths, diffs }) => [...paths, ...diffs.map(({ path }) => path)])
    .map((path) => `/${path.replaceAll('\\', '/')}`);
  return {
    ranCommand: calls.some(({ type, kind }) => type === 'shell' || kind === 'execute'),
    // The folder may have moved since, so compare only the end of each tool call's path.
    names: (path: string): boolean =>
      withAncestors(path).some((one) => named.some((given) => given.endsWith(`/${one}`))),
  };
}
