import fs from 'node:fs';
import path from 'node:path';
import { test as base, expect, type App } from '../../support/app';
import { isAlive, type Scratch } from '../../../testing/scratch';
import { configurations, type AgentId } from './configurations';
import { installAgent } from './install-agent';
import { mcpServerSource } from './mcp-server';
import { ModelServer, type ToolCall } from './model-server';

function commandLineOf(pid: number): string {
  try {
    return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
  } catch {
    return '';
  }
}

/** An installed agent with a model behind it, and the steps that tests take with it in the app. */
export class RealAgent {
  readonly configuration;
  readonly #mcpPids: string;

  constructor(
    id: AgentId,
    private readonly scratch: Scratch,
    private readonly model: ModelServer,
    moreSettings = {},
  ) {
    this.configuration = configurations[id];
    installAgent(id, scratch.home, model.origin);
    this.#mcpPids = scratch.write('mcp.pids', '');
    const args = [scratch.write('mcp.cjs', mcpServerSource), this.#mcpPids];
    // The settings name no agent, so the app has to find this one.
    const settings = { mcpServers: { idle: { command: process.execPath, args } }, ...moreSettings };
    fs.writeFileSync(path.join(scratch.data, 'settings.json'), JSON.stringify(settings));
  }

  /** The pids of the agent, its helpers and its MCP server, once all of them run. */
  async pids(): Promise<number[]> {
    const { processes, startsMcpServers } = this.configuration;
    const find = () => {
      const running = this.scratch.processes();
      const own = processes.map((line) => running.find((pid) => line.test(commandLineOf(pid))));
      const servers = fs.readFileSync(this.#mcpPids, 'utf8').trim().split('\n').map(Number);
      return startsMcpServers ? [...own, servers.find(isAlive)] : own;
    };
    await expect.poll(find).not.toContain(undefined);
    return find();
  }

  async reply(app: App, message: string, reply: string) {
    this.model.on(message, { say: reply });
    await app.send(message);
    await expect(app.transcript).toContainText(reply);
    await expect(app.status).toHaveText('Idle');
  }

  /** Has the model call a tool that the agent does not ask about. */
  async call(app: App, message: string, call: ToolCall) {
    this.model.on(message, call);
    await app.send(message);
    await this.finish(app, message);
  }

  /** Waits for the end of a turn in which the model called a tool. */
  async finish(app: App, message: string) {
    await expect(app.transcript).toContainText(`Finished: ${message}`);
    await expect(app.status).toHaveText('Idle');
  }

  /** Starts a reply that does not end, and watches it grow. */
  async stream(app: App, message: string, opening: string) {
    this.model.on(message, { stream: opening });
    await app.send(message);
    const reply = app.transcript.getByRole('article').filter({ hasText: opening });
    await expect(reply).toContainText('word1');
    const { length } = await reply.innerText();
    await expect.poll(async () => (await reply.innerText()).length).toBeGreaterThan(length);
    await expect(app.status).toHaveText('Running');
  }

  /** Has the model call for a command. An agent that asks is left waiting at its card. */
  async propose(app: App, message: string, command: string) {
    this.model.on(message, this.configuration.shell(command));
    await app.send(message);
    if (!this.configuration.allow) return;
    await expect(app.permission.getByText(command, { exact: true }).last()).toBeVisible();
    await expect(app.status).toHaveText('Waiting for you');
  }

  async run(app: App, message: string, command: string) {
    await this.propose(app, message, command);
    await this.allow(app);
  }

  async allow(app: App) {
    const { allow } = this.configuration;
    if (allow) await app.permission.getByRole('button', { name: allow, exact: true }).click();
  }

  /** Returns the pids of the tool and of its detached child, once both run. */
  async runStubbornTool(app: App, message: string, name: string): Promise<number[]> {
    await this.run(app, message, this.scratch.stubbornTool(name));
    const pids = () => [`${name}.pid`, `${name}-child.pid`].map((file) => this.scratch.pidIn(file));
    await expect.poll(() => pids().map(isAlive)).toEqual([true, true]);
    return pids();
  }

  /** Clicks Stop, and prints how long the page took to say Stopped, by the page's own clock. */
  async stop(app: App, situation: string) {
    const watch = await app.status.evaluateHandle((status) => {
      let clicked = 0;
      addEventListener('click', (event) => (clicked = event.timeStamp), { capture: true });
      const elapsed = new Promise<number>((resolve) => {
        new MutationObserver(() => {
          if (status.textContent === 'Stopped') resolve(performance.now() - clicked);
        }).observe(status, { subtree: true, childList: true, characterData: true });
      });
      return { elapsed };
    });
    await app.button('Stop').click();
    await expect(app.status).toHaveText('Stopped');
    const elapsed = Math.round(await watch.evaluate((watching) => watching.elapsed));
    console.log(`${this.configuration.name}: Stop ${situation} took ${elapsed} ms`);
  }

  /**
   * The model was given these turns as turns. Had the agent lost its session, they would be
   * missing, or quoted in the user's message by Holdfast.
   */
  expectHistory(message: string, earlier: { user: string[]; assistant: string[] }) {
    const request = this.model.request(message);
    for (const text of earlier.user) expect(request.user).toContain(text);
    for (const text of earlier.assistant) expect(request.assistant).toContain(text);
    expect(request.user).not.toContain('This is the session so far');
  }
}

export const test = base.extend<{
  model: ModelServer;
  install: (id: AgentId, settings?: object) => RealAgent;
}>({
  model: async ({}, use) => {
    const model = await ModelServer.start();
    await use(model);
    await model.stop();
  },
  install: ({ scratch, model }, use) =>
    use((id, settings) => new RealAgent(id, scratch, model, settings)),
});

export { expect };
