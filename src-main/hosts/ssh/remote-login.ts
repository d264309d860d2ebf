import { markerVariable } from '../host';
import { quoted } from '../shell-quote';
import type { Connection } from './connection';
import { Frames } from './frames';

const patienceMs = 5000;

/**
 * A script that gives sh the environment of the user's login shell. The profile runs once for each
 * connection, not before each command. Interactive first, since that is where version managers
 * add to the PATH; a profile that cannot do that without a terminal gets a plainer try.
 */
export async function readLoginScript(connection: Connection): Promise<string> {
  const exports = (await exportsOf(connection, '-i -l')) ?? (await exportsOf(connection, '-l'));
  // `command` keeps a read-only variable from ending the shell.
  return `command eval ${quoted(exports ?? ':')} 2>/dev/null\nunset ${markerVariable}`;
}

async function exportsOf(connection: Connection, flags: string): Promise<string | null> {
  const frames = new Frames();
  const report = `${frames.tell('begin')}; export -p; ${frames.tell('end')}`;
  const { channel, stdin, hangUp } = await connection.start(
    () => `hf_report=${quoted(`unset hf_report; ${report}`)}
      export hf_report
      exec "\${SHELL:-/bin/sh}" ${flags} -c ${quoted(`exec /bin/sh -c 'eval "$hf_report"'`)}`,
  );
  stdin.end();

  const { promise, resolve } = Promise.withResolvers<string | null>();
  const chunks: Buffer[] = [];
  const onNote = (note: string): void => {
    const text = Buffer.concat(chunks.splice(0)).toString();
    if (note === 'end') resolve(text);
  };
  const read = frames.reader((bytes) => chunks.push(bytes), onNote);
  channel.stdout.on('data', read);
  channel.stderr.resume();

  const timer = setTimeout(resolve, patienceMs, null);
  const lostOrNull = channel.exited.then(({ disconnected }) => {
    if (disconnected) throw connection.lost();
    return null;
  });
  try {
    return await Promise.race([promise, lostOrNull]);
  } finally {
    clearTimeout(timer);
    hangUp();
  }
}
