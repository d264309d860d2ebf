import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { chromium } from '@playwright/test';
import { View } from './app';

/**
 * An installed Holdfast, started as a shell would start it. Playwright's Electron launcher needs
 * Node's inspector, which the fuses remove, so the page is reached by Chromium's debugging port.
 */
export class Command {
  readonly process;
  readonly ended;
  stdout = '';
  stderr = '';

  constructor(program: string, args: string[], options: SpawnOptions) {
    this.process = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
    this.process.stdout.on('data', (text) => (this.stdout += text));
    this.process.stderr.on('data', (text) => (this.stderr += text));
    this.ended = once(this.process, 'close').then(([code, signal]) => ({ code, signal }));
  }

  static async open(program: string, args: string[], options: SpawnOptions) {
    const command = new Command(program, ['--remote-debugging-port=0', ...args], options);
    const browser = await chromium.connectOverCDP(await command.#debuggingAddress());
    const [context] = browser.contexts();
    const view = new View(context.pages()[0] ?? (await context.waitForEvent('page')));
    await view.message.waitFor();
    return { command, view };
  }

  #debuggingAddress() {
    return new Promise<string>((resolve, reject) => {
      this.process.stderr.on('data', () => {
        const [, address] = /DevTools listening on (\S+)\n/.exec(this.stderr) ?? [];
        if (address) resolve(address);
      });
      this.ended.then(() => reject(new Error(`It ended early:\n${this.stderr}`)), reject);
    });
  }
}
