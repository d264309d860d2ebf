import { randomUUID } from 'node:crypto';
import os from 'node:os';
import { spawn, type IPty } from 'node-pty';
import type { Exit } from '../../hosts/host';
import type { Spawn } from './messages';
import type { Screen } from './screen';

const exitReportCode = 7701;

/**
 * Runs a command, reports its exit code through the tty, and then keeps the tty open. node-pty 1.2.0-beta.19
 * drops whatever is still unread shortly after the tty's first process exits, and that is where a failed
 * command says why. The report arrives in order, after all of the output. GPG_TTY tells gpg where to ask
 * for a passphrase.
 */
const reportingScript = String.raw`token=$1; shift
trap : INT QUIT TERM
GPG_TTY=$(tty) "$@"
printf '\033]${exitReportCode};%s %s\007' "$token" $?
while read -r _; do :; done`;

export interface PtyListener {
  started(pid: number): void;
  output(text: string): void;
  /** Called once, after the last output. */
  exited(exit: Exit): void;
}

/** Starts a program in a new pseudo-terminal. `listener.output` must write the output to `screen`. */
export function startPty({ program, heading }: Spawn, screen: Screen, listener: PtyListener): IPty {
  const token = randomUUID();
  const isWrapped = heading !== null && process.platform !== 'win32';
  const [file, args] = isWrapped
    ? ['/bin/sh', ['-c', reportingScript, 'sh', token, program.command, ...program.args]]
    : [program.command, [...program.args]];
  // Without `useConptyDll`, `kill()` on Windows forks Node, which the packaged app forbids.
  const options = { ...screen.size, cwd: program.cwd, env: program.env, useConptyDll: true };
  const pty = spawn(file, args, options);

  let reportedCode: number | undefined;
  const reports = screen.terminal.parser.registerOscHandler(exitReportCode, (report) => {
    if (!report.startsWith(token)) return true;
    reportedCode = Number(report.slice(token.length));
    pty.kill('SIGKILL');
    return true;
  });

  // On Windows the pid is 0 until ConPTY has connected, which it has by the first output.
  let hasPid = false;
  const reportPid = (): void => {
    if (!hasPid && pty.pid > 0) listener.started(pty.pid);
    hasPid = pty.pid > 0;
  };
  reportPid();
  pty.onData((text) => {
    reportPid();
    listener.output(text);
  });
  pty.onExit(({ exitCode, signal }) => {
    reports.dispose();
    const [name] = Object.entries(os.constants.signals).find(([, code]) => code === signal) ?? [];
    if (reportedCode !== undefined) listener.exited({ code: reportedCode, signal: null });
    else listener.exited(name ? { code: null, signal: name } : { code: exitCode, signal: null });
  });
  return pty;
}
