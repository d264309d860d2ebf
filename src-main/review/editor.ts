import argumentsFor from 'launch-editor/get-args';
import wordsOf from 'launch-editor/guess';
import { Refused } from '#contract/reply';
import type { Host } from '../hosts/host';

/** Editors with a window of their own, in the order in which they are looked for. */
const knownEditors = ['code', 'cursor', 'zed', 'codium', 'subl', 'idea', 'webstorm', 'pycharm'];

/**
 * Returns false if no editor is configured or installed. The file name is passed as an argument, without a
 * shell. The exception is a Windows batch file, which cross-spawn runs through cmd.exe with escaping.
 */
export async function openInEditor(
  host: Host,
  setting: string | undefined,
  file: string,
  line: number | undefined,
): Promise<boolean> {
  // launch-editor 2.14 reads a backslash as an escape, and Windows accepts forward slashes too.
  const written = process.platform === 'win32' ? setting?.replaceAll('\\', '/') : setting;
  const words = written ? wordsOf(written) : await findEditor(host);
  if (!words.every((word) => typeof word === 'string')) {
    throw new Refused('invalid', 'The editor setting has to be one command with its arguments.');
  }
  const [command, ...given] = words;
  if (!command) return false;

  const args = [...given, ...(line ? argumentsFor(command, file, line).map(String) : [file])];
  const child = await host.spawn(
    { command, args, outlivesApp: true },
    (await host.disk.places()).home,
  );
  child.stdin.end();
  child.stdout.resume();
  child.stderr.resume();
  return true;
}

async function findEditor(host: Host): Promise<string[]> {
  for (const command of knownEditors) if (await host.isInstalled(command)) return [command];
  return [];
}
