import type { SharedV4ProviderMetadata } from '@ai-sdk/provider';
import { warn, type AgentTurn } from './agent-turn';
import { unknownOutcome, type Context } from './context';
import { modelPrompt } from './model-prompt';
import { isOutput, streamWithRetries, type Finish } from './models/request';
import { ToolQueue } from './tool-queue';

export type StepResult =
  | { readonly next: 'step' | 'end' }
  | { readonly next: 'fail'; readonly error: unknown; readonly hasOutput: boolean };

const earlyEndings: Partial<Record<Finish['finishReason']['unified'], string>> = {
  length:
    'The reply was cut off at the model’s length limit, which maxOutputTokens in the settings can raise.',
  'content-filter': 'The model declined to go on.',
};

/** Runs one model request and the tools that it calls. If interrupted, its stored outcome stays unknown. */
export async function runStep(turn: AgentTurn, context: Context): Promise<StepResult> {
  const { model, port, signal } = turn;
  const tools = turn.tools().map(({ definition }) => definition);
  const { prompt, digest } = await modelPrompt(context, model, tools, turn.blobs);
  const queue = new ToolQueue(turn, context);
  const thoughts = new Map<string, { text: string; metadata?: SharedV4ProviderMetadata }>();
  let finish: Finish | undefined;
  let hasOutput = false;
  let failure: StepResult | undefined;

  signal.throwIfAborted();
  turn.remember({ type: 'step', model: model.name, answered: digest, outcome: unknownOutcome });
  try {
    const onWait = (text: string): void => turn.retrying(text);
    const request = { prompt, tools, cacheKey: context.thread };
    for await (const part of streamWithRetries(model, request, signal, onWait)) {
      hasOutput ||= isOutput(part);
      switch (part.type) {
        case 'text-start': {
          const phase = part.providerMetadata?.openai?.phase;
          if (typeof phase === 'string') turn.remember({ type: 'phase', phase });
          break;
        }
        case 'text-delta':
          if (part.delta) port.emit({ type: 'assistant', text: part.delta });
          break;
        case 'reasoning-start':
        case 'reasoning-delta':
        case 'reasoning-end': {
          const delta = 'delta' in part ? part.delta : '';
          const { text = '', metadata } = thoughts.get(part.id) ?? {};
          const reasoning = { text: text + delta, metadata: part.providerMetadata ?? metadata };
          thoughts.set(part.id, reasoning);
          if (delta) port.emit({ type: 'thought', text: delta });
          if (part.type === 'reasoning-end' && thoughts.delete(part.id)) {
            turn.remember({ type: 'reasoning', reasoning });
          }
          break;
        }
        case 'tool-call': {
          const { toolCallId: callId, toolName: name, input, providerMetadata: metadata } = part;
          queue.add({ callId, name, input, metadata });
          break;
        }
        case 'finish':
          finish = part;
          break;
        default:
      }
    }
  } catch (error) {
    failure = { next: 'fail', error, hasOutput };
  }

  const wantsAnswer = await queue.settled();
  signal.throwIfAborted();
  const tokens = (finish?.usage.inputTokens.total ?? 0) + (finish?.usage.outputTokens.total ?? 0);
  turn.remember({
    type: 'step-end',
    outcome: failure ? 'failed' : 'completed',
    tokens: tokens || null,
  });

  const { contextWindow = Infinity, howToRaise } = model.server ?? {};
  const isFull = finish?.finishReason.unified === 'length' && tokens >= contextWindow - 1;
  const ending = isFull
    ? `The reply was cut off because the model’s context is full. ${howToRaise}`
    : finish && earlyEndings[finish.finishReason.unified];
  // A truncated reply fails the turn, unless it made a tool call: the model then sees the error and can try
  // again.
  if (ending && !wantsAnswer) {
    return failure ?? { next: 'fail', error: new Error(ending), hasOutput: true };
  }
  if (ending) warn(turn, ending);
  else if (!failure && !hasOutput) warn(turn, 'The model’s reply was empty.');
  return failure ?? { next: wantsAnswer ? 'step' : 'end' };
}
