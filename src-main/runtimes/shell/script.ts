import { Refused } from '#contract/reply';
import { findRepository } from '../../git/repository';
import { folderAt } from '../../git/snapshot';
import { stampOf } from '../../hosts/disk';
import type { Command, Exit, HostFolder } from '../../hosts/host';
import { quoted } from '../../hosts/shell-quote';

export interface Step extends Command {
  readonly input?: string;
  /** Paths of a commit. They are turned into pathspecs, as the step's input, just before the step runs. */
  readonly commitPaths?: readonly string[];
}

/** A change of a branch and of its checkout's files, which a kill could leave half done. */
export interface BranchMove {
  readonly kind: 'update' | 'merge';
  /** The root of the checkout whose files change. */
  readonly checkout: string;
  readonly ref: string;
  /** The ref's commit before the move. */
  readonly from: string;
  /** The files after the move. Null if no file changes, or if that is not known. */
  readonly tree: string | null;
  /** The command that performs the whole move, starting at `from`. */
  readonly step?: Step;
}

/** The programs that a git action runs. They start without a shell, so arguments need no quoting. */
export interface Script {
  /** The titles shown for the action. Missing if an older release queued the action. */
  readonly title?: { readonly doing: string; readonly done: string; readonly atConflict?: string };
  /** Tells the user what state a failure leaves things in. */
  readonly failure: string;
  /** What the agent is told of the action, beside its command and its output. */
  readonly briefing?: string;

  /** Nothing runs unless the folder is on this branch, and ready for a commit. */
  readonly branch: string;
  /**
   * If set, the git operation with this id must be in progress. Null means that no operation may be
   * in progress.
   */
  readonly operationId?: string | null;
  /** Nothing runs unless each of these refs is still at its commit. */
  readonly refs?: Readonly<Record<string, string>>;
  /** Nothing runs unless each of these folders is still on its branch. */
  readonly checkouts?: Readonly<Record<string, string>>;
  /** Nothing runs unless these files are still as the user saw them. Null means an absent file. */
  readonly files?: readonly (readonly [path: string, state: string | null])[];
  /**
   * Another folder that the steps write to, which is locked meanwhile. `files` and `branch` then
   * refer to that folder.
   */
  readonly project?: string;

  /** Each step runs only if the steps before it succeeded. */
  readonly steps: readonly Step[];
  /** Clean-up steps. Their exit codes do not affect the script's result. */
  readonly afterSuccess?: Step;
  readonly afterFailure?: Step;
  /** A push that follows a commit. If the push fails, the commit stands. */
  readonly push?: {
    readonly step: Step;
    readonly failure: string;
    readonly doing: string;
    readonly done: string;
  };
  /** Set to run the last step in a terminal tab with this id, where it can ask for a password. */
  readonly terminalId?: string;

  readonly move?: BranchMove;
  /** On success, this worktree branch counts as landed for as long as its files have this digest. */
  readonly applied?: { readonly branch: string; readonly digest: string };
  /** The remote on which the action opens a pull request. */
  readonly opensPullRequest?: string;
}

export interface ScriptExit extends Exit {
  /** The steps succeeded, and the push that followed them failed. */
  readonly isOfPush?: boolean;
  /**
   * An update has stopped at a conflict. That is not a failure, because the user or the agent
   * continues from there.
   */
  readonly isAtConflict?: boolean;
}

export interface TerminalStep {
  readonly terminalId: string;
  /** Describes the step for the user. */
  readonly line: string;
  readonly step: Step;
  readonly signal: AbortSignal;
}

export interface StepRunner {
  readonly signal: AbortSignal;
  readonly run: (step: Step) => Promise<Exit>;
  readonly runInTerminal: (step: Step, terminalId: string) => Promise<Exit>;
}

/** How a session's shell runtime runs git actions. */
export interface GitRunner {
  readonly runAction: (
    folder: HostFolder,
    script: Script,
    runner: StepRunner,
  ) => Promise<ScriptExit>;
  readonly runInTerminal: (request: TerminalStep) => Promise<Exit>;
}

