import { isUtf8 } from 'node:buffer';
import type { FileHandle } from 'node:fs/promises';
import { markedEncodingOf, notUnicodeError } from '../../base/text-encoding';
import { longestLine } from './session-file';

const chunkBytes = 256 * 1024;

export interface Line {
  readonly number: number;
  /** The JSON values on the line. A part that does not parse is `undefined`. */
  readonly values: readonly unknown[];
  readonly bytesRead: number;
}

/** Yields the non-blank lines of a file. LF, CRLF and CR all end a line. */
export async function* readLines(file: FileHandle, size: number): AsyncGenerator<Line> {
  let utf16: InstanceType<typeof TextDecoder> | undefined;
  let pending = '';
  let endedInReturn = false;
  let number = 0;

  for (let position = 0, isLast = false; !isLast;) {
    const buffer = Buffer.allocUnsafe(Math.min(chunkBytes, size - position));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, position);
    const bytes = buffer.subarray(0, bytesRead);
    const marked = position === 0 ? markedEncodingOf(bytes) : undefined;
    if (marked && marked !== 'utf-8') utf16 = new TextDecoder(marked);
    position += bytesRead;
    isLast = bytesRead === 0;

    // UTF-8 is split as raw bytes and decoded line by line, so a bad byte can be traced to its line.
    const text = isLast
      ? '\r'
      : (utf16?.decode(bytes, { stream: true }) ?? bytes.toString('latin1'));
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
      const raw = utf16 ? null : Buffer.from(line, 'latin1');
      // Strip the end-of-file mark that some Windows tools write. `trim` also strips a byte order mark.
      const trimmed = String(raw ?? line)
        .replace('\x1a', '')
        .trim();
      if (!trimmed) continue;
      const whole = parsed(trimmed);
      // A line truncated in the middle of a character is damaged, not wrongly encoded. UTF-16 without a byte
      // order mark is recognised by zero bytes in the first line.
      const isOtherEncoding =
        whole === undefined ? number === 1 && /^\0?\{\0/.test(line) : raw && !isUtf8(raw);
      if (isOtherEncoding) throw notUnicodeError(number);
      const values = whole === undefined ? splitJoinedObjects(trimmed).map(parsed) : [whole];
      yield { number, values, bytesRead: position };
    }
  }
}

function splitJoinedObjects(line: string): string[] {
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
