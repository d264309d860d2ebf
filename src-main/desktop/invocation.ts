import path from 'node:path';
import { parseSshLocation } from '../hosts/ssh/ssh-address';

export const usage = `Usage: holdfast [FOLDER | ssh://[USER@]HOST[:PORT]/PATH] [options]

Opens the folder as a project. With no folder, restores the last view.

  --user-data-dir=DIR  Keep sessions, drafts and settings in DIR
  --import PATH        Import a session file, or a folder of them, and exit
  --version            Print the version
  --help               Print this text`;

export interface Invocation {
  readonly action: 'open' | 'version' | 'help';
  readonly location: string | null;
  readonly importPath: string | null;
  readonly dataFolder: string | null;
}

/**
 * Parses the arguments after the program's name. Unknown switches are ignored, because they may be
 * Chromium's. When run as `electron .`, the first positional argument is the app's path.
 */
export function parseInvocation(
  args: readonly string[],
  cwd: string,
  hasAppArgument: boolean,
): Invocation {
  const plain: string[] = [];
  const switches = new Map<string, string>();
  const rest = [...args];
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    if (arg === '--') plain.push(...rest.splice(0));
    else if (!arg.startsWith('-')) plain.push(arg);
    else {
      const [name = '', ...value] = arg.split('=');
      const takesNext =
        value.length === 0 && ['--user-data-dir', '--import', '-r', '--require'].includes(name);
      switches.set(name, takesNext ? (rest.shift() ?? '') : value.join('='));
    }
  }

  const [location, extra] = plain.slice(hasAppArgument ? 1 : 0);
  if (extra !== undefined) {
    throw new Error(`Name one folder at a time. “${extra}” is an extra argument.`);
  }
  const dataFolder = switches.get('--user-data-dir');
  if (dataFolder === '') throw new Error('--user-data-dir needs a folder.');
  const importPath = switches.get('--import');
  if (importPath === '') throw new Error('--import needs a file or a folder.');
  const resolved = (given?: string): string | null =>
    given === undefined ? null : path.resolve(cwd, given);

  const asked = (['help', 'version'] as const).find((name) => switches.has(`--${name}`));
  return {
    action: asked ?? 'open',
    location: location && parseSshLocation(location) ? location : resolved(location),
    importPath: resolved(importPath),
    dataFolder: resolved(dataFolder),
  };
}
