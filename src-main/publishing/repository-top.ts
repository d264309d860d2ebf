import { pathRulesOf } from '../base/path-rules';
import type { Repository } from '../git/repository';
import type { HostFolder } from '../hosts/host';

/**
 * Returns the root of the checkout that contains a folder. A merge or a rebase acts on the whole checkout.
 */
export function topOf(folder: HostFolder, { prefix }: Repository): HostFolder {
  return {
    ...folder,
    cwd: pathRulesOf(folder.cwd).resolve(folder.cwd, prefix.replace(/[^/]+/g, '..') || '.'),
  };
}
