// The files that make something run or widen an agent's rights. Short of Allow all, an edit of one always asks.
import { pathRulesOf } from '../../base/path-rules';
import { ancestorsOf, withAncestors } from '../../base/relative-paths';
import { hooksFolderOf } from '../../git/hooks';
import { folderAt } from '../../git/snapshot';
import { MissingCommandError, type HostFolder } from '../../hosts/host';

const wordsOf = (text: string): string[] => text.trim().split(/\s+/);

/** These lie in a home folder, from where they may be links into a project, as with dotfiles. */
const inHome = wordsOf(`
  .profile .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .kshrc .cshrc .tcshrc .login
  .zshenv .zprofile .zshrc .zlogin .zlogout .gitconfig .claude .claude.json .codex .gemini .qwen .pi`);

const linkedFromHome = [
  ...inHome,
  ...wordsOf(`
    .config/fish .config/fish/config.fish .config/nushell .config/powershell .config/opencode .config/git
    .claude/settings.json .codex/config.toml .gemini/settings.json .qwen/settings.json`),
];

/** Each guards all that lies beneath it, at any depth of the folder. */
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

/** Whether one of these paths in the folder is an active hook, a linked profile, or one of Holdfast's own files. */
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
  // A chat's own folder lies inside the data folder, and so does not hold it.
  const places = await Promise.all(
    [own, ...hooks, ...profiles, ...settings].map((path) => host.disk.placeIn(cwd, path)),
  );
  const guarded = new Set(places.flatMap((place) => (place === null ? [] : normalized(place))));
  return (
    guarded.has('') || paths.flatMap(withAncestors).some((one) => guarded.has(normalized(one)))
  );
}

/** The hooks folder of each repository that holds one of the paths, and the hooks in it that are links. */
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
