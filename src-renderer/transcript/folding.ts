// Turns transcript items into rows, and folds routine tool calls away.
import {
  changingKinds,
  opensTurn,
  type ItemBody,
  type ToolCall,
  type ToolKind,
  type TranscriptItem,
} from '#contract/transcript';
import { counted } from '#contract/amounts';
import { describeDuration } from '../ui/times';
import { withoutRepeatedPlans } from './repeated-plans';
import { answersToSteers } from './steer-answers';

export interface Fold {
  readonly kind: 'work' | 'routine';
  readonly summary: string;
  readonly detail: string;
  readonly isOpen: boolean;
}

export type Row = { readonly key: string; readonly position: number; readonly depth: number } & (
  { readonly item: TranscriptItem } | { readonly fold: Fold }
);

export interface FoldOptions {
  /** Whether the last turn among the items may still go on. */
  readonly isRunning: boolean;
  readonly runningTurnId: string | null;
  /** The folds that the user has opened or closed by hand, by key. */
  readonly choices: ReadonlyMap<string, boolean>;
  /** The turns that ended while the user was reading them. They stay unfolded. */
  readonly keptOpen: readonly string[];
  /** The position of the item that Find has led to. */
  readonly marked: number | undefined;
}

/** Folding fewer calls than this would save no space. */
const minCalls = 3;
const routineKinds: readonly ToolKind[] = ['read', 'search', 'fetch', 'think'];

export function rowsOf(items: readonly TranscriptItem[], options: FoldOptions): Row[] {
  const shown = items.filter(({ body }) => body.type !== 'withdrawn');
  const turns = runsOf(shown, (_, { body }) => !opensTurn(body));
  return turns.flatMap((whole, index) => {
    const turn = withoutRepeatedPlans(whole, options.runningTurnId);
    const isOver = !(options.isRunning && index === turns.length - 1);
    const isCompleted = isOver && !turn.some(({ body }) => body.type === 'ending');
    return isCompleted ? finishedTurn(turn, options) : withRunsFolded(turn, 0, options);
  });
}

/** Shows the user's message, one folded line for the work, any problems, and the answer. */
function finishedTurn(turn: readonly TranscriptItem[], options: FoldOptions): Row[] {
  const start = turn[0] && opensTurn(turn[0].body) ? 1 : 0;
  const end = turn.findLastIndex(({ body }) => body.type === 'tool' || body.type === 'thought') + 1;
  const work = turn.slice(start, end);
  const [first] = work;
  if (!first || callsIn(work).length < minCalls) return withRunsFolded(turn, 0, options);

  const began = start > 0 ? turn[0]?.at : null;
  const ended = turn.findLast(({ body }) => isQuiet(body))?.changedAt;
  // Key by the last item: the turn's start may not be loaded, and in a fork all turns share one id.
  const key = `work ${work.at(-1)?.key}`;
  const answer = turn.findLast(({ body }) => body.type === 'assistant');
  const steerAnswers = answersToSteers(turn);
  const staysInView = (item: TranscriptItem, index: number): boolean =>
    !isQuiet(item.body) ||
    (item.body.type === 'tool' && item.body.kind === 'switch_mode' && !!item.body.plan) ||
    item === answer ||
    steerAnswers.has(item) ||
    (item.body.type === 'assistant' && precedesRemark(work, index));
  const fold = {
    kind: 'work',
    summary: began && ended ? `Worked for ${describeDuration(ended - began)}` : 'Worked',
    detail: describeCalls(callsIn(work)),
    isOpen: isOpen(key, work, options) ?? options.keptOpen.includes(first.turnId ?? ''),
  } as const;
  return [
    ...turn.slice(0, start).map((item) => rowOf(item, 0)),
    { key, position: first.position, depth: 0, fold },
    ...(fold.isOpen
      ? withRunsFolded(work, 1, options)
      : work.filter(staysInView).map((item) => rowOf(item, 1))),
    ...turn.slice(end).map((item) => rowOf(item, 0)),
  ];
}

