import { type Answer, chosenOption } from '#contract/session';
import * as acp from '@agentclientprotocol/sdk';
import { setTimeout as delay } from 'node:timers/promises';
import { partAsText } from '../../attachments/message-parts';
import type { PermissionRequest, Prompt, Steer, TurnControl } from '../runtime';
import { nothingDrained, type Drained } from './acp-client';
import type { LaunchedAgent } from './launched-agent';
import { field } from './loose-json';
import { promptBlocks } from './requests';

/** How long Qwen Code waits for its drain's reply, and how long a turn's end waits for a receipt. */
const patienceMs = 2000;
const drainedAtOnce = 10;
/** A rejection can end the turn, and Codex then drops a steer that it has just called injected. */
const afterRejectionMs = 1000;

/** Without it, a steer that comes too late starts a turn that no request owns. */
const _meta = { steering: { idleBehavior: 'promptRequired' } };

/** Carries messages into an agent's running turn: pushed to it, or pulled by it between tools. */
export class AcpSteering {
  #turn: { readonly sessionId: string; readonly control: TurnControl } | undefined;
  #pushing: Promise<void> | undefined;
  #openPermissions = 0;
  #afterAnswer: NodeJS.Timeout | undefined;
  /** Qwen Code drains once more after a rejection, and then ends the turn without answering. */
  #isAfterRejection = false;

  constructor(private readonly agent: LaunchedAgent) {}

  begin(sessionId: string, control: TurnControl): void {
    this.#turn = { sessionId, control };
  }

  /** Takes no more, and settles once a steer that is on its way has its answer or is given up. */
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

  /** Nothing is pushed until a permission is answered, and the turn is seen to outlive the answer. */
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

  /** The reply is its receipt, if it goes out while the agent still waits for it. */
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
      if (outcome === 'promptRequired' || outcome === 'failed') steer.declined();
    } catch (error) {
      // Any other failure leaves open whether it arrived.
      if (error instanceof Error && error.cause instanceof acp.RequestError) steer.declined();
    }
  }
}

/** Qwen Code drops links from a steer, so a file goes as its path in words. */
function steerBlocks(prompt: Prompt): acp.ContentBlock[] {
  const paths = prompt.parts.filter((part) => part.kind === 'path');
  const parts = prompt.parts.filter((part) => part.kind !== 'path');
  const named = paths.map((part) => ({ type: 'text', text: `\n\n${partAsText(part)}` }) as const);
  return [...promptBlocks({ ...prompt, parts }), ...named];
}
