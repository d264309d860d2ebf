import fs from 'node:fs';
import path from 'node:path';
import { root } from './commands.mjs';

/** These are published without a licence file. They come from the same repository as the package that has one. */
const licensedWith = new Map([
  ['@xterm/addon-serialize', '@xterm/xterm'],
  ['@xterm/headless', '@xterm/xterm'],
]);

/**
 * Ships the notices that Vite's own list misses: those of what only a style sheet or a worker uses, and those
 * of packages with no licence file.
 * @param {string[]} packages
 * @returns {import('vite').Plugin}
 */
export function furtherLicenses(packages) {
  return {
    name: 'further-licenses',
    generateBundle() {
      const notices = packages.map((name) => {
        const folder = path.join(root, 'node_modules', licensedWith.get(name) ?? name);
        const file = fs.readdirSync(folder).find((one) => /^licen[cs]e/i.test(one));
        if (!file) throw new Error(`${name} has no licence file.`);
        return `## ${name}\n\n${fs.readFileSync(path.join(folder, file), 'utf8')}`;
      });
      this.emitFile({ type: 'asset', fileName: 'further-licenses.md', source: notices.join('\n') });
    },
  };
}
