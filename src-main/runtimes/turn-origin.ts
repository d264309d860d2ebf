import type { FixAttempt } from '#contract/checks';
import { isShellCommand, shellCommandOf, type Message } from '#contract/draft';
import type { Script } from './shell/script';

/** What began a turn. Every origin gets the same status, Stop, checkpoints and crash recovery. */
export type TurnOrigin =
  /** The user sent a message, either to an agent or, after a `!`, to the shell. With `fix`, Holdfast sent it. */
  | { readonly kind: 'message'; readonly message: Message; readonly fix?: FixAttempt }
  /** The user chose a git action. `message` describes `script` in the queue and the transcript. */
  | {
      readonly kind: 'git';
      readonly message: Message;
      readonly script: Script;
      readonly operationId: string;
    }
  /** A worktree needs its project's set-up command. */
  | { readonly kind: 'set-up'; readonly command: string }
  /** The agent began to work by itself. `cause` says why, in words for the user. */
  | { readonly kind: 'agent'; readonly cause: string };

/** The command line of a turn that the shell runs. Null if an agent runs the turn. */
export function commandLineOf(origin: TurnOrigin): string | null {
  if (origin.kind === 'set-up') return origin.command;
  if (origin.kind === 'agent') return null;
  return isShellCommand(origin.message.text) ? shellCommandOf(origin.message.text) : null;
}
