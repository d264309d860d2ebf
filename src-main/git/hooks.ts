import { pathRulesOf } from '../base/path-rules';
import type { HostFolder } from '../hosts/host';
import { fieldsOf, git } from './git';

/** The absolute path of the folder from which a folder's repository runs hooks. Null outside a repository. */
export async function hooksFolderOf(folder: HostFolder): Promise<string | null> {
  const tolerant = { accepts: () => true, isForAnyVersion: true };
  const [places, configured] = await Promise.all([
    git(folder, ['rev-parse', '--show-toplevel', '--git-common-dir'], tolerant),
    git(folder, ['config', '-z', '--type=path', '--get-all', 'core.hooksPath'], tolerant),
  ]);
  const [top, common] = String(places.output).split('\n');
  if (places.code !== 0 || !top || !common) return null;
  // The last value is the one that `git()` passes to turn hooks off, so the user's value is the one before
  // it.
  const own = fieldsOf(configured).at(-2);
  const paths = pathRulesOf(folder.cwd);
  return own ? paths.resolve(top, own) : paths.resolve(folder.cwd, common, 'hooks');
}
