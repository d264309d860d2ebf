import { spawnSync } from 'node:child_process';
import { isOnPath, isRoot, run } from './commands.mjs';

export const appPackages = ['libgtk-3-0', 'libnss3', 'libasound2', 'libgbm1', 'fonts-dejavu-core'];

export const testPackages = [
  ...appPackages,
  'xvfb',
  'xauth',
  'openbox',
  'xclip',
  'xdotool',
  'python3-gi',
  'gir1.2-gtk-3.0',
  'openssh-server',
  'openssh-client',
  'git',
  'git-lfs',
  'git-crypt',
  'openssl',
  'libnss3-tools',
  'zsh',
  'fish',
  'tcsh',
  'vim',
  'direnv',
  'fuse3',
  'python3-fusepy',
];

/**
 * Installs the missing Debian packages as root; tells anyone else the command that does.
 * @param {string[]} packages
 */
export function installSystemPackages(packages) {
  if (process.platform !== 'linux' || !isOnPath('dpkg-query')) return;
  const missing = packages.filter((name) => !isInstalled(name) && !isInstalled(`${name}t64`));
  if (missing.length === 0) return;

  if (isRoot) run('apt-get', ['update', '-qq']);
  const install = ['install', '-y', '--no-install-recommends', ...missing.map(currentName)];
  if (!isRoot) {
    throw new Error(`Some system packages are missing. Run:\n  sudo apt-get ${install.join(' ')}`);
  }
  run('apt-get', [...install, '-qq'], {
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  });
}

/** @param {string} name */
function isInstalled(name) {
  const query = spawnSync('dpkg-query', ['-W', '-f=${Status}', name], { encoding: 'utf8' });
  return query.stdout.includes('ok installed');
}

/**
 * Newer releases renamed some libraries when they moved to a 64-bit time.
 * @param {string} name
 */
function currentName(name) {
  return spawnSync('apt-cache', ['show', `${name}t64`]).status === 0 ? `${name}t64` : name;
}
