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

/** Steps until the model has no more to do. It throws at a failure and at a Stop. */
export async function runLoop(turn: AgentTurn): Promise<void> {
  const isFull = (context: Context): boolean =>
    tokensIn(context) > contextWindowOf(turn.model) * compactAtShare;
  const guard = new RepeatGuard(turn.port);
  let compactingHelps = true;
  let isRetry = false;
  let hasOverflowed = false;
  let context = measured(turn);

  for (;;) {
    if (compactingHelps && !isRetry && isFull(context)) {
      await compact(turn).catch((error: unknown) => {
        turn.signal.throwIfAborted();
        warn(turn, `The context could not be compacted. ${messageOf(error)}`);
      });
      context = measured(turn);
      compactingHelps = !isFull(context);
    }

    const step = await runStep(turn, context);
    if (step.next === 'fail') {
      const { error, hasOutput } = step;
      if (hasOutput || !(error instanceof ModelError)) throw error;
      const isOverflow = error.fault === 'overflow';
      const isMended = isOverflow
        ? !hasOverflowed && (await compactOr(turn, error))
        : goWithout(turn, context, error);
      if (!isMended) throw error;
      hasOverflowed ||= isOverflow;
    } else if (!turn.catchUp() && step.next === 'end') {
      return void measured(turn);
    }

    isRetry = step.next === 'fail';
    hasOverflowed &&= isRetry;
    context = measured(turn);
    const last = context.messages.at(-1);
    if (!isRetry && last?.role === 'step' && !(await guard.allowsMore(last))) return;
  }
}

/** Reads the context, and moves the meter to it. */
export function measured(turn: AgentTurn): Context {
  const context = readContext(turn);
  const usage = { used: tokensIn(context), size: contextWindowOf(turn.model), cost: null };
  turn.port.report({ usage });
  return context;
}

/** If not even a summary fits, the first refusal is the one to show. */
function compactOr(turn: AgentTurn, overflow: ModelError): Promise<boolean> {
  return compact(turn).catch((error: unknown) => {
    throw error instanceof ModelError && error.fault === 'overflow' ? overflow : error;
  });
}

/** What the user is told that a model goes without. The others cost them nothing. */
const losses: Partial<Record<Feature, string>> = {
  images: 'refused the images, so it goes on without them',
  effort: 'takes no effort, so it goes on with its own',
};

/** Takes out of the requests what one was refused for. False if there is nothing left to take out. */
function goWithout(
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
    if (!named?.isForeign) return false;
    turn.refusedTools.add(named.definition.name);
    warn(turn, `The tool ${named.definition.name} is left out. ${message}`);
    return true;
  }

  const inUse: Partial<Record<typeof fault, boolean>> = {
    images: messages.some((one) => imagesIn(one).length > 0),
    effort: effort !== undefined,
    reasoning: messages.some((one) => one.role === 'step' && one.reasoning.length > 0),
    'output-limit': !!turn.model.dialect.underrates,
  };
  const feature = fault as Feature;
  if (!inUse[fault] || refused.has(feature)) return false;
  refused.add(feature);
  if (losses[feature]) warn(turn, `${name} ${losses[feature]}.`);
  return true;
}
