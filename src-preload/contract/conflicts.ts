/** One side of a conflict. */
export interface ConflictSide {
  /** Who wrote this side, such as “You” or the title of a session. */
  readonly author: string;
  /** The conflicting lines. For a whole file, a description such as “Deleted”. */
  readonly text: string;
}

/** A place where two versions of a file cannot both be kept as they are. */
export interface Conflict {
  /** A hash of the path and both sides, so a choice survives changes elsewhere in the file. */
  readonly key: string;
  readonly path: string;
  readonly mine: ConflictSide;
  readonly theirs: ConflictSide;
  /** Missing if the choice is between whole files, as for a binary file or a deletion. */
  readonly lines?: {
    /** The number of the first conflicting line in my version. */
    readonly start: number;
    /** The same number in their version. */
    readonly theirStart: number;
    readonly above: string;
    readonly below: string;
    /** False if the file is not Unicode, so that typed text could not be encoded. */
    readonly canEdit: boolean;
  };
}

export type Resolution = 'mine' | 'theirs' | 'both' | { readonly text: string };

/** The user's choices, by the key of each conflict. */
export type Resolutions = Readonly<Record<string, Resolution>>;

export function describeConflicts(conflicts: readonly Conflict[]): string {
  // In a rewind, several turns can conflict at the same line.
  const starts = [...new Set(conflicts.flatMap(({ lines }) => lines?.start ?? []))];
  if (starts.length === 0) return 'Conflict over the whole file';
  const more = starts.length > 3 ? ` and ${starts.length - 3} more` : '';
  const subject = starts.length === 1 ? 'Conflict at line' : 'Conflicts at lines';
  return `${subject} ${starts.slice(0, 3).join(', ')}${more}`;
}

/** Puts my lines above theirs. The last line of a file may have no line end to separate them. */
export function bothOf(mine: string, theirs: string, lineEnd = '\n'): string {
  return mine === '' || mine.endsWith('\n') || theirs === ''
    ? mine + theirs
    : mine + lineEnd + theirs;
}
