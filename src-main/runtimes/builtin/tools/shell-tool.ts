import { setTimeout as delay } from 'node:timers/promises';
import { OutputScreen, withoutColors } from '#contract/output-screen';
import { z } from 'zod';
import { emulator } from '../../../base/laid-out';
import { shortened } from '../../../base/shortened';
import {
  describeExit,
  HostUnreachableError,
  lostConnection,
  type Command,
} from '../../../hosts/host';
import type { ProcessScope } from '../../../hosts/processes/process-scope';
import { runCommand } from '../../shell/run-command';
import { completed, defineTool, grantFor, resultCharacters, type Tool } from './tool';

/** How long to watch a background command: enough for a server to fail or to print its address. */
const backgroundLookMs = 1500;

function forModel(laidOut: string): string {
  return shortened(withoutColors(laidOut), resultCharacters);
}

export function shellTool(scope: ProcessScope, environment: () => Command['env']): Tool {
  return defineTool(
    'shell',
    'Run a command line in the workspace, with no input. Start a server with background: true.',
    {
      command: z.string().min(1),
      description: z.string().optional().describe('What it is for, in a few words'),
      timeoutSeconds: z.number().positive().max(3600).default(120),
      background: z.boolean().default(false).describe('Return at once, and leave it running'),
    },
    ({ command, description, timeoutSeconds, background }, { signal, show }) => ({
      shown: { title: command, input: command, kind: 'execute', description },
      grant: grantFor(command, 'shell', command),
      async run(onOutput) {
        const screen = new OutputScreen(emulator, forModel);
        let isHeard = true;
        const hear = (text: string): void => {
          if (!isHeard) return;
          screen.write(text);
          onOutput(text);
        };
        const { pid, exited } = await runCommand(scope, command, hear, signal, environment());

        const waited = new AbortController();
        const patienceMs = background ? backgroundLookMs : timeoutSeconds * 1000;
        const exit = await Promise.race([
          exited,
          delay(patienceMs, null, { signal: waited.signal }),
        ]);
        waited.abort();
        isHeard = false;
        const text = (ending: string): string =>
          `${forModel(screen.text)}\n[${ending}]`.trimStart();

        if (exit?.disconnected) throw new HostUnreachableError(lostConnection);
        if (exit) {
          show(signal.aborted ? { status: 'stopped' } : { exitCode: exit.code });
          const status = exit.code === 0 ? 'completed' : 'failed';
          return { status, text: text(`The command ${describeExit(exit)}.`), isShown: true };
        }
        if (background) return completed(text(`It runs in the background, as process ${pid}.`));
        await scope.reapCommand(pid);
        throw new Error(text(`It was ended at its time limit of ${timeoutSeconds} s.`));
      },
    }),
  );
}
