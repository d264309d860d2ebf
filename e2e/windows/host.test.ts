import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeDurably } from '../../src-main/base/durable-file';
import { loginEnvironment } from '../../src-main/hosts/environment/login-environment';
import { MissingCommandError, MissingFolderError } from '../../src-main/hosts/host';
import { LocalHost } from '../../src-main/hosts/local-host';
import { promptBlocks } from '../../src-main/runtimes/acp/requests';
import { scratchForTest, until } from '../../testing/in-process';
import { scopeOn } from '../../testing/scope';
import { isAlive } from '../../testing/scratch';
import { leaves, node, shim, staysAs } from './programs';

/** Wine's PowerShell is a stub, it has no junctions, ripgrep does not load there, and it resolves no long path. */
const isWine = process.env.WINEPREFIX !== undefined;

function setUp() {
  const scratch = scratchForTest();
  const host = new LocalHost(scratch.data, async () => scratch.environment);
  return { scratch, host, cwd: scratch.project };
}

test('arguments, variables and the folder are passed as data', async () => {
  const { host, scratch } = setUp();
  const cwd = scratch.folder('Äpfel & 梨');
  const words = [`-it's "a" %PATH% & ^ | é…`, '', 'C:\\ends in\\'];
  const command = node(
    'console.log(JSON.stringify([process.argv.slice(1), process.env.PATH, process.cwd()]))',
    ...words,
  );
  const { output } = await host.run(
    { ...command, env: { PATH: path.dirname(process.execPath) } },
    cwd,
  );
  expect(JSON.parse(output)).toEqual([words, path.dirname(process.execPath), cwd]);
});

test('every byte is carried in and out, with the exit code', async () => {
  const { host, cwd } = setUp();
  const input = randomBytes(1_000_000);
  const { output, code } = await host.run(
    node('process.stdin.pipe(process.stdout); process.exitCode = 3'),
    cwd,
    { input },
  );
  expect([output.equals(input), code]).toEqual([true, 3]);
});

test('a command is found on the PATH, and never in the project', async () => {
  const { host, cwd, scratch } = setUp();
  const says = (word) => scratch.write(`${word}.js`, `console.log('${word}', process.argv[2])`);
  shim(scratch, 'bin/tool.cmd', says('installed'));
  for (const name of ['tool', 'only-here']) shim(scratch, `orchard/${name}.cmd`, says('planted'));
  const run = async (command) =>
    String((await host.run({ command, args: ['a b'] }, cwd)).output).trim();

  expect([await run('tool'), await run('.\\tool')]).toEqual(['installed a b', 'planted a b']);
  await expect(run('only-here')).rejects.toThrow(MissingCommandError);
  await expect(host.run({ command: 'tool', args: [] }, `${cwd}-gone`)).rejects.toThrow(
    MissingFolderError,
  );
  expect([await host.isInstalled('tool'), await host.isInstalled('only-here')]).toEqual([
    true,
    false,
  ]);
});

test('a new terminal’s variables are read from the registry', async () => {
  const environment = await loginEnvironment({ PATH: 'C:\\given' })(undefined, console.error);
  expect(environment.PATH).toMatch(/system32.*;C:\\given$/i);
  expect(Object.keys(environment).filter((name) => /^path$/i.test(name))).toEqual(['PATH']);
  expect(environment.USERPROFILE).toBe(process.env.USERPROFILE);
});

test('commands run in pwsh if it is there, and else in Windows PowerShell', async () => {
  const { host, scratch } = setUp();
  expect((await host.shellCommand('dir')).command).toBe('powershell');
  expect(await host.platform()).toMatchObject({
    system: expect.stringMatching(/^Windows on/),
    shell: { name: expect.stringContaining('no &&') },
  });
  scratch.write('bin/pwsh.exe', '');
  expect((await host.shellCommand('dir')).command).toBe('pwsh');
});

test.skipIf(isWine)('PowerShell runs npm, and writes UTF-8', async () => {
  const { scratch } = setUp();
  const host = new LocalHost(scratch.data, loginEnvironment(process.env));
  const { output, code } = await host.run(
    await host.shellCommand('echo "é梨"; npm --version; node -e "process.exit(3)"'),
    scratch.project,
  );
  expect([String(output), code]).toEqual([expect.stringMatching(/é梨\s+\d+\./), 3]);
});