/** A reply before a notice or a list of changes may be an answer, after which the agent resumed work. */
function precedesRemark(work: readonly TranscriptItem[], index: number): boolean {
  let next = index + 1;
  while (['assistant', 'thought'].includes(work[next]?.body.type ?? '')) next++;
  return ['notice', 'changes'].includes(work[next]?.body.type ?? '');
}

function withRunsFolded(
  items: readonly TranscriptItem[],
  depth: number,
  options: FoldOptions,
): Row[] {
  return runsOf(items, (last, next) => isRoutine(last.body) && isRoutine(next.body)).flatMap(
    (run) => {
      const [first] = run;
      if (!first || callsIn(run).length < minCalls) return run.map((item) => rowOf(item, depth));
      const key = `run ${first.key}`;
      const words = describeCalls(callsIn(run));
      const summary = words.charAt(0).toUpperCase() + words.slice(1);
      const fold = {
        kind: 'routine',
        summary,
        detail: '',
        isOpen: isOpen(key, run, options) ?? false,
      } as const;
      const held = fold.isOpen ? run.map((item) => rowOf(item, depth + 1)) : [];
      return [{ key, position: first.position, depth, fold }, ...held];
    },
  );
}

function rowOf(item: TranscriptItem, depth: number): Row {
  return { key: item.key, position: item.position, depth, item };
}

function isOpen(
  key: string,
  held: readonly TranscriptItem[],
  { choices, marked }: FoldOptions,
): boolean | undefined {
  return held.some(({ position }) => position === marked) || choices.get(key);
}

function runsOf(
  items: readonly TranscriptItem[],
  belong: (last: TranscriptItem, next: TranscriptItem) => boolean,
): TranscriptItem[][] {
  const runs: TranscriptItem[][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    const last = run?.at(-1);
    if (run && last && belong(last, item)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

function callsIn(items: readonly TranscriptItem[]): ToolCall[] {
  return items.flatMap(({ body }) =>
    body.type === 'tool' && body.permission !== 'rejected' ? body : [],
  );
}

/** Whether an item needs no attention from the user, and so may be folded away. */
function isQuiet(body: ItemBody): boolean {
  if (body.type === 'tool') {
    return body.status === 'completed' && !body.exitCode && body.permission !== 'rejected';
  }
  if (body.type === 'task') return body.status === 'completed' && body.kind !== 'plan';
  return body.type === 'assistant' || body.type === 'thought' || body.type === 'plan';
}

function isRoutine(body: ItemBody): boolean {
  return (
    body.type === 'thought' ||
    (body.type === 'tool' && routineKinds.includes(body.kind) && isQuiet(body))
  );
}

/** Such as `read 12 files, searched 3 times`. */
function describeCalls(calls: readonly ToolCall[]): string {
  const of = (...kinds: ToolKind[]): ToolCall[] => calls.filter(({ kind }) => kinds.includes(kind));
  const files = (some: ToolCall[]): number =>
    new Set(
      some.flatMap<string | ToolCall>((call) =>
        call.diffs.length > 0 ? call.diffs.map(({ path }) => path) : (call.paths[0] ?? call),
      ),
    ).size;
  const counts: [number, (count: number) => string][] = [
    [files(of('read')), (count) => `read ${counted(count, 'file')}`],
    [of('search').length, (count) => `searched ${count === 1 ? 'once' : counted(count, 'time')}`],
    [of('fetch').length, (count) => `fetched ${counted(count, 'page')}`],
    [
      files(of(...changingKinds).filter(({ status }) => status === 'completed')),
      (count) => `edited ${counted(count, 'file')}`,
    ],
    [of('execute').length, (count) => `ran ${counted(count, 'command')}`],
    [of('think', 'switch_mode', 'other').length, (count) => `made ${counted(count, 'other call')}`],
  ];
  return counts.flatMap(([count, say]) => (count > 0 ? say(count) : [])).join(', ');
}
