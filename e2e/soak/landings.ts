// Update and Merge in a worktree, the trap that holds git in the middle of one, and their rules.
import fs from 'node:fs';
import { expect } from '../support/app';
import { sh } from '../../testing/folders';
import type { Random } from '../../testing/random';
import type { Scratch } from '../../testing/scratch';
import { click, confirm, fromPalette, soon } from './controls';
import type { Subject } from './subject';

const fileCount = 3;

/**
 * Git ends sooner than a kill can reach it. So this script, as a smudge filter and as a hook, makes git wait
 * at the place that the file `trap` names: before it writes one of the files, or while it moves the branch.
 */
const trapScript = `#!/bin/sh
if [ -e ~/trap ] && [ "$(cat ~/trap)" = "\${1##*/}" ]; then
  case $1 in landed/*) ;; *) grep -q refs/heads/ || exit 0;; esac
  mv ~/trap ~/sprung && exec sleep 600
fi
case $1 in landed/*) cat;; esac
`;
const places = [...Array(fileCount).keys(), 'prepared', 'committed'];

export class Landings {
  readonly counts = { updates: 0, merges: 0, landingsContinued: 0, landingsAborted: 0 };
  readonly #commits: string[] = [];
  /** The Update or Merge that the user has asked for, until it has been judged. */
  #asked;

  constructor(
    private readonly scratch: Scratch,
    private readonly random: Random,
  ) {
    const hook = scratch.write('orchard/.git/hooks/reference-transaction', trapScript);
    fs.chmodSync(hook, 0o755);
    scratch.write('orchard/.git/info/attributes', 'landed/** filter=trap\n');
    sh(scratch, `git config filter.trap.smudge '${hook} %f'; git config filter.trap.clean cat`);
  }

  get isGitTrapped(): boolean {
    return fs.existsSync(`${this.scratch.home}/sprung`);
  }

  /** Makes a commit on each side, as from the user's own terminal. Returns false if there is nothing to land. */
  async prepare(subject: Subject, kind: 'update' | 'merge'): Promise<boolean> {
    const { project } = this.scratch;
    const { path: worktree = project, draftId } = (await subject.shownFolder()) ?? {};
    if (worktree === project || !fs.existsSync(worktree)) return false;
    const [theirs, ours] = [project, worktree].map((folder) => this.#commitIn(folder));
    const standing = await subject.request('readStanding', { draftId });
    // The notes would get conflict markers. The commit cuts cover an Update with conflicts.
    if (!standing?.incoming || standing.incoming.conflicts.length > 0) return false;

    const [checkout, incoming] = kind === 'update' ? [worktree, theirs] : [project, ours];
    const from = this.#head(checkout);
    this.#asked = { kind, draftId, checkout, from, incoming };
    return true;
  }

  setTrap() {
    this.scratch.write('home/trap', String(this.random.pick(places)));
  }

  async start(subject: Subject) {
    if (this.#asked.kind === 'merge') {
      if (await fromPalette(subject, 'Merge')) await confirm(subject, '^Merge$');
    } else if (await fromPalette(subject, 'Update branch')) {
      const { checkout, from } = this.#asked;
      const hasBegun = async () => this.isGitTrapped || this.#head(checkout) !== from;
      await soon(async () => (await click(subject, 'button', '^Update without')) || hasBegun(), 50);
    }
  }

  /** Judges the last Update or Merge, and has the user continue or abort it if it was cut short. */
  async finish(subject: Subject, settled: () => Promise<void>) {
    for (const name of ['trap', 'sprung']) {
      fs.rmSync(`${this.scratch.home}/${name}`, { force: true });
    }
    if (!this.#asked) return;
    const { kind, draftId, checkout, from, incoming } = this.#asked;
    this.#asked = undefined;
    const offer = async () => (await subject.request('readStanding', { draftId })).unfinished;
    const hasLanded = () => sh(this.scratch, 'git rev-list HEAD', checkout).includes(incoming.id);

    await settled();
    const unfinished = await offer();
    if (unfinished) {
      const way = this.random.pick(['continue', 'abort']);
      const hadLanded = hasLanded();
      const requestId = crypto.randomUUID();
      await subject.request('finishLanding', { requestId, draftId, token: unfinished.token, way });
      await settled();
      expect([await offer(), hasLanded()], `A cut ${kind} can be finished with ${way}`).toEqual([
        null,
        hadLanded || way === 'continue',
      ]);
      this.counts[way === 'continue' ? 'landingsContinued' : 'landingsAborted']++;
    }

    const status = sh(this.scratch, `git status --short -- ${incoming.folder}`, checkout);
    expect(status, `A cut ${kind} is complete, not begun, or offered for finishing`).toBe('');
    if (hasLanded()) this.counts[`${kind}s`]++;
    else expect(this.#head(checkout), 'A branch that got nothing has not moved').toBe(from);
  }

  check() {
    const reachable = sh(this.scratch, 'git rev-list --branches');
    const lost = this.#commits.filter((id) => !reachable.includes(id));
    expect(lost, 'An Update or a Merge loses no commit').toEqual([]);
  }

  #commitIn(checkout: string) {
    const folder = `landed/${this.#commits.length}`;
    const script = `mkdir -p ${folder}; for n in $(seq 0 ${fileCount - 1}); do echo ${folder} $n > ${folder}/$n; done
      git add ${folder}; git commit -qm 'Add ${folder}' -- ${folder}`;
    sh(this.scratch, script, checkout);
    this.#commits.push(this.#head(checkout));
    return { id: this.#commits.at(-1), folder };
  }

  #head(checkout: string): string {
    return sh(this.scratch, 'git rev-parse HEAD', checkout).trim();
  }
}
