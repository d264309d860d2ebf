import { Refused } from '#contract/reply';
import { findRepository } from '../../git/repository';
import { folderAt } from '../../git/snapshot';
import { stampOf } from '../../hosts/disk';
import type { Command, HostFolder } from '../../hosts/host';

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
}

const causes: readonly (readonly [RegExp, string])[] = [
  [
    /tell me who you are|empty ident name|no (email|name) was given/i,
    'Git does not know who you are. Set user.name and user.email with git config.',
  ],
  [
    /could not read (username|password)|authentication failed|permission denied \(/i,
    'The remote wants a password or a key, which Holdfast cannot ask for. Set up a credential helper or an SSH agent, or push from a terminal.',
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

export function explainFailure({ failure }: Script, output: string): string {
  const cause = causes.find(([sign]) => sign.test(output))?.[1];
  return `${failure} ${cause ?? 'The output above says why.'}`;
}
