import { type Answer, chosenOption } from '#contract/session';
import * as acp from '@agentclientprotocol/sdk';
import { setTimeout as delay } from 'node:timers/promises';
import { partAsText } from '../../../attachments/message-parts';
import type { PermissionRequest, Prompt, Steer, TurnControl } from '../../runtime';
import { nothingDrained, type Drained } from '../acp-client';
import type { LaunchedAgent } from '../launched-agent';
import { field } from '../loose-json';
import { promptBlocks } from '../requests';

/** How long Qwen Code 0.24.4 waits after a pull, and how long an ending turn waits for a push's reply. */
const patienceMs = 2000;
const drainedAtOnce = 10;
/**
 * How long to delay a push after a rejected permission. The rejection can end the turn, and codex-acp 2.13
 * then drops a steer that it has just reported as injected.
 */
const afterRejectionMs = 1000;

/** Without this, a steer that arrives too late starts a new turn that belongs to no prompt request. */
const _meta = { steering: { idleBehavior: 'promptRequired' } };

/** Delivers messages into a running turn. Holdfast pushes them, or the agent pulls them between tools. */
export class AcpSteering {
  #turn: { readonly sessionId: string; readonly control: TurnControl } | undefined;
  #pushing: Promise<void> | undefined;
  #openPermissions = 0;
  #afterAnswer: NodeJS.Timeout | undefined;
  /** After a rejection, Qwen Code 0.24.4 pulls once more, but ends the turn without using the messages. */
  #isAfterRejection = false;

  constructor(
    private readonly agent: LaunchedAgent,
    /** Sends a message as an ordinary prompt if only subagents are working. Returns whether it did. */
    private readonly promptInstead: (steer: Steer) => boolean,
  ) {}

  get isReadAfterTools(): boolean {
    return !!this.agent.quirks.readsSteersAfterTools;
  }

  begin(sessionId: string, control: TurnControl): void {
    this.#turn = { sessionId, control };
  }

  /** Stops taking messages. Resolves when the push in flight, if any, has been answered or has timed out. */
  async end(): Promise<void> {
    this.#turn = undefined;
    this.noteNewWork();
    if (this.#pushing) await Promise.race([this.#pushing, delay(patienceMs, null, { ref: false })]);
    this.#pushing = undefined;
  }

  wake(): void {
    const isHeldBack = this.#pushing || this.#afterAnswer || this.#openPermissions > 0;
    if (!this.#turn || isHeldBack || this.agent.steering !== 'push') return;
    const steer = this.#turn.control.takeSteer();
    if (!steer) return;
    const pushing = this.#push(this.#turn.sessionId, steer).then(() => {
      if (this.#pushing === pushing) this.#pushing = undefined;
      this.wake();
    });
    this.#pushing = pushing;
  }

  /** Pauses pushing during a permission request, and after a rejection until the turn is seen to go on. */
  async whileAsking(
    request: PermissionRequest,
    answering: Promise<Answer | null>,
  ): Promise<Answer | null> {
    this.#openPermissions++;
    const answer = await answering.finally(() => this.#openPermissions--);
    const chosen = chosenOption(request, answer);
    clearTimeout(this.#afterAnswer);
    this.#isAfterRejection = !chosen?.kind.startsWith('allow');
    this.#afterAnswer = setTimeout(
      () => this.#release(),
      this.#isAfterRejection ? afterRejectionMs : 0,
    );
    return answer;
  }

  noteNewWork(): void {
    this.#isAfterRejection = false;
    this.#release();
  }

  /** Answers an agent that pulls. The messages count as received if the reply is written in time. */
  drain(sessionId: unknown): Drained {
    const turn = this.#turn;
    if (!turn || turn.sessionId !== sessionId || this.#isAfterRejection) return nothingDrained;
    const asked = performance.now();
    const steers = Array.from({ length: drainedAtOnce }).flatMap(
      () => turn.control.takeSteer() ?? [],
    );
    setImmediate(() => {
      if (!this.agent.process.isAlive || performance.now() - asked > patienceMs) return;
      for (const steer of steers) steer.received();
    });
    return {
      ...nothingDrained,
      items: steers.map(({ prompt }) => ({ content: steerBlocks(prompt) })),
    };
  }

  #release(): void {
    if (!this.#afterAnswer) return;
    clearTimeout(this.#afterAnswer);
    this.#afterAnswer = undefined;
    this.wake();
  }

  async #push(sessionId: string, steer: Steer): Promise<void> {
    try {
      const parameters = { sessionId, prompt: steerBlocks(steer.prompt), _meta };
      const outcome = field(await this.agent.request('_session/steering', parameters), 'outcome');
      if (outcome === 'startedNewTurn') this.agent.process.cancel(sessionId);
      if (outcome === 'injected' || outcome === 'startedNewTurn') steer.received();
      const mayPrompt =
        outcome === 'promptRequired' && this.#turn?.control.signal.aborted === false;
      if (mayPrompt && this.promptInstead(steer)) return;
      if (outcome === 'promptRequired' || outcome === 'failed') steer.declined();
    } catch (error) {
      // Only an error response proves that the message was declined. After any other failure, delivery is
      // unknown.
      if (error instanceof Error && error.cause instanceof acp.RequestError) steer.declined();
    }
  }
}

/** Qwen Code 0.24.4 drops resource links from a steer, so a file is sent only as its path in text. */
function steerBlocks(prompt: Prompt): acp.ContentBlock[] {
  const paths = prompt.parts.filter((part) => part.kind === 'path');
  const parts = prompt.parts.filter((part) => part.kind !== 'path');
  const named = paths.map((part) => ({ type: 'text', text: `\n\n${partAsText(part)}` }) as const);
  return [...promptBlocks({ ...prompt, parts }), ...named];
}
