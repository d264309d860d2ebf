// Merges two versions of a file hunk by hunk, for Undo, Redo, Rewind, Apply, Save and Update.
//
// Invariant: a conflict that the user has not resolved keeps my side, and no conflict marker is
// ever written.
import { bothOf, type Conflict, type Resolution, type Resolutions } from '#contract/conflicts';
import { Refused } from '#contract/reply';
import { sha256 } from '../../base/sha256';
import { decodeShowingBytes, decodeText, encodeText } from '../../base/text-encoding';
import { lineEndsAdapter } from '../../checkpoints/store/line-ends';
import { splitLines } from '../line-changes';
import { mergeLines, type LineConflict } from './merge-lines';

const contextLines = 3;

/** A null version means that the file does not exist. */
export interface ThreeVersions {
  readonly path: string;
  readonly base: Buffer | null;
  readonly mine: Buffer | null;
  readonly theirs: Buffer | null;
  /** One of the versions is a symlink, whose target cannot be merged. */
  readonly isLink?: boolean;
}

export interface Authors {
  readonly mine: string;
  readonly theirs: string;
}

export interface ResolvedFile {
  readonly bytes: Buffer | null;
  /** Every conflict in the file, including those that are resolved. */
  readonly conflicts: readonly Conflict[];
}

/** The three versions as text, and how to turn text back into the bytes of my version's encoding. */
interface Texts {
  readonly texts: readonly string[];
  readonly isUnicode: boolean;
  readonly encode: (text: string) => Buffer;
}

export function resolveFile(
  versions: ThreeVersions,
  authors: Authors,
  resolutions: Resolutions,
): ResolvedFile {
  const decoded = textsOf(versions);
  if (!decoded) return chooseWhole(versions, authors, resolutions);
  const { path } = versions;
  const { isUnicode, encode } = decoded;
  const [base = [], mine = [], theirs = []] = decoded.texts.map(splitLines);
  const shown = (lines: readonly string[]): string =>
    isUnicode ? lines.join('') : decodeShowingBytes(encode(lines.join('')));

  const conflicts: Conflict[] = [];
  const occurrences = new Map<string, number>();
  const merged = mergeLines(base, mine, theirs).map((part) => {
    if (typeof part === 'string') return part;
    const hash = sha256(JSON.stringify([path, part.mine, part.theirs]));
    occurrences.set(hash, (occurrences.get(hash) ?? 0) + 1);
    const key = `${hash}-${occurrences.get(hash)}`;
    const end = part.at + part.mine.length;
    conflicts.push({
      key,
      path,
      mine: { author: authors.mine, text: shown(part.mine) },
      theirs: { author: authors.theirs, text: shown(part.theirs) },
      lines: {
        start: part.at + 1,
        theirStart: part.theirsAt + 1,
        above: shown(mine.slice(Math.max(0, part.at - contextLines), part.at)),
        below: shown(mine.slice(end, end + contextLines)),
        canEdit: isUnicode,
      },
    });
    const resolution = resolutions[key] ?? 'mine';
    if (typeof resolution === 'object' && !isUnicode) {
      throw new Refused('invalid', `${path} is not Unicode, so its lines cannot be edited here.`);
    }
    const lineEnd = (mine[part.at] ?? mine.at(-1) ?? '').endsWith('\r\n') ? '\r\n' : '\n';
    return textFor(part, resolution, lineEnd, end === mine.length);
  });
  return { bytes: encode(merged.join('')), conflicts };
}

function textFor(
  sides: LineConflict,
  resolution: Resolution,
  lineEnd: string,
  isLast: boolean,
): string {
  const [mine, theirs] = [sides.mine.join(''), sides.theirs.join('')];
  if (typeof resolution === 'string') {
    return { mine, theirs, both: bothOf(mine, theirs, lineEnd) }[resolution];
  }
  const { text } = resolution;
  // Without a line end, the typed text would run into the line that follows it.
  const ended = text === '' || text.endsWith('\n') || isLast ? text : `${text}\n`;
  return ended.replace(/\r?\n/g, lineEnd);
}

function textsOf({ base, mine, theirs, isLink }: ThreeVersions): Texts | null {
  if (!mine || !theirs || isLink) return null;
  const versions = [base ?? Buffer.of(), mine, theirs].map(lineEndsAdapter(base ?? theirs, mine));
  const decoded = versions.map(decodeText);
  const [, form] = decoded;
  if (!form || decoded.includes(null)) return null;
  if (decoded.every((one) => one?.isUnicode)) {
    const texts = decoded.map((one) => one?.text ?? '');
    return { texts, isUnicode: true, encode: (text) => encodeText(text, form) };
  }
  if (versions.some((bytes) => bytes.includes(0))) return null;
  // Latin-1 maps each byte to one character, so lines in any other encoding pass through unchanged.
  const texts = versions.map((bytes) => bytes.toString('latin1'));
  return { texts, isUnicode: false, encode: (text) => Buffer.from(text, 'latin1') };
}

function chooseWhole(
  { path, mine, theirs, isLink }: ThreeVersions,
  authors: Authors,
  resolutions: Resolutions,
): ResolvedFile {
  const describe = (bytes: Buffer | null): string => {
    if (!bytes) return 'No file';
    const text = decodeText(bytes)?.text;
    if (text === undefined) return `A binary file of ${bytes.length.toLocaleString('en-US')} bytes`;
    const lines = splitLines(text).length;
    if (isLink && lines <= 1) return text.slice(0, 500);
    return `A file of ${lines.toLocaleString('en-US')} ${lines === 1 ? 'line' : 'lines'}`;
  };
  const key = sha256(JSON.stringify([path, ...[mine, theirs].map((one) => one && sha256(one))]));
  const conflict = {
    key,
    path,
    mine: { author: authors.mine, text: describe(mine) },
    theirs: { author: authors.theirs, text: describe(theirs) },
  };
  return { bytes: resolutions[key] === 'theirs' ? theirs : mine, conflicts: [conflict] };
}
