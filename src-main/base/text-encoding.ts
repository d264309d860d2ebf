import { isUtf8 } from 'node:buffer';
import { Refused } from '#contract/reply';

export interface DecodedText {
  /** Invalid bytes are replaced with U+FFFD. */
  readonly text: string;
  readonly encoding: 'utf-8' | 'utf-16le' | 'utf-16be';
  readonly hasByteOrderMark: boolean;
  /** True if every byte was valid in that encoding. */
  readonly isUnicode: boolean;
}

const sampleCharacters = 64 * 1024;

const byteOrderMarks = [
  { encoding: 'utf-8', mark: [0xef, 0xbb, 0xbf] },
  { encoding: 'utf-16le', mark: [0xff, 0xfe] },
  { encoding: 'utf-16be', mark: [0xfe, 0xff] },
] as const;

export function markedEncodingOf(bytes: Uint8Array): DecodedText['encoding'] | undefined {
  return byteOrderMarks.find(({ mark }) => mark.every((byte, at) => bytes[at] === byte))?.encoding;
}

/** Decodes by the byte order mark, or else as UTF-8. Returns null for binary data. */
export function decodeText(bytes: Uint8Array): DecodedText | null {
  const marked = markedEncodingOf(bytes);
  const encoding = marked ?? 'utf-8';
  const text = new TextDecoder(encoding).decode(bytes);
  const form = { encoding, hasByteOrderMark: marked !== undefined };
  if (!isReadable(text)) return null;
  return { ...form, text, isUnicode: encodeText(text, form).equals(bytes) };
}

/** Decodes UTF-8, showing each invalid byte in hexadecimal, such as `‹E9›`. */
export function decodeShowingBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return String(bytes);
  // Latin-1 maps each byte to one character. This matches one UTF-8 sequence, or else one stray byte.
  const sequence =
    /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;
  return bytes.toString('latin1').replace(sequence, (found) => {
    const own = Buffer.from(found, 'latin1');
    return isUtf8(own) ? String(own) : own.toString('hex').toUpperCase().replace(/../g, '‹$&›');
  });
}

export function encodeText(
  text: string,
  { encoding, hasByteOrderMark }: Pick<DecodedText, 'encoding' | 'hasByteOrderMark'>,
): Buffer {
  const bytes = Buffer.from(
    hasByteOrderMark ? `\uFEFF${text}` : text,
    encoding === 'utf-8' ? 'utf8' : 'utf16le',
  );
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

function isReadable(text: string): boolean {
  const sample = text.slice(0, sampleCharacters);
  const controls = [...(sample.match(/\p{Cc}/gu) ?? [])].filter(
    (c) => !'\t\n\r\f\b\x1b'.includes(c),
  );
  return !text.includes('\0') && controls.length <= 1 + sample.length / 100;
}

/** Settings and session files in another encoding are refused, rather than read with wrong characters. */
export function notUnicodeError(line: number): Refused {
  return new Refused('invalid', `Line ${line} is not valid UTF-8. Save the file as UTF-8.`);
}
