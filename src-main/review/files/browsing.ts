// The requests that find and read files, and that keep unsaved edits.
import type { FileOnDisk, FileView, FolderView, OpenedFile } from '#contract/files';
import { limits } from '#contract/limits';
import { Refused } from '#contract/reply';
import type { Payload, Result } from '#contract/requests';
import { isDecodableImage, mimeTypeOf } from '../../attachments/classify';
import { nameOf } from '../../base/relative-paths';
import { decodeShowingBytes, decodeText } from '../../base/text-encoding';
import { isCounted } from '../../checkpoints/change-sets';
import { stampOf, type FileInfo } from '../../hosts/disk';
import type { HostFolder } from '../../hosts/host';
import { checkFolder } from '../../workspaces/workspace-store';
import { findReviewContext } from '../review-context';
import { fileContextOf, folderIdFor, realPathIn, type FileParts } from './file-context';
import { FileFinder } from './file-finder';
import { withSplices } from './splices';

const mostMatches = 500;
const matchCharacters = 300;
const turnsForRanking = 10;

const finder = new FileFinder();
/** The running search of each draft's page. Another window's search must not cancel it. */
const searches = new Map<string, AbortController>();

export async function findFiles(
  parts: FileParts,
  { draftId, query }: Payload<'findFiles'>,
): Promise<string[]> {
  const context = findReviewContext(parts, draftId);
  if (!context) return [];
  const ofTurns = parts.changeSets
    .turnsWithChanges(context.sessionId ?? '', turnsForRanking)
    .flatMap(({ entries }) => entries.filter(isCounted).map(({ path }) => path));
  const recent = parts.fileRecords.recentIn(folderIdFor(parts, draftId));
  return finder.find(context.folder, query, [...recent, ...ofTurns]);
}

export async function listFolders(
  parts: FileParts,
  { draftId, subfolders, connects }: Payload<'listFolders'>,
): Promise<FolderView> {
  const { folder, folderId } = fileContextOf(parts, draftId);
  const { host, cwd } = folder;
  if (!connects && !parts.hosts.isReachable(host)) {
    throw new Refused('unavailable', 'This project’s host is not connected.');
  }
  await checkFolder(folder);
  // A subfolder is listed only if its parent's listing shows a real folder, so no symlink is ever followed.
  const entries: FolderView['entries'][number][] = [];
  const wanted = new Set(subfolders);
  for (let level = ['']; level.length > 0;) {
    const paths = (await host.disk.list(cwd, level)).filter((path) => nameOf(path) !== '.git');
    const found = [...(await host.disk.inspect(cwd, paths))];
    for (const [path, { kind }] of found) entries.push({ path, isFolder: kind === 'folder' });
    level = found.flatMap(([path, { kind }]) =>
      kind === 'folder' && wanted.has(path) ? path : [],
    );
  }
  return { entries, unsaved: parts.fileRecords.unsavedIn(folderId) };
}

/** Finds the phrase as it is typed. Case is ignored unless the phrase has a capital letter. */
export async function searchFiles(
  parts: FileParts,
  { draftId, phrase }: Payload<'searchFiles'>,
): Promise<Result<'searchFiles'>> {
  const { host, cwd } = fileContextOf(parts, draftId).folder;
  if (/\p{Cc}/u.test(phrase.replaceAll('\t', ''))) return { matches: [], hasMore: false };
  const literal = phrase.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');
  // A host without ripgrep uses grep, whose patterns may have no flag for ignoring case.
  const eitherCase = (letter: string): string => `(${letter}|${letter.toUpperCase()})`;
  const pattern = /\p{Lu}/u.test(phrase) ? literal : literal.replace(/\p{Ll}/gu, eitherCase);

  searches.get(draftId)?.abort(new Refused('not_running', 'A newer search has begun.'));
  const search = new AbortController();
  searches.set(draftId, search);
  const lines = await host.disk
    .search(cwd, { pattern, path: '.' }, search.signal)
    .finally(() => searches.get(draftId) === search && searches.delete(draftId));
  const matches = lines.slice(0, mostMatches).flatMap((record) => {
    const [, path, line, text = ''] = /^(?:\.\/)?(.+?):(\d+):(.*)$/s.exec(record) ?? [];
    const shown = text.trim().slice(0, matchCharacters).toWellFormed();
    return path ? { path, line: Number(line), text: shown } : [];
  });
  matches.sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
  return { matches, hasMore: lines.length > mostMatches };
}

