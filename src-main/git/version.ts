import type { Host } from '../hosts/host';

/** The oldest supported git, which is the version that Ubuntu 22.04 ships. */
const least = { major: 2, minor: 34 };

export class GitTooOldError extends Error {}

export type GitVersion = typeof least;

const versions = new WeakMap<Host, Promise<GitVersion>>();

export function isAtLeast({ major, minor }: GitVersion, wanted: GitVersion): boolean {
  return major > wanted.major || (major === wanted.major && minor >= wanted.minor);
}

/** Returns the version of a host's git, and throws if it is too old. Only a supported version is cached. */
export function checkedVersion(host: Host, ask: () => Promise<string>): Promise<GitVersion> {
  const known = versions.get(host);
  if (known) return known;
  const checking = ask().then((answer) => {
    const [found = '', major, minor] = /(\d+)\.(\d+)/.exec(answer) ?? [];
    const version = { major: Number(major), minor: Number(minor) };
    if (isAtLeast(version, least)) return version;
    throw new GitTooOldError(
      `Checkpoints, review, commits and worktrees need git ${least.major}.${least.minor} or later, and this is git ${found}. An older git cannot stage files outside a sparse checkout, and may lack the commands that keep a checkpoint apart from your configuration and repair a worktree.`,
    );
  });
  versions.set(host, checking);
  checking.catch(() => versions.delete(host));
  return checking;
}
