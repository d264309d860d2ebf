import { shellCommandOf } from '#contract/draft';
import { lostConnection } from '../../hosts/host';
import type { Providers } from '../../settings/providers';
import {
  failureOf,
  type Outcome,
  type Prompt,
  type Runtime,
  type RuntimeContext,
  type TurnControl,
} from '../runtime';
import { runCommand } from './run-command';

const toolId = 'shell';

/** Runs `!command` in the workspace. A Stop needs nothing of it: the reaper ends the command. */
export function startShellRuntime(
  { scope, port }: RuntimeContext,
  providers: Providers,
): Promise<Runtime> {
  async function run({ text }: Prompt, turn: TurnControl): Promise<Outcome> {
    const line = shellCommandOf(text);
    let isOpen = false;
    const open = (): void => {
      if (isOpen) return;
      isOpen = true;
      const patch = { title: line, input: line, kind: 'execute', status: 'in_progress' } as const;
      port.emit({ type: 'shell', toolId, opens: true, patch });
    };

    const onOutput = (output: string): void => {
      open();
      port.emit({ type: 'tool-output', toolId, text: output });
    };
    let command;
    try {
      command = await runCommand(scope, line, onOutput, turn.signal, providers.withheldVariables());
    } catch (error) {
      return { kind: isOpen ? 'died' : 'error', ...failureOf(error) };
    }
    open();

    const { code, disconnected } = await command.exited;
    if (disconnected) return { kind: 'disconnected', message: lostConnection };
    const status = code === 0 ? 'completed' : 'failed';
    port.emit({ type: 'shell', toolId, patch: { status, exitCode: code } });
    return { kind: 'completed' };
  }

  return Promise.resolve({
    agentSessionId: '',
    hasResumed: false,
    acceptsImages: false,
    isAlive: true,
    adopt: () => Promise.resolve(true),
    run,
    close: () => undefined,
  });
}
