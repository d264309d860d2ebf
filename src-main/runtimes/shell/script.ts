import { Refused } from '#contract/reply';
import { findRepository } from '../../git/repository';
import { folderAt } from '../../git/snapshot';
import { stampOf } from '../../hosts/disk';
import type { Command, HostFolder } from '../../hosts/host';

export interface Step extends Command {
  readonly input?: string;
}

/** Programs that run in place of a `!` command's line. No shell reads their words, so those stay text. */
export interface Script {
  /** Nothing runs unless the folder is on this branch. */
  readonly branch: string;
  /** Nothing runs unless these files are still as the user saw them. Null stands for one that is absent. */
  readonly files?: readonly (readonly [path: string, state: string | null])[];
  /** Each runs only if those before it succeeded. */
  readonly steps: readonly Step[];
  /** These two tidy up. How they end does not change how the script ended. */
  readonly afterSuccess?: Step;
  readonly afterFailure?: Step;
  /** What a failure leaves, in words for the user. */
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
  [/index\.lock/, 'Another git is at work in this repository, or one left its lock behind.'],
];

/** By path, a text that changes whenever the file does. A folder is a submodule, and stands for its commit. */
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

/** A script may run long after it was made, if it is queued, continued or retried. */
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
