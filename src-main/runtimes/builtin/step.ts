import type { LanguageModelV4StreamPart, SharedV4ProviderMetadata } from '@ai-sdk/provider';
import { warn, type AgentTurn } from './agent-turn';
import { unknownOutcome, type Context } from './context';
import { modelPrompt } from './model-prompt';
import { isOutput, streamWithRetries } from './request';
import { ToolQueue } from './tool-queue';

export type StepResult =
  | { readonly next: 'step' | 'end' }
  | { readonly next: 'fail'; readonly error: unknown; readonly hasOutput: boolean };

type Finish = Extract<LanguageModelV4StreamPart, { type: 'finish' }>;

const earlyEndings: Partial<Record<Finish['finishReason']['unified'], string>> = {
  length: 'The reply reached the model’s length limit.',
  'content-filter': 'The model declined to go on.',
};

/** One request and the tools that it calls. If it is interrupted, its record stays unsettled. */
export async function runStep(turn: AgentTurn, context: Context): Promise<StepResult> {
  const { model, port, signal } = turn;
  const prompt = await modelPrompt(context, model, turn.blobs);
  const tools = turn.tools.map(({ definition }) => definition);
  const queue = new ToolQueue(turn, context);
  let thought: { text: string; metadata?: SharedV4ProviderMetadata } = { text: '' };
  let finish: Finish | undefined;
  let hasOutput = false;
  let failure: StepResult | undefined;

  signal.throwIfAborted();
  turn.remember({ type: 'step', model: model.name, outcome: unknownOutcome });
  try {
    const onWait = (text: string): void => warn(turn, text);
    for await (const part of streamWithRetries(model, { prompt, tools }, signal, onWait)) {
      hasOutput ||= isOutput(part);
      switch (part.type) {
        case 'text-delta':
          if (part.delta) port.emit({ type: 'assistant', text: part.delta });
          break;
        case 'reasoning-start':
          thought = { text: '', metadata: part.providerMetadata };
          break;
        case 'reasoning-delta':
          if (part.delta) port.emit({ type: 'thought', text: part.delta });
          thought.text += part.delta;
          thought.metadata = part.providerMetadata ?? thought.metadata;
          break;
        case 'reasoning-end':
          turn.remember({ type: 'reasoning', reasoning: thought });
          break;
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

  const ending = finish && earlyEndings[finish.finishReason.unified];
  if (ending) warn(turn, ending);
  else if (!failure && !hasOutput) warn(turn, 'The model’s reply was empty.');
  return failure ?? { next: wantsAnswer ? 'step' : 'end' };
}
