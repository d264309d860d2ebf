import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { promisify } from 'node:util';

/** An X server with a window manager, and real input on it. Tests never touch the user's own. */
export class Display {
  name = '';
  #children: ChildProcess[] = [];

  static async start() {
    const display = new Display();
    const args = ['-displayfd', '1', '-screen', '0', '1600x1000x24', '-nolisten', 'tcp'];
    const [number] = await once(display.#spawn('Xvfb', args).stdout, 'data');
    display.name = `:${String(number).trim()}`;
    await once(display.#spawn('openbox', ['--startup', 'echo ready']).stdout, 'data');
    return display;
  }

  async xdotool(...args: (string | number)[]) {
    const { stdout } = await promisify(execFile)('xdotool', args.map(String), {
      env: this.#environment,
    });
    return stdout.trim();
  }

  /** Offers one thing in several forms, as applications do. Each value is a file with that form. */
  async copy(forms: Record<string, string>) {
    await once(this.#gtk('copy', JSON.stringify(forms)).stdout, 'data');
  }

  /** Saves the screen, with native views that a page's own screenshot lacks. Returns a point's colour. */
  async capture(file: string, [x, y] = [0, 0]) {
    const args = [path.join(import.meta.dirname, 'programs/screen.py'), file, String(x), String(y)];
    const env = this.#environment;
    return (await promisify(execFile)('/usr/bin/python3', args, { env })).stdout.trim();
  }

  async readClipboard() {
    const args = ['-selection', 'clipboard', '-o'];
    return (await promisify(execFile)('xclip', args, { env: this.#environment })).stdout;
  }

  /** Drags files from a small window of its own, and holds them over a point of the screen. */
  async drag(files: string[], to: { x: number; y: number }) {
    const source = this.#gtk('drag', JSON.stringify(files));
    const [place] = await once(source.stdout, 'data');
    const [x, y] = String(place).split(' ').map(Number);
    await this.xdotool('mousemove', '--sync', x, y, 'mousedown', 1);
    const began = once(source.stdout, 'data');
    for (let step = 1; step <= 12; step++) {
      const along = (from: number, end: number) => Math.round(from + ((end - from) * step) / 12);
      await this.xdotool('mousemove', '--sync', along(x, to.x), along(y, to.y));
      if (step === 2) await began;
    }
    let wiggle = 0;
    return {
      nudge: () => this.xdotool('mousemove', '--sync', to.x + (++wiggle % 2) * 2 + 1, to.y),
      drop: () => this.xdotool('mouseup', 1),
      source,
    };
  }

  stop() {
    for (const child of this.#children.toReversed()) child.kill();
  }

  get #environment() {
    return { PATH: process.env.PATH, DISPLAY: this.name, NO_AT_BRIDGE: '1', LANG: 'C.UTF-8' };
  }

  #gtk(...args: string[]) {
    return this.#spawn('/usr/bin/python3', [
      path.join(import.meta.dirname, 'programs/gtk-source.py'),
      ...args,
    ]);
  }

  #spawn(command: string, args: string[]) {
    const child = spawn(command, args, {
      env: this.#environment,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    this.#children.push(child);
    return child;
  }
}
