// Runs a night, from the first queued message until the app has quit, and collects the evidence.
import fs from 'node:fs';
import { installAgent } from '../agents/support/install-agent';
import { expect, test, View, type App, type Launcher } from '../support/app';
import { isAlive } from '../../testing/scratch';
import type { Evidence, SessionEvidence } from './evidence';
import { judgeShown, showsFinished } from './judge';
import { NightModel } from './model';
import { fileOf, mishapOf, steps, type PlannedSession, type Task } from './plan';
import { killAgentOf, listProcesses, type Process } from './processes';
import { Project } from './project';
import { readUntil } from './read-until';
import { land, openSession, queueMessages, readRow, readSession } from './user';

/** Ways to spoil a night on purpose. */
export interface Sabotage {
  /** By session: the messages to queue in place of the three steps. */
  readonly queues?: Record<string, readonly Task[]>;
  readonly colleaguesFile?: string;
  readonly beforeMorning?: (project: Project) => void;
}

/** How long to wait for what is due at once. Only a night that has gone wrong waits this long. */
const patienceMs = 20_000;

/** A night is given up if the model has heard nothing for this long. A limit can take Codex 80 s. */
const longestSilenceMs = 150_000;

class Night {
  readonly #project: Project;
  readonly #model: NightModel;
  /** By session: its killed agent, and that agent's descendants. */
  readonly #killed = new Map<string, Process[]>();
  #trayLabels: string[] = [];
  #push: Evidence['push'] = null;
  #app: App;

  constructor(
    private readonly holdfast: Launcher,
    private readonly plan: readonly PlannedSession[],
    private readonly sabotage: Sabotage,
  ) {
    this.#project = new Project(holdfast.scratch);
    this.#model = new NightModel(plan, this.#project);
  }

