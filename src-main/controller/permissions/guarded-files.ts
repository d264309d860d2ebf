// Guarded files are files that can run code or widen an agent's rights, such as git hooks and shell profiles.
// Editing one always needs the user's permission, except under Allow all.
import { pathRulesOf } from '../../base/path-rules';
import { ancestorsOf, withAncestors } from '../../base/relative-paths';
import { hooksFolderOf } from '../../git/hooks';
import { folderAt } from '../../git/snapshot';
import { MissingCommandError, type HostFolder } from '../../hosts/host';

const wordsOf = (text: string): string[] => text.trim().split(/\s+/);

/** These belong in the home folder, but may be symlinks into a project, such as a dotfiles repository. */
const inHome = wordsOf(`
  .profile .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .kshrc .cshrc .tcshrc .login
  .zshenv .zprofile .zshrc .zlogin .zlogout .gitconfig .claude .claude.json .codex .gemini .qwen .pi`);

const linkedFromHome = [
  ...inHome,
  ...wordsOf(`
    .config/fish .config/fish/config.fish .config/nushell .config/powershell .config/opencode .config/git
    .claude/settings.json .codex/config.toml .gemini/settings.json .qwen/settings.json`),
];

/** A path is guarded if any of its components has one of these names. */
const guardedNames = new Set([
  ...inHome,
  ...wordsOf(`
    .git .githooks .husky .envrc .vscode .mcp.json .opencode opencode.json opencode.jsonc
    config.fish config.nu env.nu profile.ps1 microsoft.powershell_profile.ps1`),
]);

/** Some file systems ignore case, and Windows ignores dots and spaces at the end of a name. */
function normalized(path: string): string {
  const names = path.toLowerCase().split(/[\\/]/);
  return names.map((name) => name.replace(/(?<![. ])[. ]+$/, '')).join('/');
}

export function hasGuardedName(path: string): boolean {
  return normalized(path)
    .split('/')
    .some((name) => guardedNames.has(name));
}

/** Whether any of the paths is an active git hook, a symlinked profile's target, or Holdfast's file. */
export async function isInGuardedPlace(
  folder: HostFolder,
  paths: readonly string[],
): Promise<boolean> {
  const { host, cwd } = folder;
  const { home, own } = await host.disk.places();
  const [hooks, profiles, settings] = await Promise.all([
    activeHooks(folder, paths),
    linksAmong({ host, cwd: home }, linkedFromHome),
    linksAmong({ host, cwd: own }, ['settings.json']),
  ]);
  // Only places inside the working folder count. So a chat, whose folder is inside the data folder, stays
  // editable.
  const places = await Promise.all(
    [own, ...hooks, ...profiles, ...settings].map((path) => host.disk.placeIn(cwd, path)),
  );
  const guarded = new Set(places.flatMap((place) => (place === null ? [] : normalized(place))));
  return (
    guarded.has('') || paths.flatMap(withAncestors).some((one) => guarded.has(normalized(one)))
  );
}

/** Finds the hooks folder of each repository that contains one of the paths, and symlinked hooks. */
async function activeHooks(folder: HostFolder, paths: readonly string[]): Promise<string[]> {
  const { host, cwd } = folder;
  const way = [...new Set(paths.flatMap(ancestorsOf))];
  const found = await host.disk.inspect(
    cwd,
    way.map((one) => `${one}/.git`),
  );
  const hooks: string[] = [];
  for (const place of ['', ...way.filter((one) => found.has(`${one}/.git`))]) {
    const own = await hooksFolderOf(folderAt(folder, place)).catch((error: unknown) => {
      if (error instanceof MissingCommandError) return null;
      throw error;
    });
    if (!own) continue;
    const names = (await host.disk.kindOf(own)) === 'folder' ? await host.disk.list(own, ['']) : [];
    hooks.push(own, ...(await linksAmong({ host, cwd: own }, names)));
  }
  return hooks;
}

async function linksAmong({ host, cwd }: HostFolder, names: readonly string[]): Promise<string[]> {
  const found =
    names.length > 0 && (await host.disk.kindOf(cwd)) ? await host.disk.inspect(cwd, names) : [];
  return [...found].flatMap(([name, { kind }]) =>
    kind === 'link' ? pathRulesOf(cwd).resolve(cwd, name) : [],
  );
}
