// What is to happen in a night: the sessions, their mishaps, and how each should end.

/**
 * A task is one thing that an agent is asked to do. `step-2` is the user's second message, `fix-1` is
 * the first failed check that Holdfast sends back, and `wake-1` is the end of a background command.
 */
export type Task = `${'step' | 'fix' | 'wake'}-${number}`;

export type Mishap = { readonly at: Task } & (
  | { readonly kind: 'refusal'; readonly status: 429 | 529; readonly times: number }
  /** The limit is reached after the task's file is written, so the resumed turn changes nothing. */
  | { readonly kind: 'limit' }
  /** The task starts a background command. It ends during the task's check, or once the session is idle. */
  | { readonly kind: 'wake'; readonly when: 'checking' | 'idle'; readonly writes: boolean }
  | { readonly kind: 'breakage'; readonly fixedBy: Task | null }
  | { readonly kind: 'kill' }
);

export interface PlannedSession {
  /** No name is part of another, so a name finds its session's row, branch and files. */
  readonly name: string;
  readonly agent: 'claude' | 'codex' | 'builtin';
  readonly mishaps: readonly Mishap[];
  /** Everything that the model should be asked in this session, in order. */
  readonly tasks: readonly Task[];
  /** What the window should give as the reason why it needs the user. Without this, it should finish. */
  readonly reason?: RegExp;
}

export const steps: readonly Task[] = ['step-1', 'step-2', 'step-3'];

export const messageOf = (name: string, step: Task) => `Plant the ${name}, ${step}`;

/** Each task writes a file of its own, so that each write can be traced to one turn. */
export const fileOf = (name: string, task: Task) => `${name}-${task}`;

export function mishapOf<Kind extends Mishap['kind']>(
  { mishaps }: PlannedSession,
  kind: Kind,
  task?: Task,
) {
  const found = mishaps.find((one) => one.kind === kind && one.at === (task ?? one.at));
  return found as Extract<Mishap, { kind: Kind }> | undefined;
}

/** Every kind of mishap and every agent, in as few sessions as can hold them. */
export const shortNight: readonly PlannedSession[] = [
  {
    name: 'quince',
    agent: 'claude',
    mishaps: [
      { kind: 'refusal', at: 'step-1', status: 529, times: 1 },
      { kind: 'wake', at: 'step-1', when: 'checking', writes: true },
      { kind: 'limit', at: 'step-3' },
    ],
    tasks: ['step-1', 'wake-1', 'step-2', 'step-3'],
  },
  {
    name: 'medlar',
    agent: 'codex',
    mishaps: [{ kind: 'kill', at: 'step-2' }],
    tasks: ['step-1', 'step-2'],
    reason: /Codex was ended by SIGKILL/,
  },
  {
    name: 'damson',
    agent: 'builtin',
    mishaps: [
      { kind: 'refusal', at: 'step-1', status: 429, times: 1 },
      { kind: 'breakage', at: 'step-2', fixedBy: 'fix-1' },
    ],
    tasks: ['step-1', 'step-2', 'fix-1', 'step-3'],
  },
  {
    name: 'walnut',
    agent: 'builtin',
    mishaps: [{ kind: 'breakage', at: 'step-1', fixedBy: null }],
    tasks: ['step-1', 'fix-1', 'fix-2'],
    reason: /The check failed after 2 fix attempts/,
  },
];

export const fullNight: readonly PlannedSession[] = [
  ...shortNight,
  {
    name: 'cherry',
    agent: 'claude',
    mishaps: [
      { kind: 'wake', at: 'step-3', when: 'idle', writes: true },
      { kind: 'breakage', at: 'wake-1', fixedBy: 'fix-1' },
    ],
    tasks: [...steps, 'wake-1', 'fix-1'],
  },
  {
    name: 'almond',
    agent: 'claude',
    mishaps: [
      { kind: 'breakage', at: 'step-2', fixedBy: 'fix-1' },
      { kind: 'wake', at: 'step-2', when: 'checking', writes: false },
    ],
    tasks: ['step-1', 'step-2', 'wake-1', 'fix-1', 'step-3'],
  },
  {
    name: 'olive',
    agent: 'claude',
    mishaps: [
      { kind: 'breakage', at: 'step-1', fixedBy: 'fix-1' },
      { kind: 'limit', at: 'fix-1' },
      { kind: 'wake', at: 'step-3', when: 'checking', writes: false },
    ],
    tasks: ['step-1', 'fix-1', 'step-2', 'step-3', 'wake-1'],
  },
  {
    name: 'hazel',
    agent: 'codex',
    mishaps: [{ kind: 'limit', at: 'step-1' }],
    tasks: steps,
  },
  {
    name: 'lemon',
    agent: 'codex',
    mishaps: [
      { kind: 'refusal', at: 'step-1', status: 529, times: 1 },
      { kind: 'breakage', at: 'step-3', fixedBy: 'fix-2' },
    ],
    tasks: [...steps, 'fix-1', 'fix-2'],
  },
  {
    name: 'mango',
    agent: 'codex',
    mishaps: [{ kind: 'refusal', at: 'step-2', status: 429, times: Infinity }],
    tasks: ['step-1', 'step-2'],
    reason: /refusing requests for now/,
  },
  {
    name: 'peach',
    agent: 'builtin',
    mishaps: [{ kind: 'refusal', at: 'step-2', status: 529, times: 2 }],
    tasks: steps,
  },
  {
    name: 'guava',
    agent: 'builtin',
    mishaps: [{ kind: 'refusal', at: 'step-3', status: 529, times: Infinity }],
    tasks: steps,
    reason: /overloaded/i,
  },
];
