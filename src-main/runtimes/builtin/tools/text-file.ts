import { sha256 } from '../../../base/sha256';
import { decodeText, encodeText, type DecodedText } from '../../../base/text-encoding';
import type { Host } from '../../../hosts/host';

export const largestFile = 20 * 1024 * 1024;

export interface TextFile extends DecodedText {
  readonly bytes: Buffer;
  readonly sha256: string;
}

export async function readText(host: Host, path: string): Promise<TextFile | null> {
  const bytes = await host.disk.readFile(path, largestFile);
  return bytes && textFileOf(path, bytes);
}

export function textFileOf(path: string, bytes: Buffer): TextFile {
  const decoded = decodeText(bytes);
  if (!decoded) throw new Error(`${path} is not a text file.`);
  return { ...decoded, bytes, sha256: sha256(bytes) };
}

/** Encodes a file's new content with the encoding and line endings that the file already had. */
export function rewritten(file: TextFile | null, text: string): Buffer {
  if (!file) return Buffer.from(text);
  checkFits(file, text);
  return encodeText(withLineEndsOf(file.text, text), file);
}

export interface Replacement {
  readonly oldText: string;
  readonly newText: string;
  readonly everywhere: boolean;
}

/** Returns the file with a passage replaced and no other byte changed. */
export function edited(file: TextFile, { oldText, newText, everywhere }: Replacement): Buffer {
  checkFits(file, newText);
  // If the encoding is unknown, work in latin1, where each character is one byte.
  const asBytes = (text: string): string =>
    encodeText(text, { ...file, hasByteOrderMark: false }).toString('latin1');
  const text = file.isUnicode ? file.text : file.bytes.toString('latin1');
  const inFile = file.isUnicode ? String : asBytes;

  const places = placesOf(inFile(oldText), text);
  if (places.length === 0) {
    const advice =
      !file.isUnicode && oldText.includes('\uFFFD')
        ? ' Choose a passage with no \uFFFD in it.'
        : '';
    throw new Error(`oldText does not occur in the file.${advice}`);
  }
  if (places.length > 1 && !everywhere) {
    throw new Error(`oldText occurs ${places.length} times. Give more of its surroundings.`);
  }
  // In Shift-JIS, GBK and Big5, a character's second byte can look like an ASCII letter.
  const maySplit = ({ start }: { start: number }): boolean =>
    text.charCodeAt(start - 1) > 0x7f && text.charCodeAt(start) >= 0x40;
  if (!file.isUnicode && places.some(maySplit)) {
    throw new Error(
      'The passage may begin inside a character that is not Unicode. Begin it further on.',
    );
  }

  const between = [...places, null].map((place, index) =>
    text.slice(places[index - 1]?.end, place?.start),
  );
  const changed = between.join(inFile(withLineEndsOf(file.text, newText)));
  return file.isUnicode ? encodeText(changed, file) : Buffer.from(changed, 'latin1');
}

function checkFits({ isUnicode }: TextFile, text: string): void {
  if (isUnicode || !/\P{ASCII}/u.test(text)) return;
  throw new Error(
    'The file is not Unicode and its encoding is not known, so only ASCII can be put into it. Anything else would mix two encodings.',
  );
}

/** Converts `text` to the line endings that most lines of `like` use. */
function withLineEndsOf(like: string, text: string): string {
  const windows = like.split('\r\n').length - 1;
  const all = like.split('\n').length - 1;
  return all === 0 ? text : text.replace(/\r?\n/g, windows * 2 > all ? '\r\n' : '\n');
}

/** Finds each occurrence of a passage in a text, treating CRLF and LF as equal. */
function placesOf(passage: string, text: string): { start: number; end: number }[] {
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
