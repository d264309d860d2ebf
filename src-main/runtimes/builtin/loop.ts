import { messageOf } from '#contract/reply';
import { readContext, warn, type AgentTurn } from './agent-turn';
import { compact } from './compaction';
import { tokensIn, type Context } from './context';
import { ModelError } from './model-error';
import { RepeatGuard } from './repeat-guard';
import { runStep } from './step';

const compactAtShare = 0.8;

/** Steps until the model has no more to do. It throws at a failure and at a Stop. */
export async function runLoop(turn: AgentTurn): Promise<void> {
  const isFull = (context: Context): boolean =>
    tokensIn(context) > turn.model.contextWindow * compactAtShare;
  const guard = new RepeatGuard(turn.port);
  let compactingHelps = true;
  let isRetry = false;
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
      const mayRecover = !isRetry && !step.hasOutput;
      if (!mayRecover || !(await recover(turn, context, step.error))) throw step.error;
    } else if (!turn.catchUp() && step.next === 'end') {
      return void measured(turn);
    }

    isRetry = step.next === 'fail';

    context = measured(turn);
    const last = context.messages.at(-1);
    if (!isRetry && last?.role === 'step' && !(await guard.allowsMore(last))) return;
  }
}

/** Reads the context, and moves the meter to it. */
export function measured(turn: AgentTurn): Context {
  const context = readContext(turn);
  const usage = { used: tokensIn(context), size: turn.model.contextWindow, cost: null };
  turn.port.report({ usage });
  return context;
}

/** Changes what the request was refused for. False if nothing can be changed. */
async function recover(turn: AgentTurn, { messages }: Context, error: unknown): Promise<boolean> {
  if (!(error instanceof ModelError)) return false;
  if (error.fault === 'overflow') return compact(turn);

  const hasImages = messages.some((one) => 'parts' in one && one.parts.some((p) => 'sha256' in p));
  if (error.fault !== 'images' || !hasImages || !turn.model.acceptsImages) return false;
  turn.model.acceptsImages = false;
  warn(turn, `${turn.model.name} refused the images, so it goes on without them.`);
  return true;
}
