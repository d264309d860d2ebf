// Windows has no sh, so the programs that these tests start are Node's.
export const node = (code: string, ...args: string[]) => ({
  command: 'node',
  args: ['-e', code, '--', ...args],
});

export const staysAs = (name: string) =>
  `fs.writeFileSync('${name}.pid', String(process.pid)); setInterval(() => {}, 1000)`;

/** It starts a detached process and exits, which leaves that one an orphan. */
export const leaves = (name: string) =>
  `child_process.spawn(process.execPath, ['-e', ${JSON.stringify(staysAs(name))}], { detached: true, stdio: 'ignore' }).unref()`;

/** A batch file like those that npm installs. */
export function shim(scratch, file: string, script: string) {
  return scratch.write(file, `@ECHO off\r\nnode "${script}" %*\r\n`);
}
