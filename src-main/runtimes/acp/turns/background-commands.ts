import type * as acp from '@agentclientprotocol/sdk';
import { limits } from '#contract/limits';
import { isOpen } from '#contract/transcript';
import { shortened } from '../../../base/shortened';
import type { Disk } from '../../../hosts/disk';
import type { Update } from '../../runtime';
import { field, stringsAt } from '../loose-json';
import type { Signal } from './signals';

/** Stop process sends SIGTERM. A shell reports that as 143, and Claude Code (claude-agent-acp 0.117) as 144. */
const terminatedCodes = ['143', '144'];
const shownCharacters = 20_000;

interface BackgroundCommand {
  readonly command: string;
  readonly outputFile: string;
}

export interface EndedCommand {
  /** One sentence that names the command and how it ended. */
  readonly description: string;
  /** The command's row in the transcript, with its output. */
  readonly row: Promise<Update>;
}

/**
 * Follows the commands that Claude Code runs in the background. It reports such a call as completed as
 * soon as the command starts, and writes the output to a file (claude-agent-acp 0.117).
 */
export class BackgroundCommands {
  /** The command of each open tool call, by the call's id. */
  readonly #openCalls = new Map<string, string>();
  readonly #running = new Map<string, BackgroundCommand>();

  constructor(private readonly disk: Disk) {}

  noteCall({ toolCallId, rawInput, status, _meta }: acp.ToolCallUpdate): void {
    const meta = field(_meta, 'claudeCode');
    if (!meta) return;
    const command = stringsAt(rawInput, ['command'])[0] ?? this.#openCalls.get(toolCallId);
    if (command === undefined) return;
    const [outputFile] = stringsAt(field(meta, 'toolResponse'), ['backgroundOutputPath']);
    if (outputFile) this.#running.set(toolCallId, { command, outputFile });
    if (isOpen(status ?? 'pending')) this.#openCalls.set(toolCallId, command);
    else this.#openCalls.delete(toolCallId);
  }

  /** Undefined unless this is the end of a background command. Other tasks end with the same signal. */
  noteEnd(signal: Extract<Signal, { kind: 'background-ended' }>): EndedCommand | undefined {
    const { toolId, hasSucceeded, summary } = signal;
    const ended = this.#running.get(toolId);
    if (!ended) return undefined;
    this.#running.delete(toolId);

    const exitCode = /exit code (\d+)\)?$/.exec(summary)?.[1];
    const hasFailed =
      !hasSucceeded && exitCode !== undefined && !terminatedCodes.includes(exitCode);
    const failure = hasFailed ? `failed with exit code ${exitCode}` : 'was stopped';
    const how = hasSucceeded ? 'finished' : failure;
    const title = shortened(ended.command, 200);
    const row = this.#outputOf(ended).then((text): Update => ({
      type: 'task',
      taskId: toolId,
      patch: {
        kind: 'background',
        title: hasFailed ? `${title} (exit code ${exitCode})` : title,
        status: hasSucceeded ? 'completed' : hasFailed ? 'failed' : 'stopped',
        text,
      },
    }));
    return { description: `The background command “${title}” ${how}.`, row };
  }

  /** What a running command has printed so far. Undefined if the agent did not start that command. */
  async outputSoFar(command: string): Promise<string | undefined> {
    const running = this.#running.values().find((one) => one.command.trim() === command.trim());
    return running && this.#outputOf(running);
  }

  #outputOf({ outputFile }: BackgroundCommand): Promise<string> {
    return this.disk.readFile(outputFile, limits.toolOutputBytes).then(
      (bytes) => shortened(String(bytes ?? ''), shownCharacters),
      () => `The output cannot be shown here. It is in ${outputFile}`,
    );
  }
}
