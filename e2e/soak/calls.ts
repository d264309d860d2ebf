// When tool calls ran, according to the agents. The judge must not ask the app whose change a line is.
import type { ScriptedAgent } from '../../testing/scripted-agent';

/** The app and an agent learn of a call's start and end at slightly different times. */
export const edgeMs = 200;

/** Wall time, comparable with the times in the scripted agent's log. */
const now = () => performance.timeOrigin + performance.now();

export interface Call {
  readonly folder: string;
  /** The file that an edit call rewrites. */
  readonly file?: string;
  readonly announcedAt: number;
  /** After any wait for permission. Undefined if the call never ran. */
  readonly beganAt?: number;
  readonly endedAt: number;
}

export class CallLog {
  readonly #modelCalls = new Map<string, { folder: string; at: number; endedAt?: number }>();
  readonly #idleTimes: number[] = [];

  constructor(private readonly agent: ScriptedAgent) {}

  /** A call of the built-in agent lasts from the model's reply until the model gets its result. */
  beginModelCall(folder: string): string {
    const id = `call_${this.#modelCalls.size}`;
    this.#modelCalls.set(id, { folder, at: now() });
    return id;
  }

  endModelCall(id: string) {
    const call = this.#modelCalls.get(id);
    if (call) call.endedAt ??= now();
  }

  /** A call that was stopped or killed logs no end, so it counts as running until all work is over. */
  noteIdle() {
    this.#idleTimes.push(now());
  }

  get all(): Call[] {
    const timesOf = (event: string) =>
      new Map<string, number>(this.agent.seen(event).map(({ toolCallId, at }) => [toolCallId, at]));
    const [began, ended] = [timesOf('call-began'), timesOf('call-ended')];
    const endOf = (startedAt: number, loggedEnd = Infinity) =>
      Math.min(loggedEnd, this.#idleTimes.find((at) => at > startedAt) ?? Infinity);

    const scripted = this.agent.seen('call-announced').map(({ toolCallId, cwd, file, at }) => ({
      folder: cwd,
      file,
      announcedAt: at,
      beganAt: began.get(toolCallId),
      endedAt: endOf(at, ended.get(toolCallId)),
    }));
    const builtIn = [...this.#modelCalls.values()].map(({ folder, at, endedAt }) => ({
      folder,
      announcedAt: at,
      beganAt: at,
      endedAt: endOf(at, endedAt),
    }));
    return [...scripted, ...builtIn];
  }
}
