/** `due` means that the check will run by itself once the session's turn has ended. */
export const checkLabels = {
  unchecked: 'Not checked',
  due: 'Not checked',
  waiting: 'Waiting to check',
  checking: 'Checking',
  passed: 'Passed',
  failed: 'Failed',
  changed: 'Changed since',
} as const;
export type CheckStatus = keyof typeof checkLabels;

/** A session whose check is under way does not need the user yet. */
export function isUnderWay(status: CheckStatus | null | undefined): boolean {
  return status === 'due' || status === 'waiting' || status === 'checking';
}

export const mostFixAttempts = 5;

export interface FixAttempt {
  readonly attempt: number;
  readonly of: number;
}

export interface CheckResult {
  readonly id: string;
  readonly hasPassed: boolean;
  /** Identifies the files that the check ran on. */
  readonly fingerprint: string;
  readonly endedAt: number;
  readonly tookMs: number;
  /** Such as whether the check had passed before the turn, or which tests the session changed. */
  readonly note: string | null;
  /** The turn that left the files as they were checked. */
  readonly turnId: string | null;
}

export type BisectView =
  | {
      readonly phase: 'running';
      readonly run: number;
      readonly most: number;
      readonly doing: string;
    }
  /** `turnId` is set if a turn broke the check. */
  | { readonly phase: 'ended'; readonly text: string; readonly turnId: string | null };

export interface CheckView {
  readonly command: string;
  readonly status: CheckStatus;
  /**
   * The fingerprint of the folder's current files. Null while the check runs, and if the files
   * cannot be read.
   */
  readonly fingerprint: string | null;
  /** The result for the current files, or else the folder's last result. */
  readonly result: CheckResult | null;
  /** When the running check began. */
  readonly startedAt: number | null;
  /** Why the last run gave no result, or why the files cannot be checked. */
  readonly problem: string | null;
  /** The newest result for each of the session's turns that has one. */
  readonly ofTurns: readonly CheckResult[];
  readonly bisect: BisectView | null;
}
