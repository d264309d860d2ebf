import { delimiter } from 'node:path';
import { markerVariable } from '../host';
import { localSystem } from '../systems/local-system';
import type { ReadEnvironment } from './cached-login-environment';
import { changesBetween, without, type Environment } from './variables';

/** These variables describe how Holdfast itself was started, and would mislead its child processes. */
const notInherited = new RegExp(
  `^(ELECTRON_|npm_(package|lifecycle)_|(NODE_ENV_ELECTRON_VITE|CHROME_DESKTOP|ORIGINAL_XDG_CURRENT_DESKTOP|${markerVariable})$)`,
);

/** Matches the variables that `readLogin` can report. If one of them is absent there, it was unset. */
const reported = /^(?!SHLVL$|AWK(LIB)?PATH$)\w+$/;

/** Merges Holdfast's own environment with the login shell's, because a desktop launcher gives a bare PATH. */
export function loginEnvironment(given: Environment, timeoutMs?: number): ReadEnvironment {
  // Chromium sets this address if the session has no bus, which would stop other programs from starting one.
  const isChromiums = (name: string): boolean =>
    name === 'DBUS_SESSION_BUS_ADDRESS' && given[name] === 'disabled:';
  // Windows spells PATH as "Path".
  const own = {
    ...without(
      given,
      (name) => notInherited.test(name) || isChromiums(name) || /^path$/i.test(name),
    ),
    PATH: given.PATH,
  };
  let atHome: Environment = {};

  return async (folder, report) => {
    const login = await (await localSystem()).readLogin(own, folder, report, timeoutMs);
    if (!folder) atHome = login ?? {};
    // Respect what the profile unsets. For example, mise unsets the variables of Holdfast's start folder.
    const isUnset = (name: string): boolean =>
      'PATH' in atHome && !(name in atHome) && reported.test(name);
    const kept = without(own, isUnset);
    // When started from a terminal, the inherited variables win. Otherwise the profile's variables win.
    const [fallback, preferred] = given.TERM ? [atHome, kept] : [kept, atHome];
    const here = changesBetween(atHome, login ?? atHome);
    const nearer = foldersOf(here).filter((one) => !foldersOf(atHome).includes(one));
    const folders = new Set([...nearer, ...foldersOf(preferred), ...foldersOf(fallback)]);
    return { ...fallback, ...preferred, ...here, PATH: [...folders].join(delimiter) };
  };
}

function foldersOf({ PATH }: Environment): string[] {
  return PATH?.split(delimiter) ?? [];
}
