export interface DecodedText {
  readonly text: string;
  readonly encoding: string;
  readonly hasByteOrderMark: boolean;
}

const sampleBytes = 64 * 1024;

const byteOrderMarks = [
  { encoding: 'utf-8', mark: [0xef, 0xbb, 0xbf] },
  { encoding: 'utf-16le', mark: [0xff, 0xfe] },
  { encoding: 'utf-16be', mark: [0xfe, 0xff] },
];

/** The Unicode encoding that a file's first bytes show. UTF-8 unless they show another. */
export function unicodeEncodingOf(bytes: Uint8Array): Omit<DecodedText, 'text'> {
  const marked = byteOrderMarks.find(({ mark }) => mark.every((byte, at) => bytes[at] === byte));
  if (marked) return { encoding: marked.encoding, hasByteOrderMark: true };

  // Unmarked UTF-16 shows as a zero in every other byte, wherever the text is ASCII.
  const sample = bytes.subarray(0, 1024);
  const zeros = (parity: number): number =>
    sample.filter((byte, at) => byte === 0 && at % 2 === parity).length / (sample.length / 2);
  const [even, odd] = [zeros(0), zeros(1)];
  if (odd > 0.3 && even < 0.05) return { encoding: 'utf-16le', hasByteOrderMark: false };
  if (even > 0.3 && odd < 0.05) return { encoding: 'utf-16be', hasByteOrderMark: false };
  return { encoding: 'utf-8', hasByteOrderMark: false };
}

/** Reads a file that has to be text. What is not Unicode is taken for the Western code page. */
export function decodeLeniently(bytes: Uint8Array): string {
  return (
    tryDecoding(bytes, unicodeEncodingOf(bytes).encoding) ??
    new TextDecoder('windows-1252').decode(bytes)
  );
}

/** Reads a text file in whatever encoding it was saved. Null if the bytes are not text. */
export async function decodeText(bytes: Uint8Array): Promise<DecodedText | null> {
  const unicode = unicodeEncodingOf(bytes);
  const text = tryDecoding(bytes, unicode.encoding);
  if (text !== null) return isReadable(text) ? { ...unicode, text } : null;

  for (const encoding of await likelyCodePages(bytes.subarray(0, sampleBytes))) {
    const text = tryDecoding(bytes, encoding);
    if (text !== null && isReadable(text)) return { text, encoding, hasByteOrderMark: false };
  }
  return null;
}

async function likelyCodePages(sample: Uint8Array): Promise<string[]> {
  const { analyse } = await import('chardet');
  const western = 'windows-1252';
  const guesses = analyse(sample).filter(({ name }) => !name.startsWith('UTF'));

  // Accented Latin letters stand alone among ASCII ones, and a few of them are no basis for a guess.
  const high = sample.filter((byte) => byte > 0x7f).length;
  const paired = sample.filter((byte, at) => byte > 0x7f && (sample[at + 1] ?? 0) > 0x7f).length;
  const isLatin = paired < high / 3;
  const best = guesses[0]?.confidence ?? 0;
  const westernScore = guesses.find(({ name }) => /8859-1$|1252/.test(name))?.confidence ?? 0;
  if (isLatin && (best < 30 || westernScore >= best * 0.8)) return [western];

  const plausible = guesses.filter(({ name }) => isLatin || !/8859-[129]$|125[024]/.test(name));
  return [...plausible.map(({ name }) => name), western];
}

function tryDecoding(bytes: Uint8Array, encoding: string): string | null {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return null;
  }
}

/** Text has no NUL and few control characters beyond white space and terminal colours. */
function isReadable(text: string): boolean {
  const sample = text.slice(0, sampleBytes);
  const controls = [...(sample.match(/\p{Cc}/gu) ?? [])].filter(
    (c) => !'\t\n\r\f\b\x1b'.includes(c),
  );
  return !text.includes('\0') && controls.length <= 1 + sample.length / 100;
}
