import type { Environment } from '../hosts/environment/variables';

/** The variables that describe the terminal from which Holdfast was started, if there was one. */
const parentTerminalVariables =
  `TMUX TMUX_PANE STY WINDOW WINDOWID TERMCAP COLUMNS LINES TERM_PROGRAM_VERSION
  TERM_SESSION_ID ITERM_SESSION_ID VTE_VERSION KITTY_WINDOW_ID WT_SESSION ZELLIJ`.split(/\s+/);

/** What every program in one of Holdfast's terminals gets. An undefined value removes the variable. */
export const terminalVariables: Environment = {
  ...Object.fromEntries(parentTerminalVariables.map((name) => [name, undefined])),
  TERM: 'xterm-256color',
  COLORTERM: 'truecolor',
  TERM_PROGRAM: 'Holdfast',
};
