// How settings and session files are read. They are released formats, and keep this decoding.
import { markedEncodingOf } from './text-encoding';

/** The Unicode encoding that a file's first bytes show. UTF-8 unless they show another. */
export function unicodeEncodingOf(bytes: Uint8Array): string {
  // Unmarked UTF-16 shows as a zero in every other byte, wherever the text is ASCII.
  const sample = bytes.subarray(0, 1024);
  const zeros = (parity: number): number =>
    sample.filter((byte, at) => byte === 0 && at % 2 === parity).length / (sample.length / 2);
  const [even, odd] = [zeros(0), zeros(1)];
  const unmarked =
    odd > 0.3 && even < 0.05 ? 'utf-16le' : even > 0.3 && odd < 0.05 ? 'utf-16be' : 'utf-8';
  return markedEncodingOf(bytes) ?? unmarked;
}

/** What is not Unicode is taken for the Western code page. */
export function decodeLeniently(bytes: Uint8Array): string {
  try {
    return new TextDecoder(unicodeEncodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}
