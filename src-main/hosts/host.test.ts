import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { rgPath } from '@vscode/ripgrep';
import which from 'which';
import { scratchForTest, until } from '../../testing/in-process';
import { scopeOn } from '../../testing/scope';
import { isAlive } from '../../testing/scratch';
import { SshServer } from '../../testing/ssh-server';
import {
  markerVariable,
  MissingCommandError,
  MissingFolderError,
  type Child,
  type Host,
} from './host';
import { LocalHost } from './local-host';
import { parseSshLocation } from './ssh/ssh-address';
import { SshHost } from './ssh/ssh-host';

const awkward = `-it's "a" $HOME \`id\` \\n é…\n*`;
const never = new AbortController().signal;

async function setUp(kind: string) {
  const scratch = scratchForTest();
  const environment = async () => scratch.environment;
  if (kind === 'local') {
    const host: Host = new LocalHost(scratch.folder('staged'), environment);
    return { scratch, host, cwd: scratch.project };
  }

  // Only this folder is on the login PATH, so the machine's own ripgrep plays no part.
  const bin = scratch.folder('bin');
  for (const name of 'sh bash cat sleep setsid git grep find xargs'.split(' ')) {
    fs.symlinkSync(which.sync(name, { path: scratch.environment.PATH }), path.join(bin, name));
  }
  if (kind.includes('ripgrep')) fs.symlinkSync(rgPath, path.join(bin, 'rg'));
  if (kind.includes('plain grep')) {
    fs.rmSync(path.join(bin, 'grep'));
    const grep = '#!/bin/sh\ncase $1 in -*P) exit 2 ;; esac; exec /usr/bin/grep "$@"';
    fs.writeFileSync(path.join(bin, 'grep'), grep, { mode: 0o755 });
  }
  scratch.write('home/.profile', `echo Welcome; echo Warning >&2; PATH=${bin}`);
  scratch.write('home/.bashrc', 'printf Banner; printf Noise >&2');

  const server = await SshServer.start(scratch);
  const { address } = parseSshLocation(server.location('/'));
  const host = new SshHost(address, { args: () => server.args, environment, onState() {} });
  onTestFinished(() => host.close().then(() => server.stop()));
  return { scratch, host, cwd: scratch.project };
}

async function finish(child: Child, input?: Buffer) {
  const [stdout, stderr] = [[], []];
  child.stdout.on('data', (chunk) => stdout.push(chunk));
  child.stderr.on('data', (chunk) => stderr.push(chunk));
  child.stdin.end(input);
  const exit = await child.exited;
  const bytes = Buffer.concat(stdout);
  return { exit, bytes, stdout: String(bytes), stderr: String(Buffer.concat(stderr)) };
}

const sh = (script: string, ...args: string[]) => ({
  command: 'sh',
  args: ['-c', script, 'sh', ...args],
});

