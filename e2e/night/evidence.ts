// Everything that the judge is given. None of it comes from Holdfast's database or its bridge.
import type { ModelRequest } from './model';

/** What the reopened window shows of one session. */
export interface Shown {
  /** The description of its row in the sidebar, before the session was opened. */
  readonly row: string;
  readonly status: string;
  readonly check: string;
  readonly transcript: string;
  readonly queue: string;
  /** For each turn's card of changed files, the files that it names. */
  readonly cards: readonly (readonly string[])[];
}

export interface SessionEvidence {
  readonly requests: readonly ModelRequest[];
  /** The file that each of its commands wrote, from the commands' own log, in order. */
  readonly commands: readonly string[];
  /** The rotten file for which each run of the check failed, from the check's own log. */
  readonly failures: readonly string[];
  /** The uncommitted files in its worktree in the morning, with their contents. */
  readonly files: Readonly<Record<string, string>>;
  /** Whether the check passes in its worktree when the test runs it. */
  readonly passesCheck: boolean;
  readonly wasKilled: boolean;
  /** Its line in the tray's menu at the end of the night. */
  readonly tray: string;
  readonly shown: Shown;
}

export interface Evidence {
  /** When the last window closed, and when the next one opened. */
  readonly closedAt: number;
  readonly openedAt: number;
  readonly push: { readonly at: number; readonly commit: string } | null;
  readonly sessions: Readonly<Record<string, SessionEvidence>>;
  /** By session: why the steps that land it could not be taken in the window. */
  readonly landingErrors: Readonly<Record<string, string>>;
  readonly main: {
    readonly files: readonly string[];
    readonly commits: readonly string[];
    readonly uncommitted: readonly string[];
    readonly passesCheck: boolean;
  };
  /** The command lines of the killed agent's processes that were still alive in the morning. */
  readonly orphans: readonly string[];
  /** The command lines of the processes that outlived the app. */
  readonly survivors: readonly string[];
}
