import { Refused } from '#contract/reply';
import { findRepository } from '../../git/repository';
import { folderAt } from '../../git/snapshot';
import { stampOf } from '../../hosts/disk';
import type { Command, Exit, HostFolder } from '../../hosts/host';

export interface Step extends Command {
  readonly input?: string;
}

/** The programs that a git action runs. They start without a shell, so arguments need no quoting. */
export interface Script {
  /** Nothing runs unless the folder is on this branch. */
  readonly branch: string;
  /** Nothing runs unless these files are still as the user saw them. Null means an absent file. */
  readonly files?: readonly (readonly [path: string, state: string | null])[];
  /** Each step runs only if the steps before it succeeded. */
  readonly steps: readonly Step[];
  /** Clean-up steps. Their exit codes do not affect the script's result. */
  readonly afterSuccess?: Step;
  readonly afterFailure?: Step;
  /** Tells the user what state a failure leaves things in. */
  readonly failure: string;
  /** Set to run the last step in a terminal tab with this id, where it can ask for a password. */
  readonly terminalId?: string;
}

export interface TerminalStep {
  readonly terminalId: string;
  /** Describes the step for the user. */
  readonly line: string;
  readonly step: Step;
  readonly signal: AbortSignal;
}

export type RunInTerminal = (request: TerminalStep) => Promise<Exit>;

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
    /\[rejected\]/,
    'The remote has commits that this branch lacks. Pull them first: Holdfast never pushes by force.',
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
