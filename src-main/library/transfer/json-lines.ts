import { isUtf8 } from 'node:buffer';
import type { FileHandle } from 'node:fs/promises';
import { unicodeEncodingOf } from '../../base/lenient-encoding';
import { longestLine } from './session-file';

const chunkBytes = 256 * 1024;

export interface Line {
  readonly number: number;
  /** The whole values on it. An `undefined` stands for a part that is torn. */
  readonly values: readonly unknown[];
  readonly bytesRead: number;
}

/** The lines of a file that are not blank, in whichever encoding and line ends it was saved. */
export async function* readLines(file: FileHandle, size: number): AsyncGenerator<Line> {
  let decode: Decoding | undefined;
  let pending = '';
  let endedInReturn = false;
  let number = 0;

  for (let position = 0, isLast = false; !isLast;) {
    const buffer = Buffer.allocUnsafe(Math.min(chunkBytes, size - position));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, position);
    const bytes = buffer.subarray(0, bytesRead);
    position += bytesRead;
    isLast = bytesRead === 0;
    decode ??= decodingOf(bytes);

    const text = isLast ? '\r' : decode.chunk(bytes);
    const [first = '', ...rest] = (endedInReturn ? text.replace(/^\n/, '') : text).split(
      /\r\n|\r|\n/,
    );
    endedInReturn = text.endsWith('\r');
    const lines = [pending + first, ...rest];
    if (pending.length + first.length > longestLine) {
      throw new Error(`Line ${number + 1} is longer than 32 MB, the limit for a line.`);
    }
    pending = lines.pop() ?? '';

    for (const line of lines) {
      number++;
      // This also takes a BOM off, and the end-of-file mark of some Windows tools.
      const trimmed = decode.line(line).replace('\x1a', '').trim();
      if (trimmed) yield { number, values: valuesOn(trimmed), bytesRead: position };
    }
  }
}

interface Decoding {
  chunk(bytes: Buffer): string;
  line(text: string): string;
}

/** UTF-8 is judged line by line, so that one torn character does not garble the other lines. */
function decodingOf(start: Buffer): Decoding {
  const encoding = unicodeEncodingOf(start);
  if (encoding !== 'utf-8') {
    const decoder = new TextDecoder(encoding);
    return { chunk: (bytes) => decoder.decode(bytes, { stream: true }), line: (text) => text };
  }
  const western = new TextDecoder('windows-1252');
  return {
    chunk: (bytes) => bytes.toString('latin1'),
    line(text) {
      const bytes = Buffer.from(text, 'latin1');
      const isTornAtEnd = (): boolean =>
        [1, 2, 3].some((cut) => bytes.at(-1) !== 0x7d && isUtf8(bytes.subarray(0, -cut)));
      return isUtf8(bytes) || isTornAtEnd() ? bytes.toString() : western.decode(bytes);
    },
  };
}

function valuesOn(line: string): unknown[] {
  const whole = parsed(line);
  return whole === undefined ? gluedParts(line).map(parsed) : [whole];
}

/** Cuts a line after each object that closes, outside any string. */
function gluedParts(line: string): string[] {
  const parts: string[] = [];
  let [start, depth, isInString] = [0, 0, false];
  for (let at = 0; at < line.length; at++) {
    const character = line[at];
    if (isInString && character === '\\') at++;
    else if (character === '"') isInString = !isInString;
    else if (!isInString && character === '{') depth++;
    else if (!isInString && character === '}' && --depth === 0) {
      parts.push(line.slice(start, at + 1));
      start = at + 1;
    }
  }
  return start < line.length ? [...parts, line.slice(start)] : parts;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
