import { Refused } from '#contract/reply';
import type { Log } from '../../base/log';
import type { HostFolder } from '../../hosts/host';
import { getReviewContext, type ReviewContext, type ReviewParts } from '../review-context';
import type { FileRecords } from './file-records';

export interface FileParts extends ReviewParts {
  readonly fileRecords: FileRecords;
  readonly log: Log;
}

export interface FileContext extends ReviewContext {
  readonly folderId: string;
}

/** Needs no folder on disk, so an edit can still be stored after its worktree has gone. */
export function folderIdFor({ drafts, folders }: FileParts, draftId: string): string {
  return folders.idOf(drafts.get(draftId));
}

export function fileContextOf(parts: FileParts, draftId: string): FileContext {
  return { ...getReviewContext(parts, draftId), folderId: folderIdFor(parts, draftId) };
}

/** Follows symlinks, and returns the real path inside the folder. Every read and write of a file uses it. */
export async function realPathIn({ host, cwd }: HostFolder, path: string): Promise<string> {
  const place = await host.disk.placeIn(cwd, path);
  if (place !== null) return place;
  throw new Refused('invalid', `${path} is a link that leads outside this folder.`);
}
