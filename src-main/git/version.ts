import type { Host } from '../hosts/host';

/** The oldest supported git, which is the version that Ubuntu 22.04 ships. */
const least = { major: 2, minor: 34 };

export class GitTooOldError extends Error {}

const versions = new WeakMap<Host, Promise<GitVersion>>();

export class GitVersion {
  constructor(
    private readonly major: number,
    private readonly minor: number,
  ) {}

  isAtLeast(major: number, minor: number): boolean {
    return this.major > major || (this.major === major && this.minor >= minor);
  }
}

/** Returns the version of a host's git, and throws if it is too old. Only a supported version is cached. */
export function checkedVersion(host: Host, ask: () => Promise<string>): Promise<GitVersion> {
  const known = versions.get(host);
  if (known) return known;
  const checking = ask().then((answer) => {
    const [found = '', major, minor] = /(\d+)\.(\d+)/.exec(answer) ?? [];
    const version = new GitVersion(Number(major), Number(minor));
    if (version.isAtLeast(least.major, least.minor)) return version;
    throw new GitTooOldError(
      `Checkpoints, review, commits and worktrees need git ${least.major}.${least.minor} or later, and this is git ${found}. An older git cannot stage files outside a sparse checkout, and may lack the commands that keep a checkpoint apart from your configuration and repair a worktree.`,
    );
  });
  versions.set(host, checking);
  checking.catch(() => versions.delete(host));
  return checking;
}
