import { markerVariable, maxCommandLength, type ProcessInfo } from '../host';
import { parseMacProcesses } from '../systems/mac-processes';
import { parseStat } from '../systems/linux-processes';
import { quoted } from '../shell-quote';

interface ScriptRunner {
  ask(script: string): Promise<string>;
}

const ps = 'ps -A -ww -o pid= -o ppid= -o pgid= -o state= -o lstart= -o command=';

/**
 * Prints `PID/FILE:TEXT` records, each ended by a NUL so that no process can forge one. The marker is the
 * only environment variable that is sent. The fallback for a grep without -z starts several processes per
 * file.
 */
const scanProc = String.raw`
  if [ "$(printf 'a\0b\0' | grep -azc -m 9 '')" = 2 ]; then
    records() { grep -azH -m 100 -e "$@"; }
  else
    records() {
      pattern=$1; shift
      for file; do
        tr '\0\n' '\n ' <"$file" | grep -e "$pattern" | sed "s|^|$file:|" | tr '\n' '\0'
      done
    }
  fi
  records '' [0-9]*/stat
  records '^${markerVariable}=' [0-9]*/environ
  records '' [0-9]*/cmdline
  records '' ./[0-9]*/stat`;

export class RemoteProcessTable {
  constructor(
    private readonly runner: ScriptRunner,
    private readonly procFolder = '/proc',
  ) {}

  async read(): Promise<ProcessInfo[]> {
    const answer = await this.#ask(
      String.raw`printf 'proc\0%s\0%s\0' $$ "$boot"; ${scanProc}`,
      String.raw`printf 'ps\0%s\0' $$; ${ps}; printf '\0'; ${ps} -E`,
    );
    const [source, ownPid, first = '', ...rest] = answer.split('\0');
    const table =
      source === 'proc' ? parseRecords(first, rest) : parseMacProcesses(first, rest[0] ?? '');
    // The scanning shell is always listed, so an empty table means failure, not "all have ended".
    if (table.length === 0) throw new Error('The remote host’s processes could not be listed.');
    return table.filter(({ leader }) => leader !== Number(ownPid));
  }

  async signal(targets: readonly ProcessInfo[], signal: 'SIGTERM' | 'SIGKILL'): Promise<void> {
    const kills = targets.flatMap(({ pid, birth }) => {
      if (birth === null || pid <= 1) return [];
      const expected = quoted(birth.replace(/ +/g, ' '));
      return [`[ "$(birth ${pid})" = ${expected} ] && kill -s ${signal.slice(3)} ${pid}`];
    });
    if (kills.length === 0) return;

    await this.#ask(
      'birth() { stat=$(cat "$1/stat"); set -- ${stat##*) }; echo "$boot/${20}"; }',
      'birth() { echo $(ps -o lstart= -p "$1"); }',
      kills.join('\n'),
    );
  }

  #ask(withProc: string, withPs: string, then = ''): Promise<string> {
    return this.runner.ask(`export LC_ALL=C TZ=UTC
      if cd ${quoted(this.procFolder)} && [ -r self/stat ]; then
        read -r boot <sys/kernel/random/boot_id
        ${withProc}
      else
        ${withPs}
      fi
      ${then}`);
  }
}

function parseRecords(bootId: string, records: readonly string[]): ProcessInfo[] {
  const files = new Map<string, string[]>();
  for (const record of records) {
    const colon = record.indexOf(':');
    const file = record.slice(0, colon);
    files.set(file, [...(files.get(file) ?? []), record.slice(colon + 1)]);
  }

  return [...files].flatMap(([file, [text = '']]) => {
    const stat = /^\d+\/stat$/.test(file) ? parseStat(text, bootId) : null;
    if (!stat) return [];
    // If the pid was reused during the scan, the environment may belong to the new process.
    const later = parseStat(files.get(`./${file}`)?.[0] ?? '', bootId);
    if (later && later.birth !== stat.birth) return [];

    const marker = files.get(`${stat.pid}/environ`)?.[0]?.slice(markerVariable.length + 1) ?? null;
    const command = files.get(`${stat.pid}/cmdline`)?.join(' ').trim().slice(0, maxCommandLength);
    // Prefer the second reading, because a process may have changed session before it got its marker.
    return [{ ...(later ?? stat), marker, command: command || stat.command }];
  });
}