export function lastOpenedFile(
  parts: FileParts,
  { draftId }: Payload<'lastOpenedFile'>,
): string | null {
  return parts.fileRecords.recentIn(folderIdFor(parts, draftId))[0] ?? null;
}

export async function openFile(
  parts: FileParts,
  { draftId, path }: Payload<'openFile'>,
): Promise<OpenedFile> {
  const { fileRecords, log } = parts;
  const { folder, folderId } = fileContextOf(parts, draftId);
  const { real, info } = await locate(folder, path);
  const view = await viewOf(folder, real, info);

  // A crash just after a save leaves a stored edit that the file already contains, so drop such edits.
  const onDisk = view.kind === 'text' ? view.text : null;
  const edits = fileRecords.editsOf(folderId, path);
  const saved = edits.filter(({ base, splices }) => withSplices(base, splices) === onDisk);
  try {
    for (const { id, revision } of saved) fileRecords.dropEdit(id, revision);
    fileRecords.noteOpened(folderId, path);
  } catch (error) {
    log('Could not note that a file was opened', error);
  }
  return { stamp: stampFor(info), view, edit: edits.find((edit) => !saved.includes(edit)) ?? null };
}

export async function rereadFile(
  parts: FileParts,
  { draftId, path, stamp }: Payload<'rereadFile'>,
): Promise<FileOnDisk | null> {
  const { folder } = fileContextOf(parts, draftId);
  if (!parts.hosts.isReachable(folder.host)) return null;
  const { real, info } = await locate(folder, path);
  if (stampFor(info) === stamp) return null;
  return { stamp: stampFor(info), view: await viewOf(folder, real, info) };
}

export function keepFileEdit(parts: FileParts, request: Payload<'keepFileEdit'>): boolean {
  return parts.fileRecords.keepEdit(folderIdFor(parts, request.draftId), request);
}

async function locate(
  folder: HostFolder,
  path: string,
): Promise<{ real: string; info?: FileInfo }> {
  const real = await realPathIn(folder, path);
  return { real, info: (await folder.host.disk.inspect(folder.cwd, [real])).get(real) };
}

function stampFor(info: FileInfo | undefined): string {
  return info ? `${stampOf(info)} ${info.changedAt}` : 'absent';
}

async function viewOf({ host, cwd }: HostFolder, path: string, info?: FileInfo): Promise<FileView> {
  const none = (reason: string): FileView => ({ kind: 'none', reason });
  if (info && info.kind !== 'file') return none('This is a folder or a device, not a file.');
  if (info && !info.isReadable) return none('You do not have permission to read this file.');
  if (info && info.size > limits.viewedFileBytes) {
    return none('This file is over 20 MB, which is too large to show.');
  }
  const entry = info && (await host.disk.read(cwd, path, limits.viewedFileBytes));
  if (!entry) return none('This file does not exist. It may have been deleted or renamed.');

  const { bytes, mode } = entry;
  const decoded = decodeText(bytes);
  if (!decoded) {
    const type = await mimeTypeOf(bytes);
    if (!isDecodableImage(type)) return none('This is a binary file.');
    return {
      kind: 'image',
      url: `data:${type};base64,${bytes.toString('base64')}`,
      size: bytes.length,
    };
  }
  if (!decoded.isUnicode) {
    const readOnly =
      'This file is not Unicode, so it is read-only. Bytes that do not decode are shown like ‹E9›.';
    return { kind: 'text', text: decodeShowingBytes(bytes), readOnly };
  }
  const reasons = [
    bytes.length > limits.editedFileBytes && 'This file is over 2 MB, so it is read-only.',
    (mode & 0o222) === 0 && 'This file is marked as read-only.',
  ];
  return {
    kind: 'text',
    text: decoded.text,
    readOnly: reasons.find((one) => one !== false) ?? null,
  };
}