export function lineOf(...steps: readonly Step[]): string {
  return steps.map(({ command, args }) => [command, ...args.map(quoted)].join(' ')).join(' && ');
}

/** Failures that a prompt would have avoided. */
const promptCauses: readonly (readonly [RegExp, string])[] = [
  [
    /could not read (username|password)|authentication failed|permission denied \(/i,
    'The remote wants a password or the passphrase of a key.',
  ],
  [
    /host key verification failed/i,
    'SSH does not know the remote host’s key, or the key has changed.',
  ],
  [
    /failed to sign|signing failed|incorrect passphrase|couldn.t (load|sign)/i,
    'Git could not sign it. The signing key may be locked.',
  ],
  [/\/dev\/tty/, 'A hook or a helper wants to ask you something.'],
];

const causes: readonly (readonly [RegExp, string])[] = [
  [
    /tell me who you are|empty ident name|no (email|name) was given/i,
    'Git does not know who you are. Set user.name and user.email with git config.',
  ],
  [
    /\(stale info\)/,
    'The remote branch has moved since it was shown, so none of its commits was dropped.',
  ],
  [
    /\[rejected\]/,
    'The remote has commits that this branch lacks. Choose Update branch to bring them in.',
  ],
  [/\[remote rejected\]/, 'The remote refused it, for the reason above.'],
  [
    /index\.lock/,
    'Another git command is running in this repository, or has left index.lock behind.',
  ],
];

/** Maps each path to a string that changes whenever the file does. A submodule maps to its commit. */
export async function readStates(
  folder: HostFolder,
  paths: readonly string[],
): Promise<Map<string, string>> {
  const states = new Map<string, string>();
  for (const [path, facts] of await folder.host.disk.inspect(folder.cwd, paths)) {
    const inner = facts.kind === 'folder' && (await findRepository(folderAt(folder, path)));
    states.set(path, inner ? String(inner.head) : `${stampOf(facts)} ${facts.mode}`);
  }
  return states;
}

/** A script that is queued, continued or retried may run long after the user reviewed the files. */
export async function checkFilesUnchanged(
  folder: HostFolder,
  { files = [] }: Script,
): Promise<void> {
  const now = await readStates(
    folder,
    files.map(([path]) => path),
  );
  const [changed] = files.find(([path, state]) => (now.get(path) ?? null) !== state) ?? [];
  if (changed === undefined) return;
  throw new Refused(
    'conflict',
    `${changed} has changed since you chose Commit, so nothing was committed. Your message is kept: choose Commit again.`,
  );
}

export function explainFailure(
  { failure, terminalId }: Script,
  output: string,
): { text: string; needsPrompt: boolean } {
  if (terminalId) return { text: `${failure} The terminal says why.`, needsPrompt: true };
  const [prompt, other] = [promptCauses, causes].map(
    (known) => known.find(([sign]) => sign.test(output))?.[1],
  );
  const cause = other ?? prompt ?? 'The output above says why.';
  return { text: `${failure} ${cause}`, needsPrompt: cause === prompt };
}

/** The action's title once it has ended. Undefined if the title stays as it was. */
export function titleAfter(script: Script, exit: ScriptExit): string | undefined {
  const { title, push } = script;
  if (exit.code === 0) return push ? `${title?.done}, and ${push.done}` : title?.done;
  if (exit.isOfPush) return `${title?.done}, but the push did not go through`;
  return exit.isAtConflict ? title?.atConflict : undefined;
}

/** The part of a script that has not succeeded, which is what a second attempt runs. */
export function whatIsLeft(script: Script, isOfPush: boolean | undefined): Script {
  const { branch, push, terminalId } = script;
  if (!push || !isOfPush) return script;
  const title = {
    doing: push.doing,
    done: push.done.replace(/^./, (first) => first.toUpperCase()),
  };
  return { branch, terminalId, title, steps: [push.step], failure: push.failure };
}
