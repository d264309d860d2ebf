import { crc32 } from 'node:zlib';
import { limits } from '#contract/limits';
import { OutputScreen } from '#contract/output-screen';
import { emulator } from '../base/laid-out';

/** Half of the output limit, less some room for the "characters cut" marker. */
const halfBytes = limits.toolOutputBytes / 2 - 64;
const shownCharacters = 4000;
const escape = '\x1b';
/** Matches a move of the cursor back over earlier text. Without one, laying out would save no room. */
const redraw = new RegExp(`\\r(?!\\n)|[\\b]|${escape}(\\[[\\d;]*[ADFGHdfu]|[8M])`);

export type OutputChange = { readonly append: string } | { readonly replace: string };

/**
 * Keeps one tool's output within the journal's limit. The start is stored as it arrives. Beyond that, only
 * the end is kept, in memory, until the tool finishes.
 */
export class ToolOutput {
  /** Identifies the stored text, which is not kept because a turn can have any number of tools. */
  #head = { length: 0, checksum: 0 };
  #headRoom = halfBytes;
  #tail = '';
  #cutCharacters = 0;
  /** True if `#tail` replaces the stored text instead of following it. */
  #isRewritten = false;

  /** The end of the output that is not stored yet, which is shown live after the stored part. */
  get liveTail(): string {
    return this.#tail.slice(-shownCharacters);
  }

  append(text: string): OutputChange | null {
    const taken = this.#tail === '' && !this.#isRewritten ? firstBytes(text, this.#headRoom) : '';
    const { length, checksum } = this.#head;
    if (taken) this.#head = { length: length + taken.length, checksum: crc32(taken, checksum) };
    this.#headRoom -= Buffer.byteLength(taken);
    this.#tail += text.slice(taken.length);
    if (this.#tail.length > 4 * halfBytes) this.#trimTail();
    return taken ? { append: taken } : null;
  }

  /** For agents that resend the whole output with each update. Only new text is added, where possible. */
  replace(text: string): OutputChange | null {
    this.#tail = '';
    this.#cutCharacters = 0;
    const { length, checksum } = this.#head;
    if (text.length >= length && crc32(text.slice(0, length)) === checksum) {
      this.#isRewritten = false;
      return this.append(text.slice(length));
    }
    if (Buffer.byteLength(text) <= this.#headRoom) {
      this.#head = { length: text.length, checksum: crc32(text) };
      this.#headRoom -= Buffer.byteLength(text);
      this.#isRewritten = false;
      return { replace: text };
    }
    this.#isRewritten = true;
    return this.append(text);
  }

  finish(): OutputChange | null {
    this.#trimTail();
    const cut = this.#cutCharacters.toLocaleString('en-US');
    const text = (this.#cutCharacters > 0 ? `\n[… ${cut} characters cut …]\n` : '') + this.#tail;
    const change = this.#isRewritten ? { replace: text } : { append: text };
    this.#tail = '';
    this.#cutCharacters = 0;
    this.#isRewritten = false;
    return text ? change : null;
  }

  #trimTail(): void {
    if (Buffer.byteLength(this.#tail) > halfBytes) this.#tail = withoutRedraws(this.#tail);
    const kept = lastBytes(this.#tail, halfBytes);
    this.#cutCharacters += this.#tail.length - kept.length;
    this.#tail = kept;
  }
}

/** Lays out the complete lines. A first line that redraws the stored text's last line gets its own line. */
function withoutRedraws(output: string): string {
  if (!redraw.test(output)) return output;
  const end = Math.max(0, output.lastIndexOf('\n'), output.lastIndexOf('\r'));
  const screen = new OutputScreen(emulator).write(output.slice(0, end));
  const text = screen.text + (screen.isOnEmptyLine ? '\n' : '');
  return `${text.startsWith('\n') ? '' : '\n'}${text}${output.slice(end)}`;
}

function firstBytes(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

function lastBytes(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const encoded = Buffer.from(text.slice(-bytes)).subarray(-bytes);
  return encoded.toString().replace(/^\uFFFD+/, '');
}
