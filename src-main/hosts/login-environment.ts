import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Log } from '../base/log';
import { markerVariable } from './host';

export type Environment = Readonly<Record<string, string | undefined>>;

const patienceMs = 5000;

/** These describe how Holdfast itself was started, and would mislead what it starts. */
const notInherited =
  /^(ELECTRON_|npm_(package|lifecycle)_|NODE_ENV_ELECTRON_VITE$|CHROME_DESKTOP$)/;

/** Holdfast's environment, completed from the login shell: a desktop icon gives a bare PATH. */
export async function loginEnvironment(own: Environment, log: Log): Promise<Environment> {
  const login = await Promise.race([
    import('shell-env').then(({ shellEnv }) => shellEnv(own.SHELL)),
    delay(patienceMs, null, { ref: false }).then(() => Promise.reject(new Error('It hangs.'))),
  ]).catch((error: unknown): Environment => {
    log('Could not read the login shell’s environment', error);
    return {};
  });

  // From a terminal, the PATH given is the user's latest word. From an icon, the profile's is.
  const paths = own.TERM ? [own.PATH, login.PATH] : [login.PATH, own.PATH];
  const folders = new Set(paths.flatMap((list) => list?.split(path.delimiter) ?? []));
  const merged = { ...login, ...own, PATH: [...folders].join(path.delimiter) };
  return Object.fromEntries(
    Object.entries(merged).filter(([name]) => name !== markerVariable && !notInherited.test(name)),
  );
}
