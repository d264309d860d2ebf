import type { Exit, TerminalProgram } from '../../hosts/host';

/** The part of Electron's `MessagePortMain` that the terminals use. */
export interface Port {
  on(event: 'message', listener: (event: PortEvent) => void): unknown;
  on(event: 'close', listener: () => void): unknown;
  postMessage(message: unknown): void;
  start(): void;
  close(): void;
}

export interface PortEvent {
  readonly data: unknown;
  readonly ports: readonly Port[];
}

/** What the main process asks of the terminals' process. */
export type Order = { readonly id: string } & (
  | { readonly type: 'create'; readonly text: string }
  /** Comes with the port of a page that wants to show the terminal. */
  | { readonly type: 'attach' }
  | ({ readonly type: 'spawn' } & Spawn)
  /** `interrupt` presses Ctrl+C. `hang-up` closes the tty, as closing a terminal's window does. */
  | { readonly type: 'interrupt' | 'hang-up' | 'dispose' }
);

export interface Spawn {
  readonly program: TerminalProgram;
  /** The command line to show above the output. Null for a shell. */
  readonly heading: string | null;
}

export type Report = { readonly id: string } & (
  | { readonly type: 'started'; readonly pid: number }
  | { readonly type: 'failed'; readonly message: string }
  /** All of the program's output is on the screen by now. */
  | { readonly type: 'exited'; readonly exit: Exit }
  /** The last lines on the screen. They are reported shortly after any output, and before `exited`. */
  | { readonly type: 'text'; readonly text: string; readonly foreground: string | undefined }
);
