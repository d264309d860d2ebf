import fs from 'node:fs';
import path from 'node:path';
import { root } from './commands.mjs';

/**
 * For `npm install -g GIT_URL`, npm runs a second npm in a temporary clone. That one inherits `-g`,
 * and replaces the folder being installed with a link to the clone, which is about to be deleted.
 * This puts an empty folder back.
 *
 * Dependencies already unpacked there would be lost. That is why package.json bundles one:
 * npm unpacks a package that has a bundle before it starts on the rest.
 */
export function undoLinkToTemporaryClone() {
  const prefix = process.env.npm_config_global_prefix;
  // A link to any other folder is `npm link`, and wanted.
  if (!prefix || !/_cacache[\\/]tmp[\\/]git-clone/.test(root)) return;

  const library = process.platform === 'win32' ? prefix : path.join(prefix, 'lib');
  const target = path.join(library, 'node_modules', 'holdfast');
  if (!fs.existsSync(target) || fs.realpathSync(target) !== fs.realpathSync(root)) return;
  fs.unlinkSync(target);
  fs.mkdirSync(target);
}
