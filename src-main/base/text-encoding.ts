export interface DecodedText {
  /** Bytes that do not decode stand as U+FFFD. */
  readonly text: string;
  readonly encoding: 'utf-8' | 'utf-16le' | 'utf-16be';
  readonly hasByteOrderMark: boolean;
  /** Every byte decoded. */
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

/** Reads Unicode, by the byte order mark or else as UTF-8, and guesses nothing. Null if the bytes are not text. */
export function decodeText(bytes: Uint8Array): DecodedText | null {
  const marked = markedEncodingOf(bytes);
  const encoding = marked ?? 'utf-8';
  const text = new TextDecoder(encoding).decode(bytes);
  const form = { encoding, hasByteOrderMark: marked !== undefined };
  if (!isReadable(text)) return null;
  return { ...form, text, isUnicode: encodeText(text, form).equals(bytes) };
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

/** Text has no NUL and few control characters beyond white space and terminal colours. */
function isReadable(text: string): boolean {
  const sample = text.slice(0, sampleCharacters);
  const controls = [...(sample.match(/\p{Cc}/gu) ?? [])].filter(
    (c) => !'\t\n\r\f\b\x1b'.includes(c),
  );
  return !text.includes('\0') && controls.length <= 1 + sample.length / 100;
}
