import { messageOf } from '#contract/reply';
import { readContext, warn, type AgentTurn } from './agent-turn';
import { compact } from './compaction';
import { imagesIn, tokensIn, type Context } from './context';
import type { Feature } from './models/dialects';
import { contextWindowOf } from './models/model';
import { ModelError } from './models/model-error';
import { RepeatGuard } from './repeat-guard';
import { runStep } from './step';

const compactAtShare = 0.8;

/** Runs steps until the model has nothing more to do. Throws on a failure and on Stop. */
export async function runLoop(turn: AgentTurn): Promise<void> {
  const isFull = (context: Context): boolean =>
    tokensIn(context) > contextWindowOf(turn.model) * compactAtShare;
  const guard = new RepeatGuard(turn.port);
  let compactingHelps = true;
  let isRetry = false;
  let hasOverflowed = false;
  let context = reportContextSize(turn);

  for (;;) {
    if (compactingHelps && !isRetry && isFull(context)) {
      await compact(turn).catch((error: unknown) => {
        turn.signal.throwIfAborted();
        warn(turn, `The context could not be compacted. ${messageOf(error)}`);
      });
      context = reportContextSize(turn);
      compactingHelps = !isFull(context);
    }

    const step = await runStep(turn, context);
    if (step.next === 'fail') {
      const { error, hasOutput } = step;
      if (hasOutput || !(error instanceof ModelError)) throw error;
      const isOverflow = error.fault === 'overflow';
      const canRetry = isOverflow
        ? !hasOverflowed && (await compactOrThrow(turn, error))
        : dropRejected(turn, context, error);
      if (!canRetry) throw error;
      hasOverflowed ||= isOverflow;
    } else if (!turn.catchUp() && step.next === 'end') {
      return void reportContextSize(turn);
    }

    isRetry = step.next === 'fail';
    hasOverflowed &&= isRetry;
    context = reportContextSize(turn);
    const last = context.messages.at(-1);
    if (!isRetry && last?.role === 'step' && !(await guard.allowsMore(last))) return;
  }
}

/** Reads the context and reports its size to the usage meter. */
export function reportContextSize(turn: AgentTurn): Context {
  const context = readContext(turn);
  const usage = { used: tokensIn(context), size: contextWindowOf(turn.model), cost: null };
  turn.port.report({ usage });
  return context;
}

/** Compacts after an overflow. If the summary request overflows too, throws the original error. */
function compactOrThrow(turn: AgentTurn, overflow: ModelError): Promise<boolean> {
  return compact(turn).catch((error: unknown) => {
    throw error instanceof ModelError && error.fault === 'overflow' ? overflow : error;
  });
}

/** Warnings for when a feature is dropped. The user would not notice the loss of the other features. */
const dropWarnings: Partial<Record<Feature, string>> = {
  images: 'refused the images, so it goes on without them',
  effort: 'has no effort setting, so it uses its default',
};

/** Leaves the rejected tool or feature out of later requests. False if there is nothing to leave out. */
function dropRejected(
  turn: AgentTurn,
  { messages }: Context,
  { fault, message }: ModelError,
): boolean {
  const { name, refused, effort } = turn.model;
  if (fault === 'tool') {
    const tools = turn.tools();
    const index = /\btools[.[](\d+)/.exec(message)?.[1];
    const named =
      tools.find(({ definition }) => message.includes(`'${definition.name}'`)) ??
      tools[Number(index)];
    if (!named?.isFromMcp) return false;
    turn.refusedTools.add(named.definition.name);
    warn(turn, `The tool ${named.definition.name} is left out. ${message}`);
    return true;
  }

  const inUse: Partial<Record<typeof fault, boolean>> = {
    images: messages.some((one) => imagesIn(one).length > 0),
    effort: effort !== undefined,
    reasoning: messages.some((one) => one.role === 'step' && one.reasoning.length > 0),
    'output-limit': !!turn.model.dialect.lowOutputLimit,
  };
  const feature = fault as Feature;
  if (!inUse[fault] || refused.has(feature)) return false;
  refused.add(feature);
  if (dropWarnings[feature]) warn(turn, `${name} ${dropWarnings[feature]}.`);
  return true;
}