describe.each(['local', 'ssh'])('the %s host', (kind) => {
  test('passes arguments, variables and the folder as data', async () => {
    const { host, scratch } = await setUp(kind);
    const cwd = scratch.folder(awkward);
    const command = sh('printf "%s|" "$@" "$WORD" "$PWD"; printf oops >&2', awkward, '');
    const result = await finish(await host.spawn({ ...command, env: { WORD: awkward } }, cwd));
    expect(result.stdout).toBe(`${awkward}||${awkward}|${cwd}|`);
    expect(result.stderr).toBe('oops');
  });

  test('carries every byte in and out', async () => {
    const { host, cwd } = await setUp(kind);
    const input = Buffer.concat([randomBytes(3_000_000), Buffer.from([0x1e])]);
    const { bytes } = await finish(await host.spawn({ command: 'cat', args: [] }, cwd), input);
    expect(bytes.equals(input)).toBe(true);
  });

  test('runs a shell line, and reports its own exit code', async () => {
    const { host, cwd } = await setUp(kind);
    for (const code of [0, 127, 255]) {
      const { exit } = await finish(
        await host.spawn(await host.shellCommand(`-x; exit ${code}`), cwd),
      );
      expect(exit).toEqual({ code, signal: null });
    }
  });

  test('tells a missing command from one that cannot run', async () => {
    const { host, cwd, scratch } = await setUp(kind);
    const spawn = (command: string) => host.spawn({ command, args: [] }, cwd);
    await expect(spawn('no-such-command')).rejects.toThrow(MissingCommandError);
    await expect(spawn(scratch.write('plain', ''))).rejects.toThrow('not an executable file');
    expect(await host.isInstalled('cat')).toBe(true);
    expect(await host.isInstalled('cd')).toBe(false);
    expect(await host.isInstalled('cat; true')).toBe(false);
  });

  test.each(['', '>/dev/null'])('leaves a background server writing (%s)', async (redirect) => {
    const { host, cwd, scratch } = await setUp(kind);
    const server = 'until [ -e go ]; do sleep 0.02; done; echo a; echo b >&2; echo $$ > wrote';
    const child = await host.spawn(sh(`sh -c "$1" ${redirect} & echo started`, server), cwd);
    expect(await finish(child)).toMatchObject({ stdout: 'started\n', exit: { code: 0 } });
    scratch.write('orchard/go', '');
    await until(() => scratch.pidIn('wrote'));
  });

  test('lists a process with its identity, and signals only that identity', async () => {
    const { host, cwd, scratch } = await setUp(kind);
    const KEY = randomBytes(8).toString('hex');
    const env = { DECOY: `\n${markerVariable}=no`, [markerVariable]: 'mine', KEY };
    const child = await host.spawn({ ...sh('echo $$ > pid; exec sleep 600'), env }, cwd);
    const find = async () => (await host.processes()).find(({ pid }) => pid === child.pid);
    await expect.poll(find).toMatchObject({ command: 'sleep 600', marker: 'mine' });
    const found = await find();
    expect(found.leader).toBe(scratch.pidIn('pid'));
    expect(await new LocalHost('', async () => ({})).processes()).toContainEqual(found);
    expect(JSON.stringify(await host.processes())).not.toContain(KEY);

    await host.signal([{ ...found, birth: `${found.birth}0` }], 'SIGKILL');
    await host.signal([found], 'SIGTERM');
    const { exit, stderr } = await finish(child);
    expect(exit).toMatchObject(kind === 'local' ? { signal: 'SIGTERM' } : { code: 128 + 15 });
    expect(stderr).toBe('');
    expect(await find()).toBeUndefined();
  });

  test('abandons a child', async () => {
    const { host, cwd } = await setUp(kind);
    const child = await host.spawn({ command: 'sleep', args: ['600'] }, cwd);
    child.abandon();
    expect((await child.exited).disconnected).toBeUndefined();
    expect(isAlive(child.pid)).toBe(false);
  });

  test('reaps a stubborn turn, and spares an earlier turn’s server', async () => {
    const { host, cwd, scratch } = await setUp(kind);
    const scope = scopeOn(host, cwd);
    const start = async (line: string) => {
      await scope.beginTurn();
      const child = await scope.spawn(await host.shellCommand(line), 'tool');
      await scope.track(child);
      return child;
    };
    await finish(await start('sleep 600 & echo $! > server.pid'));
    expect(await scope.background()).toMatchObject([{ pid: scratch.pidIn('server.pid') }]);
    const tool = await start(scratch.stubbornTool());
    const pids = () => ['tool.pid', 'tool-child.pid', 'server.pid'].map((n) => scratch.pidIn(n));
    await until(() => pids().every(Boolean));

    expect(await scope.reapTurn()).toEqual([]);
    expect((await tool.exited).disconnected).toBeUndefined();
    expect(pids().map(isAlive)).toEqual([false, false, true]);
    expect(await scope.background()).toMatchObject([{ pid: scratch.pidIn('server.pid') }]);
    await scope.reapAll();
    expect(pids().some(isAlive)).toBe(false);
  });

  test('reads and writes files', async () => {
    const { host, cwd } = await setUp(kind);
    const file = path.join(cwd, awkward, awkward);
    const bytes = randomBytes(100_000);
    expect([await host.disk.kindOf(file), await host.disk.readFile(file, 1)]).toEqual([null, null]);
    await host.disk.writeFile(file, bytes, cwd);
    expect([await host.disk.kindOf(file), await host.disk.kindOf(cwd)]).toEqual(['file', 'folder']);
    expect((await host.disk.readFile(file, bytes.length)).equals(bytes)).toBe(true);
    await expect(host.disk.readFile(file, bytes.length - 1)).rejects.toThrow('larger than');
    await expect(host.disk.readFile(cwd, 1)).rejects.toThrow('not a regular file');
    await expect(host.disk.writeFile(`${file}/below`, bytes, cwd)).rejects.toThrow();

    fs.chmodSync(file, 0o751);
    fs.symlinkSync(file, `${cwd}/link`);
    await host.disk.writeFile(`${cwd}/link`, Buffer.from('new'), cwd);
    expect(fs.readFileSync(file, 'utf8')).toBe('new');
    expect(fs.statSync(file).mode & 0o777).toBe(0o751);
  });

  test('replaces a file in one step, and leaves nothing beside it', async () => {
    const { host, cwd, scratch } = await setUp(kind);
    const file = scratch.write('orchard/secret', 'old');
    fs.chmodSync(file, 0o600);
    const reader = fs.openSync(file, 'r');
    await host.disk.writeFile(file, Buffer.from('new'), cwd);
    // A write in place would have changed what a reader already has open.
    expect([fs.readFileSync(reader, 'utf8'), fs.readFileSync(file, 'utf8')]).toEqual([
      'old',
      'new',
    ]);
    fs.closeSync(reader);
    expect(fs.statSync(file).mode & 0o777).toBe(0o600);

    fs.symlinkSync('not-yet', `${cwd}/dangling`);
    await host.disk.writeFile(`${cwd}/dangling`, Buffer.from('through'), cwd);
    expect(fs.readFileSync(`${cwd}/not-yet`, 'utf8')).toBe('through');
    expect(fs.statSync(`${cwd}/not-yet`).mode & 0o777).toBe(0o644);
    execFileSync('mkfifo', [`${cwd}/pipe`]);
    await expect(host.disk.writeFile(`${cwd}/pipe`, Buffer.from('x'), cwd)).rejects.toThrow(
      'not a regular',
    );
    expect(fs.readdirSync(cwd).sort()).toEqual(['dangling', 'not-yet', 'pipe', 'secret']);
  });

  test('never makes a missing session folder again', async () => {
    const { host, cwd } = await setUp(kind);
    fs.renameSync(cwd, `${cwd}-renamed`);
    for (const file of [`${cwd}/a`, `${cwd}/deep/er/a`]) {
      await expect(host.disk.writeFile(file, Buffer.from('x'), cwd)).rejects.toThrow(
        MissingFolderError,
      );
    }
    await expect(host.spawn(sh('true'), cwd)).rejects.toThrow(MissingFolderError);
    expect(fs.existsSync(cwd)).toBe(false);
  });

  test('renames over a file, and never into a folder', async () => {
    const { host, cwd, scratch } = await setUp(kind);
    const file = scratch.write(`orchard/full/${awkward}`, 'kept');
    fs.symlinkSync('full', `${cwd}/link`);
    await expect(host.disk.rename(file, `${cwd}/link`)).rejects.toThrow('is a folder');
    await host.disk.rename(file, scratch.write('orchard/taken', 'replaced'));
    expect(fs.readdirSync(`${cwd}/full`)).toEqual([]);
    expect(fs.readFileSync(`${cwd}/taken`, 'utf8')).toBe('kept');
  });

  test('runs a command, and collects its output up to a limit', async () => {
    const { host, cwd } = await setUp(kind);
    const input = randomBytes(300_000);
    const whole = await host.run(sh('cat; echo wrong >&2; exit 3'), cwd, { input });
    expect(whole).toMatchObject({ code: 3, errors: 'wrong\n', isCut: false });
    expect(whole.output.equals(input)).toBe(true);

    const endless = await host.run({ command: 'cat', args: ['/dev/zero'] }, cwd, {
      maxBytes: 1000,
    });
    expect(endless.isCut).toBe(true);
    const signal = AbortSignal.abort();
    expect((await host.run({ command: 'sleep', args: ['600'] }, cwd, { signal })).isCut).toBe(true);
  });

  test('follows symlinks to tell what a folder contains', async () => {
    const { host, cwd, scratch } = await setUp(kind);
    fs.symlinkSync(scratch.home, `${cwd}/out`);
    fs.symlinkSync('../missing', `${cwd}/dangling`);
    fs.symlinkSync('loop', `${cwd}/loop`);
    fs.symlinkSync(cwd, `${scratch.root}/in`);
    const places = { '.': '', [`new/${awkward}`]: `new/${awkward}`, [`${scratch.root}/in/a`]: 'a' };
    for (const [inside, place] of Object.entries(places)) {
      expect(await host.disk.placeIn(cwd, inside)).toBe(place);
    }
    for (const outside of ['..', 'out/a', 'out/../a', 'dangling', `${cwd}-two`]) {
      expect(await host.disk.placeIn(cwd, outside), outside).toBeNull();
    }
    await expect(host.disk.placeIn(cwd, 'loop')).rejects.toThrow();
  });

  test('stages a private copy', async () => {
    const { host, scratch } = await setUp(kind);
    const original = scratch.write('blob', 'content');
    const staged = await host.disk.stage(original, 'key', awkward);
    expect(staged.startsWith(scratch.root) && staged.endsWith(`/key/${awkward}`)).toBe(true);
    expect(fs.readFileSync(staged, 'utf8')).toBe('content');
    expect(fs.statSync(path.dirname(staged)).mode & 0o777).toBe(0o700);
  });

  test('shares a file or a folder under its own name', async () => {
    const { host, scratch } = await setUp(kind);
    const file = scratch.write(`${awkward}/deep/${awkward}`, 'content');
    const folder = path.join(scratch.root, awkward);
    scratch.write(`${awkward}/empty`, '');
    fs.symlinkSync(scratch.write('private', ''), `${folder}/link`);

    const shared = [await host.disk.share(file), await host.disk.share(folder)];
    expect(shared.map((one) => path.basename(one))).toEqual([awkward, awkward]);
    expect(fs.readFileSync(shared[0], 'utf8')).toBe('content');
    expect(fs.readFileSync(`${shared[1]}/deep/${awkward}`, 'utf8')).toBe('content');
    if (kind === 'local') expect(shared).toEqual([file, folder]);
    else expect(fs.readdirSync(shared[1]).sort()).toEqual(['deep', 'empty']);
  });
});

