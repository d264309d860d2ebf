import fs from 'node:fs';
import path from 'node:path';
import { markerVariable } from '../../src-main/hosts/host';
import type { Main } from '../support/in-process';
import type { Delivery } from '../support/once';

/** The scenarios mark each message with a word in capitals. */
export const wordsIn = (text: string): string[] => text.match(/\b[A-Z]{4,}\b/g) ?? [];

/** Calls back as a message leaves: its first byte to an agent, or the start of its command. */
export function watchDeliveries(
  main: Main,
  onDelivery: (delivery: Delivery) => void,
  onSpawn = (marker: string) => void marker,
) {
  const host = main.parts.hosts.local;
  const spawn = host.spawn.bind(host);
  host.spawn = async (command, cwd) => {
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

/**
 * Records one run so that it can be cut off after any of its commits. With checkpoints off, SQLite
 * only appends to its log, so the log's length is a clock, and each commit's end is a place to cut.
 */
export class Recording {
  readonly #effects: { at: number; kind: string; value }[] = [];
  readonly #file: string;
  #start = 0;

  constructor(private readonly main: Main) {
    const { database, blobs } = main.parts;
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
    const put = blobs.put.bind(blobs);
    blobs.put = async (...args) => {
      const stored = await put(...args);
      this.#note('stored', { name: stored.sha256, bytes: args[0] });
      return stored;
    };
  }

  /** What came before this is only the setting, and is not cut. */
  begin() {
    this.#start = this.#now;
  }

  /** Ends the run, and returns one cut for each commit. */
  async cuts() {
    const [database, log] = ['', '-wal'].map((suffix) => fs.readFileSync(this.#file + suffix));
    const effects = [...this.#effects];
    await this.main.close();

    const ends = commitEnds(log).filter((end) => end >= this.#start);
    const before = (limit: number, wanted: string) =>
      effects.filter(({ at, kind }) => at < limit && kind === wanted).map(({ value }) => value);
    return ends.map((end, index) => ({
      /** The worst case: everything that the world saw, up to the very moment of the next commit. */
      seen: (kind: string) => before(ends[index + 1] ?? Infinity, kind),
      /** Leaves the data folder as a SIGKILL right after this commit would. */
      restore: () => {
        const blobs = path.join(path.dirname(this.#file), 'attachments');
        for (const gone of [blobs, `${this.#file}-shm`]) {
          fs.rmSync(gone, { recursive: true, force: true });
        }
        fs.mkdirSync(blobs);
        for (const { name, bytes } of before(end, 'stored')) {
          fs.writeFileSync(path.join(blobs, name), bytes);
        }
        fs.writeFileSync(this.#file, database);
        fs.writeFileSync(`${this.#file}-wal`, log.subarray(0, end));
      },
    }));
  }

  get #now(): number {
    return fs.statSync(`${this.#file}-wal`, { throwIfNoEntry: false })?.size ?? Infinity;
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
