// Chooses the commit that a new worktree starts from.
import { counted } from '#contract/amounts';
import { readBaseAndRefs } from '../../git/base-branch';
import { readConfig } from '../../git/branch';
import { fetchBriefly, remoteIn } from '../../git/fetch';
import { countCommits, isAncestor } from '../../git/history';
import { resolved, type SourceRepository } from '../../git/worktrees';
import type { HostFolder } from '../../hosts/host';
import type { Worktree } from '../../sessions/worktree-records';
import { uncommittedToCopy, unsuitable } from './worktree-choices';

export interface Start {
  readonly origin: NonNullable<Worktree['origin']>;
  /** A notice for the user if their local branch is behind its remote. */
  readonly note?: string;
}

/** The first fetch of a branch gets a long timeout, because there is no local copy to fall back on. */
const firstFetchWaitMs = 120_000;

export async function chooseStart(
  source: SourceRepository,
  { plan }: Worktree,
  fetches: boolean,
): Promise<Start> {
  const { top, subfolder } = source;
  const name = plan.from ?? source.branch;
  const start =
    plan.remote && name
      ? await fromRemote(top, plan.remote, name)
      : await fromLocal(source, name, fetches, plan.takesUncommitted);
  if (subfolder && !(await resolved(top, `${start.origin.commit}:${subfolder}`))) {
    throw unsuitable(`The branch ${name} has no folder ${subfolder}.`);
  }
  return start;
}

async function fromRemote(top: HostFolder, remote: string, branch: string): Promise<Start> {
  const ref = `refs/remotes/${remote}/${branch}`;
  const isKnown = (await readConfig(top)).has(`remote.${remote}.url`);
  if (isKnown) {
    await fetchBriefly(
      top,
      remote,
      branch,
      (await resolved(top, ref)) ? undefined : firstFetchWaitMs,
    );
  }
  const commit = await resolved(top, ref);
  if (!commit) throw unsuitable(`The branch ${remote}/${branch} could not be fetched.`);
  return { origin: { commit, branch } };
}

/** Takes the newer of the local branch and its fetched copy, if one of them contains the other. */
async function fromLocal(
  source: SourceRepository,
  branch: string | null,
  fetches: boolean,
  takesUncommitted: boolean,
): Promise<Start> {
  const { top } = source;
  const commit = branch === null ? source.head : await resolved(top, `refs/heads/${branch}`);
  if (!commit) throw unsuitable(`The branch ${branch} no longer exists.`);
  const local = { origin: { commit, branch } };
  const base = branch && (await readBaseAndRefs(top, null, await readConfig(top), branch)).base;
  const ref = base && base.refs.find((one) => one.startsWith('refs/remotes/'));
  if (!branch || !ref) return local;

  const remote = remoteIn(ref, branch);
  if (fetches) await fetchBriefly(top, remote, branch);
  const fetched = await resolved(top, ref);
  const count = fetched ? await countCommits(top, fetched, [commit]) : 0;
  if (!fetched || count === 0) return local;
  const news = counted(count, 'commit');
  const fits =
    (await isAncestor(top, commit, fetched)) &&
    (!takesUncommitted || (await uncommittedToCopy(source, fetched).then(Boolean, () => false)));
  return fits
    ? {
        origin: { commit: fetched, branch },
        note: `This worktree starts from ${remote}/${branch}, which is ${news} ahead of your ${branch}.`,
      }
    : {
        ...local,
        note: `This worktree starts from your ${branch}, which lacks ${news} of ${remote}/${branch}. Update branch brings them in.`,
      };
}