test('a turn’s orphan is ended, by its identity, and an earlier turn’s is spared', async () => {
  const { host, cwd, scratch } = setUp();
  const scope = scopeOn(host, cwd);
  const leave = async (name) => {
    await scope.beginTurn();
    await (
      await scope.spawn(node(leaves(name)), 'tool')
    ).exited;
    return until(() => scratch.pidIn(`${name}.pid`));
  };
  const pids = [await leave('earlier'), await leave('later')];
  const found = (await host.processes()).find(({ pid }) => pid === pids[1]);
  expect(found.command).toContain('later.pid');
  await host.signal([{ ...found, birth: `${found.birth}0` }], 'SIGKILL');
  expect(pids.map(isAlive)).toEqual([true, true]);

  expect(await scope.reapTurn()).toEqual([]);
  expect(pids.map(isAlive)).toEqual([true, false]);
  expect(await scope.background()).toMatchObject([{ pid: pids[0] }]);
  await scope.reapAll();
  expect(await host.processes()).toEqual([]);
});

test('when the owner is killed, all that it started goes', async () => {
  const { scratch } = setUp();
  const script = path.join(import.meta.dirname, 'owner.mjs');
  const tool = `${leaves('orphan')}; ${staysAs('tool')}`;
  const owner = spawn(process.execPath, [script, scratch.project, tool], {
    stdio: 'ignore',
    env: scratch.environment,
  });
  const pids = () => ['tool.pid', 'orphan.pid'].map((name) => scratch.pidIn(name));
  await until(() => pids().every(Boolean));
  expect(pids().map(isAlive)).toEqual([true, true]);
  owner.kill('SIGKILL');
  await expect.poll(() => pids().map(isAlive)).toEqual([false, false]);
});

test('files are read and written, in any letter case and by either slash', async () => {
  const { host, cwd } = setUp();
  const deep = `${'folder-of-some-length/'.repeat(isWine ? 2 : 15)}é.txt`;
  await host.disk.writeFile(`${cwd}/${deep}`, Buffer.from('old'), cwd);
  await host.disk.writeFile(path.join(cwd, deep), Buffer.from('new'), cwd);
  expect(String(await host.disk.readFile(path.join(cwd.toUpperCase(), deep), 10))).toBe('new');
  expect(await host.disk.placeIn(cwd, path.join(cwd.toLowerCase(), deep))).toBe(deep);
  for (const outside of ['..\\a', `${cwd}-two`, `${cwd.slice(0, 3)}a`]) {
    expect(await host.disk.placeIn(cwd, outside)).toBeNull();
  }
  await host.disk.removeTree(path.join(cwd, 'folder-of-some-length'));
  expect(fs.readdirSync(cwd)).toEqual([]);
});

test('undo’s disk writes and reads past 260 characters', async () => {
  const { host, cwd } = setUp();
  const deep = `${'folder-of-some-length/'.repeat(15)}é.txt`;
  await host.disk.makeTree(path.dirname(path.join(cwd, deep)));
  await host.disk.put(cwd, deep, { bytes: Buffer.from('back'), mode: 0o644 });
  expect(String((await host.disk.read(cwd, deep, 10)).bytes)).toBe('back');
});

test.skipIf(isWine)('files are listed and searched, with forward slashes', async () => {
  const { host, cwd, scratch } = setUp();
  scratch.write('orchard/src/a.ts', 'one\r\nneedle\r\n');
  expect(await host.disk.listFiles(cwd)).toEqual(['src/a.ts']);
  const matches = await host.disk.search(
    cwd,
    { pattern: 'need', path: '.' },
    new AbortController().signal,
  );
  expect(matches).toEqual(['./src/a.ts:2:needle']);
});

test.skipIf(!isWine)('a file is written into a drive’s root', async () => {
  await writeDurably('C:\\exported.jsonl', 'whole');
  expect(fs.readFileSync('C:\\exported.jsonl', 'utf8')).toBe('whole');
});

test.skipIf(isWine)('a junction is removed, and not followed', async () => {
  const { host, cwd, scratch } = setUp();
  const kept = scratch.write('elsewhere/kept', '');
  fs.symlinkSync(path.dirname(kept), path.join(cwd, 'junction'), 'junction');
  await expect(host.disk.put(cwd, 'junction/kept', null)).rejects.toThrow('symlink');
  await host.disk.removeTree(cwd);
  expect([cwd, kept].map((file) => fs.existsSync(file))).toEqual([false, true]);
});

test('a remote path gains no drive letter', () => {
  const parts = ['/srv/a b', 'C:\\a b'].map((file) => ({ kind: 'path', name: 'a', path: file }));
  const uris = promptBlocks({ text: '', parts }).flatMap(({ uri }) => uri ?? []);
  expect(uris).toEqual(['file:///srv/a%20b', 'file:///C:/a%20b']);
});
