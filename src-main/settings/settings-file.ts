import fs from 'node:fs';
import path from 'node:path';
import { applyEdits, modify, parse } from 'jsonc-parser';
import pLimit from 'p-limit';
import { messageOf, Refused } from '#contract/reply';
import { writeDurably } from '../base/durable-file';
import { errorCode } from '../base/error-code';
import { decodeText, notUnicodeError } from '../base/text-encoding';
import { danglingDefaults, parseSettings } from './parse-settings';
import { settingsSchema, type Settings } from './settings-schema';

/** The file is polled, because polling works for symlinks and for editors that save by renaming. */
const pollMs = { usual: 300, slow: 3000 };

/** Watches `settings.json`. While the file cannot be read or parsed, the last valid settings stay in use. */
export class SettingsFile {
  readonly path: string;
  current: Settings = settingsSchema.parse({});
  problems: readonly string[] = [];
  #secondLook: NodeJS.Timeout | undefined;
  #text: string | undefined;
  readonly #oneAtATime = pLimit(1);
  readonly #onFileChange = (): void => this.refresh();

  constructor(
    dataFolder: string,
    private readonly onChange: () => void,
  ) {
    this.path = path.join(dataFolder, 'settings.json');
    this.#load();
    this.poll('usual');
  }

  /** With no window open, polling is most of what an idle Holdfast does, so it is slowed down then. */
  poll(pace: keyof typeof pollMs): void {
    this.close();
    fs.watchFile(this.path, { interval: pollMs[pace], persistent: false }, this.#onFileChange);
    // `watchFile` takes its first stat in another thread, and misses a change made before that.
    this.#secondLook = setTimeout(this.#onFileChange, pollMs.usual).unref();
  }

  refresh(): void {
    if (this.#load()) this.onChange();
  }

  /** Sets one value, or removes it if `value` is undefined. Comments and formatting are preserved. */
  change(key: readonly (string | number)[], value: unknown): Promise<void> {
    return this.#oneAtATime(async () => {
      const text = this.#read();
      const before = parseSettings(text);
      if (!before.settings) throw new Refused('invalid', before.problems.join(' '));

      let edited = withValue(text, key, value);
      // Removing an agent or a model also removes the default that named it.
      const dangling = (of: string): string[] => danglingDefaults(parse(of)).map((one) => one.key);
      const orphans =
        value === undefined ? dangling(edited).filter((one) => !dangling(text).includes(one)) : [];
      for (const orphan of orphans) edited = withValue(edited, [orphan], undefined);
      // A default may be set before the agent or model that it names has been added.
      const problems = parseSettings(edited).problems.slice(dangling(edited).length);
      const what = (problem: string): string => problem.replace(/^settings.json, line \d+, /, '');
      const added = problems.map(what).find((one) => !before.problems.map(what).includes(one));
      if (added) throw new Refused('invalid', added);

      await writeDurably(fs.existsSync(this.path) ? fs.realpathSync(this.path) : this.path, edited);
      this.refresh();
    });
  }

  async ensureExists(): Promise<void> {
    if (!fs.existsSync(this.path)) await writeDurably(this.path, '{\n}\n');
  }

  close(): void {
    clearTimeout(this.#secondLook);
    fs.unwatchFile(this.path, this.#onFileChange);
  }

  #read(): string {
    try {
      return decodeSettings(fs.readFileSync(this.path));
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return '';
      throw error;
    }
  }

  /** Returns whether anything changed. */
  #load(): boolean {
    try {
      const text = this.#read();
      if (text === this.#text) return false;
      this.#text = text;
      const { settings, problems } = parseSettings(text);
      this.current = settings ?? this.current;
      this.problems = problems;
    } catch (error) {
      this.#text = undefined;
      this.problems = [`settings.json could not be read: ${messageOf(error)}`];
    }
    return true;
  }
}

function decodeSettings(bytes: Buffer): string {
  const { text = '', isUnicode = false } = decodeText(bytes) ?? {};
  if (isUnicode) return text;
  const [readable = ''] = text.split('\uFFFD');
  throw notUnicodeError(readable.split(/\r\n?|\n/).length);
}

function withValue(text: string, key: readonly (string | number)[], value: unknown): string {
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  try {
    return applyEdits(text, modify(text, [...key], value, { formattingOptions }));
  } catch {
    // jsonc-parser throws when a parent of the key has the wrong type.
    const advice = 'Check that part of the file.';
    throw new Refused('invalid', `“${key.join('.')}” cannot be set in settings.json. ${advice}`);
  }
}
