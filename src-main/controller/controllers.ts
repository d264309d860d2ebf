import type { PermissionMode } from '#contract/profile';
import { noActivity, type Activity, type BackgroundProcess } from '#contract/session';
import { SessionController, type ControllerParts } from './session-controller';
import type { Turn } from './turn/turn';

const idleAgentsKept = 4;

/** Holds each live session's controller. An idle session is closed, and resumes on demand. */
export class Controllers {
  readonly #live = new Map<string, SessionController>();
  readonly #closing = new Map<string, Promise<void>>();
  #trimTimer: NodeJS.Timeout | undefined;

  constructor(private readonly parts: ControllerParts) {}

  backgroundProcesses(): BackgroundProcess[] {
    return [...this.#live.values()].flatMap(({ activity }) => activity.processes);
  }

  find(sessionId: string): SessionController | undefined {
    return this.#live.get(sessionId);
  }

  obtain(sessionId: string): SessionController {
    const controller =
      this.#live.get(sessionId) ?? new SessionController(this.parts, sessionId, () => this.#trim());
    this.#live.set(sessionId, controller);
    return controller;
  }

  /** Resolves when the session's closing agent has exited. The next agent must not start before then. */
  closing(sessionId: string): Promise<void> | undefined {
    return this.#closing.get(sessionId);
  }

  activityOf(sessionId: string): Activity {
    const stamp = this.parts.database.stamp();
    return this.find(sessionId)?.activity ?? { ...noActivity, sessionId, stamp };
  }

  /** The new mode applies at once to the running turn, its permission requests and the queue. */
  setPermissionMode(sessionId: string, mode: PermissionMode): void {
    const { database, catalog } = this.parts;
    const { id } = catalog.get(sessionId);
    database.transaction('synced', () => catalog.setPermissionMode(id, mode));
    this.find(id)?.turn?.followPermissions();
  }

  runningTurns(): Turn[] {
    return [...this.#live.values()].flatMap(({ turn }) => turn ?? []);
  }

  /** The sessions that are running a turn, or have processes left running. */
  activeSessionIds(): string[] {
    return [...this.#live.values()]
      .filter(({ turn, activity }) => turn ?? activity.processes.length > 0)
      .map(({ sessionId }) => sessionId);
  }

  close(sessionId: string): Promise<void> {
    const controller = this.#live.get(sessionId);
    if (controller) {
      this.#live.delete(sessionId);
      this.#closing.set(
        sessionId,
        controller.close().finally(() => this.#closing.delete(sessionId)),
      );
    }
    return this.#closing.get(sessionId) ?? Promise.resolve();
  }

  async closeAll(): Promise<void> {
    clearTimeout(this.#trimTimer);
    await Promise.all([...this.#live.keys(), ...this.#closing.keys()].map((id) => this.close(id)));
  }

  #trim(): void {
    const expiry = (controller: SessionController): number =>
      controller.lastActive + this.parts.timing.idleMs - performance.now();
    const idle = [...this.#live.values()].filter(({ isIdle }) => isIdle);
    const kept = idle
      .filter((controller) => controller.isWarm && expiry(controller) > 0)
      .sort((a, b) => b.lastActive - a.lastActive)
      .slice(0, idleAgentsKept);
    for (const controller of idle) {
      if (!kept.includes(controller)) void this.close(controller.sessionId);
    }

    clearTimeout(this.#trimTimer);
    const oldest = kept.at(-1);
    if (oldest) this.#trimTimer = setTimeout(() => this.#trim(), expiry(oldest)).unref();
  }
}
