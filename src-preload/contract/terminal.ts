/** A tab runs the user's shell, one of the project's Run commands, or one other program that needs a tty. */
export type TerminalKind = 'shell' | 'run' | 'command';

export type TerminalState =
  /** A shell tab of an earlier launch. Its new shell starts when the tab is first shown. */
  | { readonly phase: 'restored' | 'starting' | 'running' }
  /** `reason` is a sentence for the user. */
  | { readonly phase: 'ended'; readonly reason: string; readonly hasFailed: boolean };

export interface TerminalTab {
  readonly id: string;
  /** See `folderIdOf`. */
  readonly folderId: string;
  readonly kind: TerminalKind;
  /** The shell's foreground program, the Run command's name, or the command line. */
  readonly name: string;
  readonly state: TerminalState;
  /** The command lines of the programs that run in the tab, apart from its shell. */
  readonly programs: readonly string[];
  readonly ports: readonly number[];
  /** Goes up when the tab's screen is lost, which tells a page to connect again. */
  readonly generation: number;
}

export interface TerminalLayout {
  readonly height: number;
  /** The tab that is shown, for each folder whose terminal is open. */
  readonly shown: Readonly<Record<string, string>>;
}

export const initialTerminalLayout: TerminalLayout = { height: 260, shown: {} };

export const scrollbackLines = 10_000;
/** A screen has at most this many rows, and this many columns. */
export const mostCells = 2000;

export function isLive({ state }: Pick<TerminalTab, 'state'>): boolean {
  return state.phase === 'starting' || state.phase === 'running';
}

/** A command that a project declares, such as a script in its `package.json`. */
export interface ProjectScript {
  readonly name: string;
  readonly line: string;
  /** What the script does, as the project wrote it. */
  readonly detail: string | null;
}

export interface ScreenSize {
  readonly cols: number;
  readonly rows: number;
}

/** Colours as `#rrggbb`, for programs that ask whether the terminal is light or dark. */
export interface ScreenColors {
  readonly foreground: string;
  readonly background: string;
}

/** What a page sends to a terminal. These messages go straight to the terminals' process. */
export type ViewMessage =
  /** `binary` has one byte in each character. Only old mouse reports need it. */
  | { readonly type: 'input' | 'binary'; readonly text: string }
  /** The page has parsed this many more characters of output. */
  | { readonly type: 'parsed'; readonly length: number }
  | ({ readonly type: 'resize' } & ScreenSize)
  | ({ readonly type: 'colors' } & ScreenColors);

/** The first message to a page is a `size`, and the second is an `output` that draws the whole screen. */
export type ScreenMessage =
  { readonly type: 'output'; readonly text: string } | ({ readonly type: 'size' } & ScreenSize);

export interface TerminalLink {
  readonly send: (message: ViewMessage) => void;
  readonly close: () => void;
}
