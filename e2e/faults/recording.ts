import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { markerVariable } from '../../src-main/hosts/host';
import { isDeepStrictEqual } from 'node:util';
import { contentsOf } from '../../testing/folders';
import type { Main } from '../../testing/in-process';
import type { Delivery } from '../support/once';

/** The scenarios mark each message with a word in capitals. CONFLICT and HEAD are git's own words. */
export const wordsIn = (text: string): string[] =>
  text.match(/\b(?!CONFLICT|HEAD)[A-Z]{4,}\b/g) ?? [];

/** Calls back as a message leaves: its first byte to an agent, or the start of its command. */
export function watchDeliveries(
  main: Main,
  onDelivery: (delivery: Delivery) => void,
  onSpawn = (marker: string) => void marker,
) {
  const host = main.parts.hosts.local;
  const spawn = host.spawn.bind(host);
  host.spawn = async (command, cwd) => {
    if (command.command === 'git') {
      const git = await spawn(command, cwd);
      // A copy of the folders that was made while git merged would be torn, in a way that no kill leaves them.
      if (command.args.includes('merge')) await git.exited;
      return git;
    }
    onSpawn(command.env[markerVariable]);
    if (command.args[0] === '-c') onDelivery({ typed: wordsIn(command.args.at(-1)), told: [] });
    const child = await spawn(command, cwd);
    const write = child.stdin.write.bind(child.stdin);
    child.stdin.write = (bytes) => {
      const { method, params } = JSON.parse(Buffer.from(bytes).toString());
      if (['session/prompt', '_session/steering'].includes(method)) {
        const message = params.prompt.find(({ text }) => !text?.startsWith('<context>'));
        const rest = params.prompt
          .filter((block) => block !== message)
          .map((block) => Object.values(block).join(' '));
        onDelivery({
          agentSessionId: params.sessionId,
          typed: wordsIn(message.text),
          told: wordsIn(rest.join(' ')),
        });
      }
      return write(bytes);
    };
    return child;
  };
}

/** What lies on disk beside the database, from the scratch folder. */
const world = ['orchard', 'home', 'data/attachments', 'data/checkpoints'];

/** It goes on past what is missing, or vanishes under a git that is still at work. */
function copyWorld(from: string, to: string) {
  fs.mkdirSync(to, { recursive: true });
  for (const name of world) fs.rmSync(`${to}/${name}`, { recursive: true, force: true });
  const script = 'tar -cf - "$@" | tar -xpf - -C "$0"';
  spawnSync('sh', ['-c', script, to, ...world], { cwd: from });
}

/**
 * Records one run so that it can be cut off after any of its commits. With checkpoints off, SQLite
 * only appends to its log, so the log's length is a clock, and each commit's end is a place to cut.
 * The files are copied at each commit.
 */
export class Recording {
  readonly #effects: { at: number; kind: string; value }[] = [];
  readonly #copies: { at: number; folder: string }[] = [];
  readonly #file: string;
  #start = Infinity;

  constructor(private readonly main: Main) {
    const { database } = main.parts;
    this.#file = database.connection.name;
    database.connection.pragma('wal_autocheckpoint = 0');

    const { route } = main;
    main.route = async (client, name, payload) => {
      this.#note('asked', { name, payload });
      const reply = await route(client, name, payload);
      if (reply.ok) this.#note('acknowledged', { name, payload, result: reply.value });
      return reply;
    };
    main.audience.observe((event) => this.#note('shown', event));
    watchDeliveries(
      main,
      (delivery) => this.#note('delivered', delivery),
      (marker) => this.#note('spawned', marker),
    );
    for (const name of ['transaction', 'run']) {
      const write = database[name].bind(database);
      database[name] = (...args) => {
        this.#copyOnce();
        const result = write(...args);
        this.#copyOnce();
        return result;
      };
    }
  }

  /** What came before this is only the setting, and is not cut. */
  begin(start = this.#now) {
    this.#start = start;
    this.#copyOnce();
  }

  /** Ends the run, and returns one cut for each commit. */
  async cuts() {
    const [database, log] = ['', '-wal'].map((suffix) => fs.readFileSync(this.#file + suffix));
    const ends = commitEnds(log).filter((end) => end >= this.#start);
    const effects = [...this.#effects];
    const copies = [...this.#copies];
    this.#start = Infinity;
    await this.main.close();

    const before = (limit: number, wanted: string) =>
      effects.filter(({ at, kind }) => at < limit && kind === wanted).map(({ value }) => value);
    const copyAt = (from: number) => copies.find(({ at }) => at >= from).folder;
    const filesAt = (from: number) => contentsOf(copyAt(from), { withGit: true });
    return ends.map((end, index) => ({
      /** If no file changed before the next commit, the two moments of `restore` are the same. */
      changesFiles: () => !isDeepStrictEqual(filesAt(end), filesAt(ends[index + 1] ?? end)),
      /** The worst case: everything that the world saw, up to the very moment of the next commit. */
      seen: (kind: string) => before(ends[index + 1] ?? Infinity, kind),
      /** Leaves the folders as a SIGKILL would: right after this commit, or right before the next. */
      restore: (moment: 'after' | 'before the next') => {
        const from = moment === 'after' ? end : (ends[index + 1] ?? end);
        copyWorld(copyAt(from), this.main.scratch.root);
        fs.rmSync(`${this.#file}-shm`, { force: true });
        fs.writeFileSync(this.#file, database);
        fs.writeFileSync(`${this.#file}-wal`, log.subarray(0, end));
      },
    }));
  }

  get #now(): number {
    return fs.statSync(`${this.#file}-wal`, { throwIfNoEntry: false })?.size ?? Infinity;
  }

  #copyOnce() {
    const at = this.#now;
    if (this.#start === Infinity || at === this.#copies.at(-1)?.at) return;
    const { root } = this.main.scratch;
    this.#copies.push({ at, folder: `${root}/copies/${at}` });
    copyWorld(root, `${root}/copies/${at}`);
  }

  #note(kind: string, value) {
    this.#effects.push({ at: this.#now, kind, value });
  }
}

/** A frame is a page and a header, whose second field is set only on a commit's last frame. */
function commitEnds(log: Buffer): number[] {
  const frameBytes = 24 + log.readUInt32BE(8);
  const ends = [];
  for (let at = 32; at + frameBytes <= log.length; at += frameBytes) {
    if (log.readUInt32BE(at + 4) !== 0) ends.push(at + frameBytes);
  }
  return ends;
}
