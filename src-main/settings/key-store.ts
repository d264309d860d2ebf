import fs from 'node:fs';
import path from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import { writeDurably } from '../base/durable-file';
import { errorCode } from '../base/error-code';

/** The system's key store. Any call may show a password prompt, so avoid calls at start-up. */
export interface Cipher {
  isAvailable(): boolean;
  encrypt(text: string): Buffer;
  decrypt(bytes: Buffer): string;
}

/** Stores API keys and tokens encrypted in `keys.json`, or in memory if the system has no key store. */
export class KeyStore {
  readonly #file: string;
  readonly #unstored = new Map<string, string>();
  readonly #oneAtATime = pLimit(1);

  constructor(
    dataFolder: string,
    private readonly cipher: Cipher,
  ) {
    this.#file = path.join(dataFolder, 'keys.json');
  }

  get canStore(): boolean {
    return this.cipher.isAvailable();
  }

  has(name: string): boolean {
    return this.#unstored.has(name) || this.#read().has(name);
  }

  get(name: string): string | null {
    const encrypted = this.#read().get(name);
    if (this.#unstored.has(name) || !encrypted) return this.#unstored.get(name) ?? null;
    try {
      return this.cipher.decrypt(Buffer.from(encrypted, 'base64'));
    } catch (error) {
      const advice = 'Unlock the system’s key store, or enter the key again in Settings.';
      throw new Error(`The key of “${name}” cannot be read. ${advice}`, { cause: error });
    }
  }

  set(name: string, key: string | null): Promise<void> {
    return this.#oneAtATime(async () => {
      const stored = this.#read();
      let hasChanged = stored.delete(name);
      this.#unstored.delete(name);
      if (key && this.canStore) {
        stored.set(name, this.cipher.encrypt(key).toString('base64'));
        hasChanged = true;
      } else if (key) {
        this.#unstored.set(name, key);
      }
      if (hasChanged) await writeDurably(this.#file, JSON.stringify(Object.fromEntries(stored)));
    });
  }

  #read(): Map<string, string> {
    try {
      const stored: unknown = JSON.parse(fs.readFileSync(this.#file, 'utf8'));
      return new Map(Object.entries(z.record(z.string(), z.string()).parse(stored)));
    } catch (error) {
      // Treat a corrupt file as empty, so that the user is asked to enter the keys again.
      const isGarbled = error instanceof SyntaxError || error instanceof z.ZodError;
      if (isGarbled || errorCode(error) === 'ENOENT') return new Map();
      throw error;
    }
  }
}
