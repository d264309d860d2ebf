// The night's git repository, its check and its remote, and what can be read from them on disk.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { sh } from '../../testing/folders';
import { identity, pushAll } from '../../testing/review';
import type { Scratch } from '../../testing/scratch';

export const untilExists = (file: string) => `until test -e ${file}; do sleep 0.3; done`;

const lines = (text: string) => text.split('\n').filter(Boolean);

/**
 * The check fails while any file is rotten. A task can arm it to end that task's background command,
 * and it then hangs, so that the agent is certain to wake up while the check still runs.
 */
const checkScript = (signals: string) => `
for file in *; do
  if test -e ${signals}/$file.armed; then
    mv ${signals}/$file.armed ${signals}/$file.fired
    exec sleep 3600
  fi
done
if ls | grep rotten >> ${signals}/failures; then
  echo "A file is rotten."
  exit 1
fi
`;

export class Project {
  /** A folder outside the repository, where commands leave their logs and wait for each other. */
  readonly #signals: string;

  constructor(private readonly scratch: Scratch) {
    this.#signals = scratch.folder('signals');
    scratch.write('orchard/check.sh', checkScript(this.#signals));
    sh(scratch, `${identity}; ${pushAll}; git clone -q ../origin ../colleague`);
  }

  /** The set-up command keeps every message in its queue until the window has closed. */
  get settings() {
    const setup = untilExists(this.signal('closed'));
    return { worktree: true, setup, check: 'sh check.sh', checkAfterTurn: true, fixAttempts: 2 };
  }

  signal(name: string): string {
    return path.join(this.#signals, name);
  }

  raise(name: string): void {
    fs.writeFileSync(this.signal(name), '');
  }

  linesOf(name: string): string[] {
    return fs.existsSync(this.signal(name))
      ? lines(fs.readFileSync(this.signal(name), 'utf8'))
      : [];
  }

  /** Returns the commit that the remote's main then has. */
  pushAsColleague(file: string): string {
    const script = `cd ../colleague; echo ${file} > ${file}; git add -A; git commit -qm 'Add ${file}'
      git push -q; git -C ../origin rev-parse main`;
    return sh(this.scratch, script).trim();
  }

  worktreeOf(name: string): string {
    const folders = lines(sh(this.scratch, `git worktree list --porcelain | grep '^worktree '`));
    return folders.find((line) => line.includes(name)).slice('worktree '.length);
  }

  /** The files that differ from the folder's last commit, with their contents. */
  changesIn(folder: string): Record<string, string> {
    const names = lines(sh(this.scratch, 'git ls-files --modified --others', folder));
    const read = (file: string) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');
    return Object.fromEntries(names.map((name) => [name, read(path.join(folder, name))]));
  }

  passesCheckIn(folder: string): boolean {
    const options = { cwd: folder, env: this.scratch.environment, timeout: 30_000 };
    return spawnSync('sh', ['check.sh'], options).status === 0;
  }

  readMain() {
    const { project } = this.scratch;
    return {
      files: lines(sh(this.scratch, 'git ls-tree --name-only main')),
      commits: lines(sh(this.scratch, 'git rev-list main')),
      uncommitted: Object.keys(this.changesIn(project)),
      passesCheck: this.passesCheckIn(project),
    };
  }
}
