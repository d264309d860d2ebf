import { setTimeout as delay } from 'node:timers/promises';
import type { HostFolder } from '../hosts/host';
import { git, type GitOptions } from './git';

/** How long a fetch may delay something that the user is waiting for. */
const fetchWaitMs = 2000;

/** These settings make git, ssh and credential helpers fail instead of asking for anything. */
const withoutPrompts = {
  env: {
    GIT_ALLOW_PROTOCOL: 'file:git:http:https:ssh',
    GIT_TERMINAL_PROMPT: '0',
    GIT_ASKPASS: '',
    SSH_ASKPASS_REQUIRE: 'never',
    GCM_INTERACTIVE: 'never',
  },
  config: ['credential.interactive=false'],
  accepts: () => true,
} satisfies GitOptions;

const running = new Map<string, Promise<boolean>>();

/** Splits `refs/remotes/origin/main`. A remote's name may have a slash, so the branch's name is needed. */
export function remoteIn(trackingRef: string, branch: string): string {
  return trackingRef.slice('refs/remotes/'.length, -branch.length - 1);
}

/** Moves one remote-tracking ref, and nothing else. Returns false if that fails, as when offline. */
export function fetchBranch(folder: HostFolder, remote: string, branch: string): Promise<boolean> {
  const key = [folder.host.id, folder.cwd, remote, branch].join('\0');
  const only = [
    '--refmap=',
    '--no-tags',
    '--no-prune',
    '--no-recurse-submodules',
    '--no-write-fetch-head',
    '--no-auto-gc',
  ];
  const args = [
    'fetch',
    '--quiet',
    ...only,
    '--',
    remote,
    `+refs/heads/${branch}:refs/remotes/${remote}/${branch}`,
  ];
  const fetching =
    running.get(key) ??
    git(folder, args, { ...withoutPrompts, deadlineMs: 120_000 })
      .then(
        ({ code }) => code === 0,
        () => false,
      )
      .finally(() => running.delete(key));
  running.set(key, fetching);
  return fetching;
}

/** Like `fetchBranch`, but stops waiting after `waitMs`. The fetch then goes on by itself. */
export function fetchBriefly(
  folder: HostFolder,
  remote: string,
  branch: string,
  waitMs = fetchWaitMs,
): Promise<boolean> {
  return Promise.race([fetchBranch(folder, remote, branch), delay(waitMs, false, { ref: false })]);
}

/** Asks a remote for its branches' names. Returns none if the remote does not answer soon. */
export async function listRemoteBranches(folder: HostFolder, remote: string): Promise<string[]> {
  const options = { ...withoutPrompts, deadlineMs: fetchWaitMs };
  const listed = await git(folder, ['ls-remote', '--heads', '--', remote], options).catch(
    () => null,
  );
  return [...String(listed?.output).matchAll(/\trefs\/heads\/(.+)/g)].flatMap(
    ([, name]) => name ?? [],
  );
}