const searchers = ['local', 'ssh', 'ssh with ripgrep', 'ssh with plain grep'];

describe.each(searchers)('finding files: %s', (kind) => {
  test('lists what version control does not ignore', async () => {
    const { host, cwd, scratch } = await setUp(kind);
    const names = [awkward, '.hidden', 'src/a.ts'].sort();
    for (const name of names) scratch.write(`orchard/${name}`, '');
    expect((await host.disk.listFiles(cwd)).sort()).toEqual(names);

    execFileSync('git', ['init', '-q'], { cwd, env: scratch.environment });
    scratch.write('orchard/.gitignore', 'src\n');
    expect((await host.disk.listFiles(cwd)).sort()).toEqual([awkward, '.gitignore', '.hidden']);
  });

  test('searches by pattern, path and glob', async () => {
    const { host, cwd, scratch } = await setUp(kind);
    scratch.write('orchard/-a b.txt', "one\n-it's 12\n");
    scratch.write('orchard/src/.b.ts', "-it's 3\n");
    const [text, code] = ["-a b.txt:2:-it's 12", "src/.b.ts:1:-it's 3"];
    const search = (query, signal = never) =>
      host.disk.search(cwd, { pattern: "-it's \\d+", path: '.', ...query }, signal);

    expect((await search({})).sort()).toEqual([`./${text}`, `./${code}`]);
    expect(await search({ glob: '*.{ts,js}' })).toEqual([`./${code}`]);
    expect(await search({ glob: '!src' })).toEqual([`./${text}`]);
    expect(await search({ path: '-a b.txt' })).toEqual([text]);
    expect(await search({ path: 'src', pattern: '[\\d.]$' })).toEqual([code]);
    expect(await search({ pattern: 'absent' })).toEqual([]);
    await expect(search({ pattern: '(' })).rejects.toThrow(
      /local|ripgrep/.test(kind) ? /regex/ : /grep: /,
    );
    await expect(search({ path: 'nowhere' })).rejects.toThrow('No such file');
    await expect(search({}, AbortSignal.abort())).rejects.toThrow('aborted');
  });
});
