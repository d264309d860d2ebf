// The pieces that scripts on remote files are made of.
import { posix } from 'node:path';
import { quoted } from '../shell-quote';
import type { Connection } from './connection';

/** A lost connection ends the input like any other, so only the count shows that it is whole. */
export function receive(bytes: Uint8Array): string {
  return `cat >"$received" && [ $(wc -c <"$received") -eq ${bytes.length} ] || exit 1`;
}

export function refusal(reason: string): string {
  return `{ printf %s ${quoted(reason)} >&2; exit 1; }`;
}

/** A path that no utility can take for an option. */
export function pathOperand(path: string): string {
  return posix.isAbsolute(path) ? path : `./${path}`;
}

export function word(path: string): string {
  return quoted(pathOperand(path));
}

export async function outputOf(connection: Connection, script: string, input?: Uint8Array) {
  const { code, output, errors } = await connection.run(script, input);
  if (code !== 0) throw new Error(errors || `A file operation on the host exited with ${code}.`);
  return output;
}
