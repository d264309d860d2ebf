import { delimiter } from 'node:path';
import { markerVariable } from '../host';
import { localSystem } from '../systems/local-system';
import type { ReadEnvironment } from './cached-login-environment';
import { changesBetween, without, type Environment } from './variables';

/** These describe how Holdfast itself was started, and would mislead what it starts. */
const notInherited = new RegExp(
  `^(ELECTRON_|npm_(package|lifecycle)_|(NODE_ENV_ELECTRON_VITE|CHROME_DESKTOP|${markerVariable})$)`,
);

/** The names that a login shell's report would hold if they were set. */
const reported = /^(?!SHLVL$|AWK(LIB)?PATH$)\w+$/;

/** Reads Holdfast's own environment as a new terminal would complete it: a desktop icon gives a bare PATH. */
export function loginEnvironment(given: Environment, patienceMs?: number): ReadEnvironment {
  // Windows spells it Path.
  const own = {
    ...without(given, (name) => notInherited.test(name) || /^path$/i.test(name)),
    PATH: given.PATH,
  };
  let atHome: Environment = {};

  return async (folder, report) => {
    const login = await (await localSystem()).readLogin(own, folder, report, patienceMs);
    if (!folder) atHome = login ?? {};
    // What the profile takes away stays away, as mise does with the variables of the folder that Holdfast began in.
    const isUnset = (name: string): boolean =>
      'PATH' in atHome && !(name in atHome) && reported.test(name);
    const kept = without(own, isUnset);
    // From a terminal, what was given is the user's latest word. From an icon, the profile's is.
    const [weak, strong] = given.TERM ? [atHome, kept] : [kept, atHome];
    const here = changesBetween(atHome, login ?? atHome);
    const nearer = foldersOf(here).filter((one) => !foldersOf(atHome).includes(one));
    const folders = new Set([...nearer, ...foldersOf(strong), ...foldersOf(weak)]);
    return { ...weak, ...strong, ...here, PATH: [...folders].join(delimiter) };
  };
}

function foldersOf({ PATH }: Environment): string[] {
  return PATH?.split(delimiter) ?? [];
}
