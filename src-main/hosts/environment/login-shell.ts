import type { Readable } from 'node:stream';
import { Frames } from '../frames';
import { markerVariable } from '../host';
import { quoted } from '../shell-quote';
import { without, type Environment } from './variables';

export interface RunningScript {
  readonly stdout: Readable;
  /** Rejects if the connection to the host is lost. */
  readonly ended: Promise<unknown>;
  readonly hangUp: () => void;
}

export type StartScript = (script: string) => Promise<RunningScript>;

const defaultTimeoutMs = 20_000;

/** These variables come from the probing shell or from awk, not from the user's profile. */
const incidental = new RegExp(
  `^(_|(OLD)?PWD|SHLVL|(SHELL|BASH)OPTS|AWK(LIB)?PATH|hf_report|${markerVariable})$`,
);

/** This command has the same meaning in every shell, including fish and csh. */
const line = quoted(`exec /bin/sh -c 'eval "$hf_report"'`);

/** csh and tcsh accept `-l` only as their sole flag, so they get the command on stdin. */
const interactive = `case \${SHELL##*/} in
  csh|tcsh) echo ${line} | "$SHELL" -l ;;
  *) exec "$SHELL" -i -l -c ${line} ;;
esac`;

/**
 * Reads the environment of the user's login shell in a folder. Tries an interactive shell first, because
 * version managers load there, then a non-interactive one in case the profile needs a terminal.
 */
export async function readLogin(
  start: StartScript,
  folder: string | undefined,
  report: (problem: string) => void,
  timeoutMs = defaultTimeoutMs,
): Promise<Environment | null> {
  const entry = `${folder ? `cd ${quoted(folder)} || exit` : 'cd'}; SHELL=\${SHELL:-/bin/sh}`;
  const first = await ask(start, `${entry}\n${interactive}`, timeoutMs);
  if (typeof first === 'object') return first;

  const second = await ask(start, `${entry}; exec "$SHELL" -l -c ${line}`, timeoutMs / 4);
  const isRead = typeof second === 'object';
  if (first === 'hung' || !isRead) {
    const why = first === 'hung' ? `did not finish within ${timeoutMs / 1000} s` : 'ended early';
    report(
      `Your shell’s profile ${why}, so agents and commands may lack its PATH and variables. Fix the profile, then choose Look again in the Agent picker.`,
    );
  }
  return isRead ? second : null;
}

async function ask(
  start: StartScript,
  script: string,
  timeoutMs: number,
): Promise<Environment | 'hung' | 'ended'> {
  const frames = new Frames();
  const program = 'BEGIN { for (name in ENVIRON) printf "%s=%s%s", name, ENVIRON[name], ARGV[1] }';
  const listing = `command -p awk ${quoted(program)} "$(${frames.tell('next')}; echo .)"`;
  const report = `${frames.tell('begin')}; printf .; ${listing}; ${frames.tell('end')}`;
  const { stdout, ended, hangUp } = await start(
    `hf_report=${quoted(report)}; export hf_report\n${script}`,
  );

  const { promise, resolve } = Promise.withResolvers<Environment | 'hung'>();
  const chunks: Buffer[] = [];
  const variables: Record<string, string> = {};
  const onNote = (note: string): void => {
    const [, name, value = ''] =
      /^\.(\w+)=(.*)$/s.exec(String(Buffer.concat(chunks.splice(0)))) ?? [];
    if (note === 'next' && name) variables[name] = value;
    if (note === 'end') resolve(without(variables, (one) => incidental.test(one)));
  };
  stdout.on(
    'data',
    frames.reader((bytes) => chunks.push(bytes), onNote),
  );

  const timer = setTimeout(resolve, timeoutMs, 'hung');
  const answer = await Promise.race([promise, ended.then(() => 'ended' as const)]).finally(() =>
    clearTimeout(timer),
  );
  if (answer === 'hung') hangUp();
  return answer;
}