  async run(): Promise<Evidence> {
    this.#install(await this.#model.start());
    try {
      const closedAt = await test.step('Queue the messages', () => this.#leave());
      await test.step('Work with no window', () => this.#passNight(closedAt));
      this.sabotage.beforeMorning?.(this.#project);
      const orphans = [...this.#killed.values()].flat().filter(({ pid }) => isAlive(pid));
      const openedAt = Date.now();
      const view = await this.#reopen();
      const sessions = await test.step('Read each session', () => this.#readSessions(view));
      const landingErrors = await test.step('Land', () => this.#landFinished(view, sessions));
      const survivors = await test.step('Quit', () => this.#quit());
      return {
        closedAt,
        openedAt,
        push: this.#push,
        sessions,
        landingErrors,
        main: this.#project.readMain(),
        orphans: orphans.map(({ command }) => command),
        survivors: survivors.map(({ command }) => command),
      };
    } finally {
      await this.#model.stop();
    }
  }

  #install(origin: string) {
    const { scratch } = this.holdfast;
    installAgent('claude', scratch.home, origin);
    installAgent('codex', scratch.home, origin);
    // Claude Code hears of a plan's limits only when it is signed in with a subscription.
    const launcher = `${scratch.home}/bin/claude-agent-acp`;
    const script = fs.readFileSync(launcher, 'utf8');
    fs.writeFileSync(launcher, script.replace('ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'));
    scratch.settings({
      defaultAgent: 'builtin',
      providers: { mock: { api: 'openai', baseUrl: `${origin}/v1`, models: [{ id: 'm' }] } },
      projects: { [scratch.project]: this.#project.settings },
      permissionMode: 'allow',
      resumeAfterLimit: true,
      keepRunning: true,
    });
  }

  /** Returns the time at which the window had closed. */
  async #leave(): Promise<number> {
    const app = (this.#app = await this.holdfast.openProject());
    for (const session of this.plan) {
      await queueMessages(app, session, this.#queueOf(session));
    }
    // The display has no tray, so its menu is read as it is set.
    await app.inMain(({ Tray }) => {
      const { setContextMenu } = Tray.prototype;
      Tray.prototype.setContextMenu = function (menu) {
        globalThis.trayLabels = menu.items.map(({ label }) => label);
        setContextMenu.call(this, menu);
      };
    });
    await app.closeWindow();
    await expect
      .poll(() => app.inMain(({ BrowserWindow }) => BrowserWindow.getAllWindows().length))
      .toBe(0);
    const closedAt = Date.now();
    this.#project.raise('closed');
    return closedAt;
  }

  #queueOf({ name }: PlannedSession) {
    return this.sabotage.queues?.[name] ?? steps;
  }

  /** Causes the mishaps that come from outside as each falls due, until every session has come to rest. */
  async #passNight(closedAt: number) {
    const { requests } = this.#model;
    const look = async () => {
      this.#trayLabels = (await this.#app.inMain(() => globalThis.trayLabels ?? [])) as string[];
      if (!this.#push && requests.length > 0) {
        const commit = this.#project.pushAsColleague(this.sabotage.colleaguesFile ?? 'fence');
        this.#push = { at: Date.now(), commit };
      }
      const resting = this.plan.map((session) => {
        const label = this.#trayLabelOf(session.name);
        this.#causeMishaps(session, label);
        return this.#isResting(session, label);
      });
      return resting.every(Boolean);
    };
    const isStuck = () => Date.now() - (requests.at(-1)?.at ?? closedAt) > longestSilenceMs;
    await readUntil(look, (isOver) => isOver || isStuck(), Infinity);
  }

  #trayLabelOf(name: string): string {
    return this.#trayLabels.find((label) => label.includes(name)) ?? '';
  }

  #causeMishaps(session: PlannedSession, trayLabel: string) {
    const { name } = session;
    const wake = mishapOf(session, 'wake');
    if (wake?.when === 'idle' && trayLabel.endsWith('a command runs in the background')) {
      this.#project.raise(`${fileOf(name, wake.at)}.fired`);
    }
    const kill = mishapOf(session, 'kill');
    const [toolPid] = kill ? this.#project.linesOf(`${fileOf(name, kill.at)}.pid`) : [];
    if (toolPid && !this.#killed.has(name)) {
      const family = killAgentOf(Number(toolPid), this.#app.process.pid, this.holdfast.scratch);
      this.#killed.set(name, family);
    }
  }

  /** The tray can say “finished” for a moment between two turns, so the last task must also have begun. */
  #isResting({ name, tasks }: PlannedSession, trayLabel: string): boolean {
    const last = this.#model.requests.findLast((request) => request.name === name);
    const hasHadAll = last?.tasks.length >= tasks.length;
    return hasHadAll && /(finished|failed)$/.test(trayLabel);
  }

  /** The user starts Holdfast again, which opens a window in the process that is running. */
  async #reopen(): Promise<View> {
    const opening = this.#app.electron.waitForEvent('window', { timeout: 120_000 });
    await this.holdfast.run().code;
    const view = new View(await opening);
    view.page.setDefaultTimeout(60_000);
    await expect(view.sessions).toHaveCount(this.plan.length);
    return view;
  }

  async #readSessions(view: View): Promise<Evidence['sessions']> {
    const rows = await Promise.all(this.plan.map(({ name }) => readRow(view, name)));
    // The transcript draws only the rows that are near the screen, so the screen must hold them all.
    await view.page.setViewportSize({ width: 1100, height: 3000 });
    const sessions = {};
    for (const [index, planned] of this.plan.entries()) {
      const onDisk = this.#readDisk(planned.name);
      await openSession(view, planned.name);
      // The parts of the page load one by one, so a read that the judge rejects is tried again.
      sessions[planned.name] = await readUntil<SessionEvidence>(
        async () => ({ ...onDisk, shown: { row: rows[index], ...(await readSession(view)) } }),
        (session) => judgeShown(planned, session).length === 0,
        patienceMs,
      );
    }
    await view.page.setViewportSize({ width: 1400, height: 800 });
    return sessions;
  }

  #readDisk(name: string) {
    const project = this.#project;
    const worktree = project.worktreeOf(name);
    const own = (log: string) => project.linesOf(log).filter((line) => line.startsWith(name));
    return {
      requests: this.#model.requests.filter((request) => request.name === name),
      commands: own('commands'),
      // This is read before the test runs the check itself, which would add to the log.
      failures: own('failures'),
      files: project.changesIn(worktree),
      passesCheck: project.passesCheckIn(worktree),
      tray: this.#trayLabelOf(name),
      wasKilled: this.#killed.has(name),
    };
  }

  async #landFinished(view: View, sessions: Evidence['sessions']) {
    const errors = {};
    for (const [name, session] of Object.entries(sessions)) {
      if (showsFinished(session)) {
        await land(view, name).catch((error) => (errors[name] = `${error}`));
      }
    }
    return errors;
  }

  /** Returns the processes that outlive the app. */
  async #quit(): Promise<Process[]> {
    await this.#app.answerDialogs('Stop and quit');
    await this.#app.inMain(({ app }) => void setImmediate(() => app.quit()));
    await this.#app.exited();
    const list = () => listProcesses(this.holdfast.scratch);
    return readUntil(list, (left) => left.length === 0, patienceMs);
  }
}

/** The evidence is also saved among the test's results, for whoever has to explain a finding. */
export async function runNight(
  holdfast: Launcher,
  plan: readonly PlannedSession[],
  sabotage: Sabotage = {},
): Promise<Evidence> {
  const evidence = await new Night(holdfast, plan, sabotage).run();
  fs.writeFileSync(test.info().outputPath('evidence.json'), JSON.stringify(evidence, null, 2));
  return evidence;
}
