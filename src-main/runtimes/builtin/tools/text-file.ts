import { sha256 } from '../../../base/sha256';
import { decodeText, type DecodedText } from '../../../base/text-encoding';
import type { Host } from '../../../hosts/host';

const largestFile = 20 * 1024 * 1024;

export interface TextFile extends DecodedText {
  readonly sha256: string;
}

export async function readText(host: Host, path: string): Promise<TextFile | null> {
  const bytes = await host.readFile(path, largestFile);
  if (!bytes) return null;
  const decoded = await decodeText(bytes);
  if (!decoded) throw new Error(`${path} is not a text file.`);
  return { ...decoded, sha256: sha256(bytes) };
}

/** In the encoding that the file had. A character that it cannot hold is an error, not a "?". */
export async function encodeLike(file: TextFile | null, text: string): Promise<Buffer> {
  const { encoding = 'utf-8', hasByteOrderMark = false } = file ?? {};
  if (encoding === 'utf-8') return Buffer.from(hasByteOrderMark ? `\uFEFF${text}` : text);

  const { default: iconv } = await import('iconv-lite');
  const bytes = iconv.encode(text, encoding, { addBOM: hasByteOrderMark });
  if (new TextDecoder(encoding).decode(bytes) === text) return bytes;
  throw new Error(`The file is in ${encoding}, which cannot hold some of those characters.`);
}

/** Gives new text the line ends that most of `like` has. */
export function withLineEndsOf(like: string, text: string): string {
  const windows = like.split('\r\n').length - 1;
  const all = like.split('\n').length - 1;
  return all === 0 ? text : text.replace(/\r?\n/g, windows * 2 > all ? '\r\n' : '\n');
}

/** Where a passage stands in a text, whichever line ends either has. */
export function placesOf(passage: string, text: string): { start: number; end: number }[] {
  const plain = text.replaceAll('\r\n', '\n');
  const wanted = passage.replaceAll('\r\n', '\n');
  const places = [];
  let offset = 0;
  let plainOffset = 0;
  const inText = (target: number): number => {
    for (; plainOffset < target; plainOffset++) offset += text.startsWith('\r\n', offset) ? 2 : 1;
    return offset;
  };
  for (let at = plain.indexOf(wanted); at >= 0; at = plain.indexOf(wanted, at + wanted.length)) {
    places.push({ start: inText(at), end: inText(at + wanted.length) });
  }
  return places;
}
