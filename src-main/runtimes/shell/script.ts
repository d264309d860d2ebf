import type { Command } from '../../hosts/host';

export interface Step extends Command {
  readonly input?: string;
}

/** Programs that run in place of a `!` command's line. No shell reads their words, so those stay text. */
export interface Script {
  /** Nothing runs unless the folder is on this branch. */
  readonly branch: string;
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

export function explainFailure({ failure }: Script, output: string): string {
  const cause = causes.find(([sign]) => sign.test(output))?.[1];
  return `${failure} ${cause ?? 'The output above says why.'}`;
}
