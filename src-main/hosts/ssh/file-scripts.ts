import { posix } from 'node:path';
import { quoted } from '../shell-quote';
import type { Connection } from './connection';

/** Saves stdin to `$received`. A lost connection looks like the end of input, so the size is checked. */
export function receive(bytes: Uint8Array): string {
  return `cat >"$received" && [ $(wc -c <"$received") -eq ${bytes.length} ] || exit 1`;
}

export function refusal(reason: string): string {
  return `{ printf %s ${quoted(reason)} >&2; exit 1; }`;
}

/** Prefixes a relative path with `./`, so that no utility mistakes it for an option. */
export function pathOperand(path: string): string {
  return posix.isAbsolute(path) ? path : `./${path}`;
}

export function quotedPath(path: string): string {
  return quoted(pathOperand(path));
}

export async function outputOf(connection: Connection, script: string, input?: Uint8Array) {
  const { code, output, errors } = await connection.run(script, input);
  if (code !== 0) throw new Error(errors || `A file operation on the host exited with ${code}.`);
  return output;
}
