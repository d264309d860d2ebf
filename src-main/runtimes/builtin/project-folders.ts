import { pathRulesOf } from '../../base/path-rules';
import { git } from '../../git/git';
import { HostUnreachableError, type HostFolder } from '../../hosts/host';

/**
 * Lists the folders whose instructions and skills apply to a workspace: the repository's root first, then
 * each folder below it, down to the workspace itself. Outside a repository, only the workspace applies.
 */
export async function foldersFromRoot(folder: HostFolder): Promise<string[]> {
  const [root, prefix = ''] = await rootAndPrefixOf(folder);
  if (!root) return [folder.cwd];
  const rules = pathRulesOf(folder.cwd);
  const names = prefix.split('/').filter(Boolean);
  return [...names.map((_, depth) => rules.join(root, ...names.slice(0, depth))), folder.cwd];
}

async function rootAndPrefixOf(folder: HostFolder): Promise<string[]> {
  try {
    const args = ['rev-parse', '--show-toplevel', '--show-prefix'];
    return String((await git(folder, args, { isForAnyVersion: true })).output).split('\n');
  } catch (error) {
    if (error instanceof HostUnreachableError) throw error;
    // The agent must also work in a plain folder, and on a machine that has no git.
    return [];
  }
}
